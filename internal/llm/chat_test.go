package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"nacre/internal/config"
	"nacre/internal/scrub"
)

func clientOf(t testing.TB, settings config.LLM) *Client {
	settings.TimeoutSeconds = 60
	client, err := New(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func (c *Client) model(name string) Model { return serverModel{c, name} }

func serve(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return clientOf(t, config.LLM{BaseURL: server.URL + "/v1"})
}

func replying(t *testing.T, status int, body string) *Client {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func ignore(Delta) error { return nil }

var hello = Request{Messages: []Message{{Text: scrub.Constant("hello")}}}

func greet(t *testing.T, client *Client) (Reply, error) {
	return client.model("m").Chat(t.Context(), hello, ignore)
}

func wantFault(t *testing.T, err error, fault Fault, words string) {
	t.Helper()
	failed, ok := errors.AsType[*Error](err)
	if !ok || failed.Fault != fault || !strings.Contains(err.Error(), words) || !strings.Contains(err.Error(), "; ") {
		t.Fatalf("got %#v, want fault %d with %q and a remedy", err, fault, words)
	}
}

func delta(fields string) string { return `data: {"choices":[{"delta":{` + fields + "}}]}\n\n" }

func finish(reason string) string {
	return `data: {"choices":[{"delta":{},"finish_reason":"` + reason + `"}],"usage":null}` + "\n\n"
}

// fragment writes a piece of a call; head is its index and id, if any.
func fragment(head, name, arguments string) string {
	return delta(fmt.Sprintf(`"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]`, head, name, arguments))
}

const done = "data: [DONE]\n\n"

func TestOnlyScrubbedTextCanBeSent(t *testing.T) {
	var check func(reflect.Type)
	check = func(kind reflect.Type) {
		switch {
		case kind == reflect.TypeFor[scrub.Text](), kind == reflect.TypeFor[Role](), kind.Kind() == reflect.Bool, kind.Kind() == reflect.Int:
		case kind.Kind() == reflect.Slice:
			check(kind.Elem())
		case kind.Kind() == reflect.Struct:
			for field := range kind.Fields() {
				check(field.Type)
			}
		default:
			t.Errorf("a Request holds a %s", kind)
		}
	}
	check(reflect.TypeFor[Request]())
}

func summary(reply Reply) string {
	parts := []string{reply.Text}
	for _, call := range reply.Calls {
		parts = append(parts, call.Name, call.Arguments)
	}
	if reply.Cut {
		parts = append(parts, " (cut)")
	}
	return strings.Join(parts, "")
}

func TestStreamsOfManyServers(t *testing.T) {
	text := delta(`"content":"a"`) + delta(`"content":"b","tool_calls":null`)
	for name, test := range map[string]struct{ body, want string }{
		"plain":             {text + finish("stop") + done, "ab"},
		"no done":           {text + finish("stop"), "ab"},
		"no reason":         {text + "data:[DONE]", "ab"},
		"bom, crlf, pings":  {"\uFEFF" + strings.ReplaceAll(text+": ping\n\n"+done, "\n", "\r\n"), "ab"},
		"data on two lines": {"data: {\"choices\":\ndata: [{\"delta\":{\"content\":\"ab\"}}]}\n\n" + done, "ab"},
		"reasoning":         {delta(`"content":null,"reasoning":"x"`) + delta(`"reasoning_content":"y"`) + text + done, "ab"},
		"refusal":           {delta(`"refusal":"no"`) + done, "no"},
		"not streamed":      {"{\n\n\"choices\":[{\"message\":{\"content\":\"ab\"}}]}", "ab"},
		"long line":         {delta(`"content":"`+strings.Repeat("a", 200_000)+`"`) + done, strings.Repeat("a", 200_000)},
		"cut text":          {text + finish("length") + done, "ab (cut)"},
		"interleaved": {fragment(`"index":0,"id":"a",`, "f", `{"x"`) + fragment(`"index":1,"id":"b",`, "g", `{`) +
			fragment(`"index":0,`, "", `:1}`) + fragment(`"index":1,`, "", `}`) + finish("stop") + finish("stop"), `f{"x":1}g{}`},
		"one index":         {fragment(`"index":0,"id":"a",`, "f", ``) + fragment(`"index":0,"id":"b",`, "f", `{"x":1}`) + done, `f{}f{"x":1}`},
		"no index or id":    {fragment(``, "f", `{"x":1}`) + fragment(``, "f", `{"x":2}`) + done, `f{"x":1}f{"x":2}`},
		"new id each piece": {fragment(`"id":"a",`, "f", `{"x"`) + fragment(`"id":"b",`, "", `:1}`) + done, `f{"x":1}`},
		"name in each":      {fragment(`"id":"a",`, "f", `{"x"`) + fragment(`"id":"a",`, "f", `:1}`) + fragment(`"id":"a",`, "f", ``) + done, `f{"x":1}`},
		"object arguments":  {delta(`"tool_calls":[{"function":{"name":"f","arguments":{"x":1}}}]`) + done, `f{"x":1}`},
	} {
		heard := ""
		reply, err := replying(t, 200, test.body).model("m").Chat(t.Context(), hello, func(d Delta) error {
			heard += d.Text
			return nil
		})
		got, ids := summary(reply), map[string]bool{}
		for _, call := range reply.Calls {
			ids[call.ID] = true
		}
		if err != nil || got != test.want || heard != reply.Text || len(ids) != len(reply.Calls) {
			t.Errorf("%s: got %.80q, %v", name, got, err)
		}
	}
}

func TestUsageAfterTheFinish(t *testing.T) {
	usage := `data: {"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":4}}}` + "\n\n"
	reply, err := greet(t, replying(t, 200, delta(`"content":"a"`)+finish("stop")+usage+done))
	if err != nil || reply.Usage != (Usage{9, 2, 4}) {
		t.Fatal(reply, err)
	}
}

func TestBadReplies(t *testing.T) {
	half := fragment(`"id":"a",`, "f", `{"x"`)
	for _, test := range []struct {
		status int
		body   string
		fault  Fault
		words  string
	}{
		{200, half, Garbled, "ended its reply early"},
		{200, half + finish("length") + done, Garbled, "cut its reply short"},
		{200, half + "data: {nonsense\n\n", Garbled, "JSON"},
		{200, half + `data: {"error":{"code":500,"message":"out of memory"}}`, Rejected, "out of memory"},
		{200, "event: error\ndata: overloaded\n\n", Rejected, "overloaded"},
		{200, `error: {"message":"context is full"}`, Rejected, "context is full"},
		{200, finish("stop") + done, Garbled, "empty"},
		{200, "", Garbled, "llm.base_url"},
		{200, "<html>welcome</html>", Garbled, "llm.base_url"},
		{200, "data: " + strings.Repeat("a", maxEvent), Garbled, "over 4 MB"},
		{200, strings.Repeat("data: "+strings.Repeat("a", 1<<16)+"\n", 70), Garbled, "over 4 MB"},
		{200, strings.Repeat(fragment(``, "f", `{}`), maxCalls+1), Garbled, "too many"},
		{401, `{"error":"no key"}`, Rejected, "401 Unauthorized: no key; check llm.api_key_env"},
		{404, `{"error":{"message":"model \"m\" not found"}}`, Rejected, `model "m" not found`},
		{429, `{"detail":"slow down"}`, Rejected, "slow down"},
		{500, "bad\x1b[2J\nnews", Rejected, "bad␛[2J news"},
	} {
		reply, err := greet(t, replying(t, test.status, test.body))
		wantFault(t, err, test.fault, test.words)
		failed, _ := errors.AsType[*Error](err)
		if len(reply.Calls) > 0 || test.status != 200 && (failed.Status != test.status || failed.RetryAfter != 7*time.Second) {
			t.Errorf("%s: %+v, %#v", test.words, reply, failed)
		}
	}
}

func TestEndlessAndBrokenBodies(t *testing.T) {
	_, err := greet(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for ping := []byte(":" + strings.Repeat(" ", 1<<16) + "\n"); ; {
			if _, err := w.Write(ping); err != nil {
				return
			}
		}
	}))
	wantFault(t, err, Garbled, "over 64 MB")
	reply, err := greet(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "9999")
		fmt.Fprint(w, delta(`"content":"a"`))
	}))
	if wantFault(t, err, Network, "broke off"); reply.Text != "a" {
		t.Errorf("the text so far is %q", reply.Text)
	}
}

