package llm

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/testkit/mockmodel"
)

var (
	viaChat      = config.LLM{API: config.ChatCompletions}
	viaResponses = config.LLM{API: config.Responses}
	viaMessages  = config.LLM{Backend: config.Anthropic}
)

func at(settings config.LLM, url string) config.LLM {
	settings.BaseURL = url
	return settings
}

func withTool(request Request) Request {
	request.Tools = []Tool{{Name: scrub.Constant("look"), Schema: scrub.Constant(`{"type":"object"}`)}}
	return request
}

// answered continues request with the reply's first call, and a failure as its result.
func answered(request Request, reply Reply) Request {
	call, clean := reply.Calls[0], builtInRules().Output
	request.Messages = append(slices.Clone(request.Messages),
		Message{Role: Assistant, Text: clean(reply.Text), Calls: []Call[scrub.Text]{{clean(call.ID), clean(call.Name), clean(call.Arguments)}}},
		Message{Role: ToolResult, CallID: clean(call.ID), Text: scrub.Constant("denied"), Failed: true})
	return request
}

func event(kind, fields string) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, strings.TrimSuffix(","+fields, ","))
}

func said(text string) string {
	return event("response.output_text.delta", fmt.Sprintf(`"delta":%q`, text))
}

var completed = event("response.completed", `"response":{"error":null,"usage":{"input_tokens":9,"output_tokens":2,"input_tokens_details":{"cached_tokens":4}}}`)

func block(index int, fields string) string {
	return event("content_block_start", fmt.Sprintf(`"index":%d,"content_block":{%s}`, index, fields))
}

func piece(index int, field, text string) string {
	return event("content_block_delta", fmt.Sprintf(`"index":%d,"delta":{%q:%q}`, index, field, text))
}

var opened = event("message_start", `"message":{"content":[],"usage":{"input_tokens":3,"cache_read_input_tokens":4,"cache_creation_input_tokens":2,"output_tokens":1}}`)

func stopped(reason string) string {
	return event("message_delta", `"delta":{"stop_reason":"`+reason+`"},"usage":{"output_tokens":2}`) + event("message_stop", "")
}

func TestToolRound(t *testing.T) {
	for _, test := range []struct {
		settings config.LLM
		path     string
		failure  string
	}{
		{viaChat, "/v1/chat/completions/", `"content":"Error: denied"`},
		{viaResponses, "/v1/responses", `"output":"Error: denied"`},
		{viaMessages, "", `"content":"denied","is_error":true`},
	} {
		mock := mockmodel.Start(t, mockmodel.Turns(mockmodel.Reply{Tool: "look", Arguments: object{"at": "x"}}, mockmodel.Reply{Text: "seen"}))
		model := clientOf(t, at(test.settings, mock.URL+test.path)).model("m")
		first, err := model.Chat(t.Context(), withTool(hello), ignore)
		if err != nil || len(first.Calls) != 1 || first.Calls[0].Arguments != `{"at":"x"}` {
			t.Fatal(first, err)
		}
		second, err := model.Chat(t.Context(), answered(withTool(hello), first), ignore)
		if body := mock.Requests()[1].Body; err != nil || second.Text != "seen" || !strings.Contains(body, test.failure) || strings.Count(body, first.Calls[0].ID) != 2 {
			t.Error(second, err, body)
		}
	}
}

