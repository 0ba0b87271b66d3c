package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// threadWriter makes one transcript in Claude Code's format.
type threadWriter struct {
	*generator
	bytes.Buffer
	session, dir string
	clock        time.Time
}

// writeTranscripts fills a folder with threads of so many turns, until there are enough
// bytes and enough threads. The first message of thread N holds the word needleN.
func writeTranscripts(folder string, bytesInAll, threads, turns int, seed uint64) error {
	g := newGenerator(seed, 2)
	for number := 0; bytesInAll > 0 || number < threads; number++ {
		w := &threadWriter{generator: g, dir: "/home/dev/" + g.pick(words[:10]), clock: time.Unix(1.77e9+3600*int64(number), 0).UTC()}
		w.session = w.uuid()
		for turn := range turns {
			w.turn(strings.Repeat(fmt.Sprint(" needle", number), max(0, 1-turn)), turns)
		}
		path := filepath.Join(folder, strings.ReplaceAll(w.dir, "/", "-"), w.session+".jsonl")
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, w.Bytes(), 0o600); err != nil {
			return err
		}
		bytesInAll -= w.Len()
	}
	return nil
}

func (w *threadWriter) uuid() string {
	return fmt.Sprintf("%08x-0000-4000-8000-%012x", w.Uint32(), w.Uint64()>>16)
}

// prose holds the words of threadQueries, since a peer may search nothing else.
func (w *threadWriter) prose(most int) string {
	sentences := []string{"Now {message}, in the file {path}. ", "Next, {message}. ", "I will {message}, since git lists {path}. ", "The cache of {path} is stale. "}
	var text strings.Builder
	for range 1 + w.IntN(most) {
		text.WriteString(w.fill(w.pick(sentences)))
	}
	return text.String()
}

func (w *threadWriter) turn(planted string, commands int) {
	w.record("user", w.prose(4)+planted, nil)
	for range commands {
		call, printer := "toolu_"+w.uuid(), printers[w.IntN(len(printers))]
		output := w.print(printedRun{printer: printer, bytes: min(int(700*math.Exp(1.2*w.NormFloat64())), 25_000)})
		w.record("assistant", []object{{"type": "text", "text": w.prose(3)}}, nil)
		w.record("assistant", []object{{"type": "tool_use", "id": call, "name": "Bash", "input": object{"command": w.fill(printer.command)}}}, nil)
		w.record("user", []object{{"type": "tool_result", "tool_use_id": call, "content": output}}, object{"stdout": output})
	}
	w.record("assistant", []object{{"type": "text", "text": w.prose(12)}}, nil)
}

func (w *threadWriter) record(role string, content, result any) {
	w.clock = w.clock.Add(10 * time.Second)
	_ = json.NewEncoder(w).Encode(map[string]any{ // these types always marshal
		"type": role, "uuid": w.uuid(), "sessionId": w.session, "timestamp": w.clock, "cwd": w.dir, "gitBranch": "main",
		"message": map[string]any{"role": role, "content": content}, "toolUseResult": result,
	})
}