// stalling sends start, and then nothing until the client leaves.
func stalling(t *testing.T, status int, start string) *Client {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if status != 0 {
			w.WriteHeader(status)
			fmt.Fprint(w, start)
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	})
}

func TestSilence(t *testing.T) {
	for _, status := range []int{0, 200} {
		client := stalling(t, status, "")
		client.silence = 20 * time.Millisecond
		_, err := greet(t, client)
		wantFault(t, err, Timeout, "sent no reply")
	}
	client := stalling(t, 200, delta(`"content":"a"`))
	_, err := client.model("m").Chat(t.Context(), hello, func(Delta) error {
		client.silence = 20 * time.Millisecond
		return nil
	})
	wantFault(t, err, Timeout, "stalled")
}

// Each server's cleanup waits for its handler, which ends only when the connection is dropped.
func TestStopping(t *testing.T) {
	model := stalling(t, 200, delta(`"content":"a"`)).model("m")
	if _, err := model.Chat(t.Context(), hello, func(Delta) error { return io.ErrClosedPipe }); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a listener's error gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := model.Chat(ctx, hello, func(Delta) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func TestModelThatTakesNoTemperature(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "temperature") {
			http.Error(w, `{"error":{"message":"Unsupported value: 'temperature'"}}`, http.StatusBadRequest)
			return
		}
		fmt.Fprint(w, delta(`"content":"a"`)+done)
	})
	if reply, err := client.model("m").Chat(t.Context(), Request{Messages: hello.Messages, Steady: true}, ignore); reply.Text != "a" {
		t.Fatal(err)
	}
}