func TestResponsesAndMessagesStreams(t *testing.T) {
	message := `{"type":"message","content":[{"type":"output_text","text":"ab"}]}`
	call := `{"type":"function_call","id":"fc","call_id":"c","name":"f","arguments":"{\"x\":1}"}`
	item := func(stage, item string) string { return event("response.output_item."+stage, `"item":`+item) }
	cut := event("response.incomplete", `"response":{"incomplete_details":{"reason":"max_output_tokens"}}`)
	use := block(1, `"type":"tool_use","id":"t","name":"f","input":{}`)
	for name, test := range map[string]struct {
		settings   config.LLM
		body, want string
	}{
		"pieces and whole":  {viaResponses, said("a") + said("b") + item("done", message) + event("response.completed", `"response":{"output":[`+message+`]}`), "ab"},
		"named by data":     {viaResponses, `data: {"type":"response.refusal.delta","delta":"no"}` + "\n\n" + completed, "no"},
		"named by event":    {viaResponses, "event: response.output_text.delta\ndata: {\"delta\":\"a\"}\n\n" + completed, "a"},
		"reasoning":         {viaResponses, event("response.reasoning_text.delta", `"delta":"x"`) + item("done", `{"type":"reasoning","content":[{"text":"x"}]}`) + said("a") + completed, "a"},
		"two calls":         {viaResponses, item("added", call) + item("added", call) + item("done", call) + item("done", call) + completed, `f{"x":1}f{"x":1}`},
		"items at the end":  {viaResponses, item("added", call) + event("response.completed", `"response":{"output":[`+message+","+call+`]}`), `abf{"x":1}`},
		"not streamed":      {viaResponses, `{"status":"completed","error":null,"output":[` + message + `]}`, "ab"},
		"cut text":          {viaResponses, said("a") + cut, "a (cut)"},
		"cut call":          {viaResponses, said("a") + item("added", call) + cut, "! cut its reply short"},
		"one of two calls":  {viaResponses, item("added", call) + item("added", call) + item("done", call) + completed, "! cut its reply short"},
		"no end":            {viaResponses, item("done", call), "! ended its reply early"},
		"failed":            {viaResponses, event("response.failed", `"response":{"error":{"code":"context_length_exceeded","message":"too long"}}`), "! too long; start a new"},
		"failed, code only": {viaResponses, event("response.failed", `"response":{"error":{"code":"insufficient_quota"}}`), "! insufficient_quota"},
		"error":             {viaResponses, event("error", `"code":"slow_down","message":"busy"`), "! busy; try again"},
		"bad JSON":          {viaResponses, said("a") + "data: {nonsense\n\n", "! JSON"},

		"text":         {viaMessages, opened + block(0, `"type":"text","text":""`) + event("ping", "") + piece(0, "text", "a") + piece(0, "text", "b") + stopped("end_turn"), "ab"},
		"call":         {viaMessages, opened + use + piece(1, "partial_json", "") + piece(1, "partial_json", `{"x":{}`) + piece(1, "partial_json", `}`) + stopped("tool_use"), `f{"x":{}}`},
		"no arguments": {viaMessages, opened + use + piece(1, "partial_json", "") + stopped("tool_use"), `f{}`},
		"whole":        {viaMessages, `{"type":"message","content":[{"type":"text","text":"a"},{"type":"tool_use","name":"f","input":{"x":1}}],"stop_reason":"tool_use"}`, `af{"x":1}`},
		"out of room":  {viaMessages, opened + piece(0, "text", "a") + stopped("max_tokens"), "a (cut)"},
		"half a call":  {viaMessages, opened + use + piece(1, "partial_json", `{"x`) + stopped("max_tokens"), "! cut its reply short"},
		"no stop":      {viaMessages, opened + use, "! ended its reply early"},
		"overloaded":   {viaMessages, opened + event("error", `"error":{"type":"overloaded_error","message":"Overloaded"}`), "! Overloaded; try again"},
	} {
		reply, err := gather(clientOf(t, test.settings), strings.NewReader(test.body))
		got := summary(reply)
		if words, fails := strings.CutPrefix(test.want, "! "); fails && (err == nil || !strings.Contains(err.Error(), words) || reply.Calls != nil) ||
			!fails && (err != nil || got != test.want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestUsageMeansTheSameInEachProtocol(t *testing.T) {
	for body, settings := range map[string]config.LLM{said("a") + completed: viaResponses, opened + piece(0, "text", "a") + stopped("end_turn"): viaMessages} {
		if reply, err := gather(clientOf(t, settings), strings.NewReader(body)); err != nil || reply.Usage != (Usage{9, 2, 4}) {
			t.Error(reply, err)
		}
	}
}

func TestOutputOfABrokenReplyIsEstimated(t *testing.T) {
	reply, err := gather(clientOf(t, viaMessages), strings.NewReader(opened+piece(0, "text", strings.Repeat("word", 50))))
	if err == nil || reply.Usage != (Usage{9, 50, 4}) {
		t.Error(reply.Usage, err)
	}
}

func TestReasoningAndArgumentsOfABrokenReplyAreCounted(t *testing.T) {
	long := strings.Repeat("four", 50)
	for body, settings := range map[string]config.LLM{
		delta(`"reasoning":"` + long + `"`):                                     viaChat,
		fragment(`"id":"a",`, "f", long):                                        viaChat,
		event("response.reasoning_text.delta", `"delta":"`+long+`"`):            viaResponses,
		event("response.function_call_arguments.delta", `"delta":"`+long+`"`):   viaResponses,
		opened + block(0, `"type":"thinking"`) + piece(0, "thinking", long):     viaMessages,
		opened + block(0, `"type":"tool_use"`) + piece(0, "partial_json", long): viaMessages,
	} {
		if reply, _ := gather(clientOf(t, settings), strings.NewReader(body)); reply.Usage.Output < 50 {
			t.Errorf("%s counts as %+v", body, reply.Usage)
		}
	}
}

func TestEveryBackendHasItsFile(t *testing.T) {
	for _, row := range config.Backends() {
		if backends[row.Name] == nil || len(backends[row.Name]().route(config.LLM{}, "m").protocols) == 0 {
			t.Errorf("nothing says how to talk to %s", row.Name)
		}
	}
}

func TestMessagesAlternateAndAreCached(t *testing.T) {
	a := scrub.Constant("a")
	out := messagesRequest(clientOf(t, viaMessages), "m", Request{System: a, Messages: []Message{
		{Role: Assistant, Calls: []Call[scrub.Text]{{scrub.Constant("f:0"), a, scrub.Constant("{half")}}},
		{Role: ToolResult, CallID: scrub.Constant("f:0")}, {Text: a}, {Text: scrub.Constant(" ")}, {Role: Assistant, Text: a},
	}})
	data, err := json.Marshal(out.payload)
	var shape []string
	for _, turn := range out.payload.(object)["messages"].([]messagesTurn) {
		shape = append(shape, fmt.Sprint(turn.Role, len(turn.Content)))
	}
	if err != nil || strings.Join(shape, " ") != "user1 assistant1 user2 assistant1 user1" ||
		strings.Count(string(data), `"f_0"`) != 2 || strings.Count(string(data), "cache_control") != 2 {
		t.Errorf("%v: %s, %v", shape, data, err)
	}
}

func TestSignaturesGoBackWithTheirCall(t *testing.T) {
	for _, test := range []struct {
		settings   config.LLM
		body, want string
	}{
		{viaChat, delta(`"tool_calls":[{"function":{"name":"f"},"extra_content":{"google":{"thought_signature":"s"}}}]`) + done,
			`"extra_content":{"google":{"thought_signature":"s"}}`},
		{viaMessages, opened + block(0, `"type":"thinking"`) + piece(0, "thinking", "h") + piece(0, "thinking", "m") + piece(0, "signature", "s") +
			block(1, `"type":"tool_use","name":"f"`) + stopped("tool_use"), `"content":[{"signature":"s","thinking":"hm","type":"thinking"},{"id"`},
	} {
		client := clientOf(t, test.settings)
		reply, err := gather(client, strings.NewReader(test.body))
		if err != nil || reply.Text != "" {
			t.Fatal(reply, err)
		}
		if data, _ := json.Marshal(client.backend.route(test.settings, "m").protocols[0].request(client, "m", answered(hello, reply)).payload); !strings.Contains(string(data), test.want) {
			t.Errorf("sent %s", data)
		}
	}
}

func TestAuto(t *testing.T) {
	for _, test := range []struct {
		status      int
		body, asked string
	}{
		{404, "", "completions responses responses"},
		{405, "", "completions responses responses"},
		{400, `{"error":{"message":"This model is only supported in v1/responses."}}`, "completions responses responses"},
		{422, `{"detail":"unknown endpoint"}`, "completions responses responses"},
		{400, `{"error":{"message":"This model's maximum context length is 8192 tokens."}}`, "completions completions"},
		{400, `{"error":{"message":"This endpoint's maximum context length is 8192 tokens."}}`, "completions completions"},
		{401, "", "completions completions"},
		{429, "", "completions completions"},
		{500, "", "completions completions"},
	} {
		var asked []string
		client := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if asked = append(asked, path.Base(r.URL.Path)); strings.HasSuffix(r.URL.Path, chatPath) {
				http.Error(w, test.body, test.status)
			} else {
				fmt.Fprint(w, said("a")+completed)
			}
		})
		_, _ = greet(t, client)
		if _, err := greet(t, client); strings.Join(asked, " ") != test.asked || (err == nil) != strings.HasSuffix(test.asked, "responses") {
			t.Errorf("%d %s: asked %v, %v", test.status, test.body, asked, err)
		}
	}
	_, err := greet(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no "+path.Base(r.URL.Path), http.StatusNotFound)
	}))
	wantFault(t, err, Rejected, "no completions")
	wantFault(t, err, Rejected, "no responses")
}

