package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

const (
	requestBytes = 20_000
	deltas       = 200
	deltaGap     = 5 * time.Millisecond
	deltaText    = "quokka"
)

// The name that a chat asks for decides how the model answers.
const (
	burstModel = "bench-burst" // as fast as it can
	pacedModel = "bench-paced" // with a pause after each delta
	briefModel = "bench-brief" // one delta, and the rest once that has had time to arrive
	heldModel  = "bench-held"  // one delta, and then nothing
)

func startModel() *httptest.Server {
	chunk := func(choice string) string {
		return `data: {"id":"chatcmpl-1","object":"chat.completion.chunk","created":1770000000,"model":"bench","choices":[{"index":0,` + choice + "}]}\n\n"
	}
	delta := chunk(`"delta":{"content":"` + deltaText + ` "},"finish_reason":null`)
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		is := func(model string) bool { return bytes.Contains(body, []byte(model)) }
		paced, brief, held := is(pacedModel), is(briefModel), is(heldModel)
		w.Header().Set("Content-Type", "text/event-stream")
		for i := range deltas {
			fmt.Fprint(w, delta)
			w.(http.Flusher).Flush()
			if held {
				<-r.Context().Done()
				return
			}
			if paced || brief && i == 0 {
				time.Sleep(deltaGap)
			}
		}
		fmt.Fprint(w, chunk(`"delta":{},"finish_reason":"stop"`), "data: [DONE]\n\n")
	}))
}

// chats are the bodies of requests, with a placeholder for the model.
type chats []string

const anyModel = "bench-model"

type object = map[string]any

// newPlainChats makes questions that each hold a command's output, from a client with no tools.
func newPlainChats() (all chats) {
	g := newGenerator(1, 1)
	for _, printer := range printers {
		body, _ := json.Marshal(object{
			"messages": []object{{"role": "user", "content": "why did this fail?\n" + g.print(printedRun{printer: printer, bytes: requestBytes - 500})}},
			"config":   object{"model": anyModel},
		})
		all = append(all, string(body))
	}
	return all
}

// newChats makes conversations in which the model has searched the history and read a command's output.
func newChats() (all chats) {
	g := newGenerator(1, 1)
	round := func(name string, input object, result string) []object {
		return []object{
			{"role": "assistant", "content": []object{{"type": "tool_use", "id": name, "name": name, "input": input}}},
			{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": name, "content": result, "is_error": false}}},
		}
	}
	var capabilities []string
	for name := range strings.FieldsSeq("load_skill atuin_history atuin_output read_file edit_file write_file execute_shell_command") {
		capabilities = append(capabilities, "client_v1_"+name)
	}
	for i := range 10 * len(printers) {
		var history strings.Builder
		for entry := range 10 {
			fmt.Fprintf(&history, "## #%d. (History ID: %032x):\n`%s`\n[2026-03-03 10:42:07] (in `/srv/app`, exit 0), 1.2s\n\n", entry+1, g.Uint64(), g.invent())
		}
		messages := append([]object{{"role": "user", "content": "why did that fail?"}}, round("atuin_history", object{"query": ""}, history.String())...)
		var output strings.Builder
		for n, line := range strings.Split(g.print(printedRun{printer: printers[i%len(printers)], bytes: requestBytes}), "\n") {
			if history.Len()+output.Len()+2*n < requestBytes-800 { // the rest is JSON
				fmt.Fprintf(&output, "%3d\t%s\n", n+1, line)
			}
		}
		body, _ := json.Marshal(object{
			"messages": append(messages, round("atuin_output", object{"history_id": fmt.Sprintf("%032x", g.Uint64())}, output.String())...),
			"context":  object{"os": "linux", "shell": "zsh", "pwd": "/srv/app"},
			"config":   object{"capabilities": capabilities, "model": anyModel},
		})
		all = append(all, string(body))
	}
	return all
}

// send has one chat, on a new connection as Atuin does, and gives the time to its first text.
func (c chats) send(url string, turn int, model string, begun chan<- struct{}) (first time.Duration, err error) {
	body := strings.NewReader(strings.Replace(c[turn%len(c)], anyModel, model, 1))
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: patience}
	start := time.Now()
	response, err := client.Post(url, "application/json", body)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	heard, done := 0, false
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		line := lines.Text()
		done = done || line == "event: done" || line == "data: [DONE]"
		if heard += strings.Count(line, deltaText); heard > 0 && first == 0 {
			if first = time.Since(start); begun != nil {
				begun <- struct{}{}
			}
		}
	}
	if heard != deltas || !done || lines.Err() != nil {
		return 0, fmt.Errorf("%s with %d deltas of %d, or with no proper end", response.Status, heard, deltas)
	}
	return first, nil
}