func gather(client *Client, body io.Reader) (Reply, error) {
	draft := &draft{client: client, hear: ignore}
	err := client.readEvents(body, client.backend.route(client.settings, "m").protocols[0].read(draft))
	if errors.Is(err, errDone) {
		err = nil
	}
	return draft.reply(err)
}

func TestArgumentsSplitAnywhere(t *testing.T) {
	random, client := rand.New(rand.NewPCG(1, 2)), clientOf(t, config.LLM{})
	arguments, _ := json.Marshal(object{"command": "echo '}' \"é\"\n", "nested": object{"a": []int{1}}})
	for range 200 {
		body, name := "", "f"
		for piece := range slices.Chunk([]rune(string(arguments)), 1+random.IntN(20)) {
			body += fragment([]string{``, `"index":0,`}[random.IntN(2)], name, string(piece))
			name = []string{"", "f"}[random.IntN(2)]
		}
		reply, err := gather(client, iotest.OneByteReader(strings.NewReader(body+done)))
		if err != nil || len(reply.Calls) != 1 || reply.Calls[0].Arguments != string(arguments) {
			t.Fatal(body, reply, err)
		}
	}
}

func FuzzStream(f *testing.F) {
	f.Add(delta(`"content":"a"`) + fragment(`"id":"a",`, "f", `{}`) + finish("stop") + done)
	f.Add(`{"error":{"message":"a"}}`)
	f.Add(said("a") + completed)
	f.Add(opened + block(0, `"type":"tool_use","name":"f"`) + piece(0, "partial_json", "{}") + stopped("tool_use"))
	clients := []*Client{clientOf(f, viaChat), clientOf(f, viaResponses), clientOf(f, viaMessages)}
	f.Fuzz(func(t *testing.T, body string) {
		for _, client := range clients {
			reply, err := gather(client, strings.NewReader(body))
			if err == nil && reply.Text == "" && reply.Calls == nil || err != nil && (reply.Calls != nil || strings.ContainsAny(err.Error(), "\x1b\n")) {
				t.Fatal(reply, err)
			}
		}
	})
}
