package gateway_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"nacre/internal/config"
	"nacre/internal/gateway"
	"nacre/internal/gateway/team"
	"nacre/internal/llm"
	"nacre/internal/scrub"
)

type object = map[string]any

const question = `{"messages":[{"role":"user","content":"hello"}]}`

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// transcript is a buffer that one goroutine may read while others write.
type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.String()
}

// An act is one thing that an upstream does. Its play is a list of them.
type act func(http.ResponseWriter, *http.Request)

func raw(data string) act {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "data: %s\n\n", data)
		w.(http.Flusher).Flush()
	}
}

func delta(fields object) act { return raw(encode(object{"choices": []object{{"delta": fields}}})) }

func says(text string) act { return delta(object{"content": text}) }

func calls(index int, name, arguments string) act {
	return delta(object{"tool_calls": []object{{"index": index, "id": "same", "function": object{"name": name, "arguments": arguments}}}})
}

func ends(reason string) act {
	return raw(`{"choices":[{"delta":{},"finish_reason":"` + reason + `"}],"usage":{"prompt_tokens":7,"completion_tokens":3}}` + "\n\ndata: [DONE]")
}

func refuses(status int, message string) act {
	return func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, encode(object{"error": object{"message": message}}), status)
	}
}

func waitsFor(release <-chan struct{}) act {
	return func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
	}
}

var stalls = waitsFor(nil)

func breaks(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// upstream gives a model server's URL, and the headers and bodies that it is sent.
func upstream(t *testing.T, play ...act) (string, *transcript) {
	sent := &transcript{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(sent, "%s %s %s\n", r.URL.Path, r.Header.Get("Authorization"), body)
		for _, act := range play {
			act(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1", sent
}

// running is a gateway in this process, or in another.
type running struct {
	t         *testing.T
	url       string
	client    *http.Client
	sent, log *transcript
	server    *gateway.Server
	stop      func()
}

type change func(*gateway.Server, *config.LLM)

func start(t *testing.T, play []act, changes ...change) *running {
	t.Helper()
	g := &running{t: t, client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}, log: &transcript{}}
	settings := config.Defaults().LLM
	settings.BaseURL, g.sent = upstream(t, play...)
	settings.Model, settings.Retries = "small", 0
	g.server = &gateway.Server{Accounts: newAccounts(t, ""), Limits: gateway.DefaultLimits(), Log: gateway.NewLog(g.log, "TRACE"), PayloadBytes: 1 << 20}
	g.server.Limits.Heartbeat = g.server.Limits.Chat // so that a slow machine changes no reply's form
	g.server.Scrubber, _ = scrub.New(scrub.Rules{})
	for _, change := range changes {
		change(g.server, &settings)
	}
	var err error
	g.server.Models, err = llm.Open(settings)
	g.check(err)
	listener, err := g.server.Listen("127.0.0.1:0")
	g.check(err)
	g.url = "http://" + listener.Addr().String()
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := g.server.Serve(ctx, listener); err != nil {
			t.Error(err)
		}
	})
	g.stop = func() { cancel(); serving.Wait() }
	t.Cleanup(func() { g.stop(); g.server.Models.Close() })
	return g
}

func (g *running) check(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

// open returns once the headers have come. Headers are given as names and values in turn.
func (g *running) open(route, body string, headers ...string) *http.Response {
	g.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, g.url+path, strings.NewReader(body))
	g.check(err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := g.client.Do(request)
	g.check(err)
	g.t.Cleanup(func() { response.Body.Close() })
	return response
}

const chatRoute = "POST /api/cli/chat"

func (g *running) chat(body string, headers ...string) reply {
	g.t.Helper()
	return g.read(g.open(chatRoute, body, headers...))
}

func (g *running) get(path string, headers ...string) reply {
	g.t.Helper()
	return g.read(g.open("GET "+path, "", headers...))
}

type reply struct {
	*http.Response
	body    string
	events  string // their names, with repeated texts as one
	text    string
	calls   []object
	done    object
	failure gateway.Failure
}

var requestID = regexp.MustCompile(`^req_[0-9a-f]{12}$`)

// read holds every reply to the protocol.
func (g *running) read(response *http.Response) reply {
	g.t.Helper()
	body, err := io.ReadAll(response.Body)
	g.check(err)
	r, id := reply{Response: response, body: string(body)}, response.Header.Get("X-Request-ID")
	if r.StatusCode != http.StatusOK {
		g.check(json.Unmarshal(body, &struct{ Error *gateway.Failure }{&r.failure}))
	} else if r.Header.Get("Content-Type") == "text/event-stream" {
		g.readEvents(&r)
		if r.done == nil && !strings.Contains(r.failure.Message, id) {
			g.t.Errorf("the stream has no done, and no error that shows its id: %s", body)
		}
	}
	if !requestID.MatchString(id) || r.failure.Code != "" && r.failure.RequestID != id {
		g.t.Errorf("the request id is %q, in %s", id, body)
	}
	return r
}

func (g *running) readEvents(r *reply) {
	g.t.Helper()
	for frame := range strings.SplitSeq(strings.TrimSuffix(r.body, "\n\n"), "\n\n") {
		if r.done != nil || r.failure.Code != "" {
			g.t.Errorf("%q follows the last event", frame)
		}
		name, data, isEvent := strings.Cut(strings.TrimPrefix(frame, "event: "), "\ndata: ")
		if !isEvent {
			continue
		}
		var fields object
		g.check(json.Unmarshal([]byte(data), &fields))
		switch name {
		case "text":
			r.text += fields["content"].(string)
		case "tool_call":
			r.calls = append(r.calls, fields)
		case "done":
			r.done = fields
		case "error":
			g.check(json.Unmarshal([]byte(data), &r.failure))
		}
		if name != "text" || !strings.HasSuffix(r.events, name) {
			r.events = strings.TrimSpace(r.events + " " + name)
		}
	}
}

func (g *running) wantFailure(r reply, status int, code, words string) {
	g.t.Helper()
	if r.StatusCode != status || r.failure.Code != code || !strings.Contains(r.failure.Message, words) || r.calls != nil {
		g.t.Errorf("want %d %s with %q; got %d %s", status, code, words, r.StatusCode, r.body)
	}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %s", part, text)
		}
	}
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in %s", part, text)
		}
	}
}

func newAccounts(t *testing.T, token string) gateway.Accounts {
	t.Helper()
	state, err := team.OpenState(filepath.Join(t.TempDir(), "gateway.db"), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = state.Close() })
	return team.New(state, token)
}