func TestHeadersAndFields(t *testing.T) {
	token := strings.Repeat("t", 20)
	var sent *http.Request
	var body []byte
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		sent = r
		body, _ = io.ReadAll(r.Body)
		http.Error(w, "not "+r.Header.Get("X-Tenant"), http.StatusForbidden)
	}).base.String()
	_, err := greet(t, clientOf(t, config.LLM{
		BaseURL: url + "?api-version=1", APIKeyCommand: "echo word", Headers: []string{"api-key: {{api_key}}", "X-Tenant:" + token},
		Body: `{"top_p":0.9,"stream_options":null}`,
	}))
	if sent.Header.Get("Api-Key") != "word" || sent.Header.Get("Authorization") != "" || sent.URL.RawQuery != "api-version=1" ||
		!strings.HasSuffix(string(body), `"stream":true,"top_p":0.9}`) || strings.Contains(fmt.Sprintf("%#v", err), token) {
		t.Errorf("sent %s with %v: %#v", body, sent.Header, err)
	}
	_, _ = greet(t, clientOf(t, config.LLM{BaseURL: url, Backend: config.Anthropic, APIKeyCommand: "echo word"}))
	if sent.Header.Get("X-Api-Key") != "word" || sent.Header.Get("Authorization") != "" || sent.Header.Get("Anthropic-Version") == "" {
		t.Errorf("sent %v", sent.Header)
	}
	_, err = greet(t, clientOf(t, config.LLM{BaseURL: url, Headers: []string{"api-key: {{api_key}}"}}))
	wantFault(t, err, Credentials, "no key is named")
}
