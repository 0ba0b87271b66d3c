package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"nacre/internal/engine"
	"nacre/internal/engine/danger"
	"nacre/internal/llm"
	"nacre/internal/scrub"
	"nacre/internal/testkit"
)

// scripted gives its replies in turn, a byte at a time, and then repeats the last.
type scripted struct {
	replies  []llm.Reply
	requests []llm.Request
}

func (s *scripted) Chat(_ context.Context, request llm.Request, hear func(llm.Delta) error) (llm.Reply, error) {
	reply := s.replies[min(len(s.requests), len(s.replies)-1)]
	s.requests = append(s.requests, request)
	for i := range len(reply.Text) {
		if err := hear(llm.Delta{Text: reply.Text[i : i+1]}); err != nil {
			return llm.Reply{}, err
		}
	}
	reply.Usage = llm.Usage{Input: 10, Output: 1}
	return reply, nil
}

func newEngine(window int) engine.Engine {
	scrubber, _ := scrub.New(scrub.Rules{})
	return engine.Engine{Window: window, Scrubber: scrubber}
}

func call(name, arguments string) llm.Reply {
	return llm.Reply{Calls: []engine.Call{{ID: "id_" + name, Name: name, Arguments: arguments}}}
}

func user(text string) engine.Message { return engine.Message{Text: text} }

func assistant(text string, ids ...string) engine.Message {
	message := engine.Message{Role: llm.Assistant, Text: text}
	for _, id := range ids {
		message.Calls = append(message.Calls, engine.Call{ID: id, Name: "look", Arguments: `{"path":"app/.env"}`})
	}
	return message
}

func result(id, text string) engine.Message {
	return engine.Message{Role: llm.ToolResult, CallID: id, Text: text}
}

func tools() []engine.Tool {
	look := engine.NewTool("look", "Look.", `{"type":"object","required":["path"],"properties":{"path":{"type":"string"},
		"limit":{"type":"integer"},"all":{"type":"boolean"},
		"modes":{"type":"array","items":{"type":"string","enum":["global","host"]},"default":["global"]},
		"ranges":{"type":"array","items":{"type":"array","items":{"type":"integer"},"minItems":2,"maxItems":2}}}}`)
	write := engine.NewTool("write", "Write.", map[string]any{"type": "object"})
	write.Writes = []string{"text"}
	write.Replaces = func(arguments map[string]any) string { return fmt.Sprint(arguments["path"]) }
	run := engine.NewTool("run", "Run.", map[string]any{"type": "object"})
	run.Runs = "command"
	return []engine.Tool{look, write, run}
}

func step(t *testing.T, history []engine.Message, replies ...llm.Reply) (engine.Turn, *scripted, error) {
	t.Helper()
	model, e := &scripted{replies: replies}, newEngine(32000)
	e.Model = model
	var heard strings.Builder
	turn, err := e.Step(t.Context(), engine.Conversation{Messages: append(history, user("go")), Tools: tools()}, func(delta llm.Delta) error {
		heard.WriteString(delta.Text)
		return nil
	})
	if heard.String() != turn.Text {
		t.Errorf("heard %q, but the turn says %q", heard.String(), turn.Text)
	}
	return turn, model, err
}

func flat(request llm.Request) string {
	return fmt.Sprint(request.System, request.Tools, request.Messages)
}

func TestArgumentsAreMended(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		`{"path":"a<b"}`: `{"modes":["global"],"path":"a<b"}`,
		`{"path":"","limit":"30","all":"true","modes":"Host"}`:     `{"all":true,"limit":30,"modes":["host"],"path":""}`,
		`{"path":"a","limit":2.0,"all":null,"modes":[]}`:           `{"limit":2,"modes":["global"],"path":"a"}`,
		`"{\"path\":\"a\",\"ranges\":\"[[0,-1]]\",\"other\":1e3}"`: `{"modes":["global"],"other":1e3,"path":"a","ranges":[[0,-1]]}`,
	} {
		turn, _, err := step(t, nil, call("look", given))
		if err != nil || turn.Calls[0].Arguments != want {
			t.Errorf("%s gave %v, %v; want %s", given, turn.Calls, err, want)
		}
	}
}

func TestStandingInstructionsWithASecretAreNotOverwritten(t *testing.T) {
	t.Parallel()
	for text, stopped := range map[string]bool{"Deploy with " + testkit.FakeToken(): true, "Build with make.": false} {
		e := newEngine(32000)
		e.Model = &scripted{replies: []llm.Reply{call("write", `{"path":"TERMINAL.md","text":"Tidied."}`)}}
		conversation := engine.Conversation{Files: []engine.File{{Path: "/srv/app/TERMINAL.md", Text: text}}, Messages: []engine.Message{user("tidy it")}, Tools: tools()}
		turn, err := e.Step(t.Context(), conversation, func(llm.Delta) error { return nil })
		if errors.Is(err, engine.ErrUnusable) != stopped || (turn.Calls == nil) != stopped {
			t.Errorf("stopped should be %v: %v, %v", stopped, turn.Calls, err)
		}
	}
}

func TestARefusedCallIsExplainedAndTriedAgain(t *testing.T) {
	t.Parallel()
	history := []engine.Message{user("look"), assistant("", "a"), result("a", "TOKEN="+testkit.FakeToken())}
	for _, test := range []struct{ name, arguments, told string }{
		{"web_search", `{}`, "there is no tool"},
		{"look", `{"path":"a`, "not a JSON object"},
		{"look", `{"path":"a"}{"path":"b"}`, "not a JSON object"},
		{"look", `{}`, "path is missing"},
		{"look", `{"path":"a","limit":1.5}`, "whole number"},
		{"look", `{"path":"a","modes":["planet"]}`, "one of global, host"},
		{"look", `{"path":"a","ranges":[{"start":1,"end":2}]}`, "must be an array"},
		{"look", `{"path":"a","ranges":[[1]]}`, "at least 2"},
		{"suggest_command", `{"command":" ","danger":"low"}`, "command is empty"},
		{"suggest_command", `{"command":["ls"]}`, "must be a string"},
		{"write", `{"path":"new","text":"KEY=[secret:github_pat]"}`, "holds a mask"},
		{"write", `{"path":"/srv/app/.env","text":"TOKEN=changeme"}`, "would be lost"},
		{"run", `{"command":"sed -i 's/x/\\[secret:jwt\\]/' f"}`, "holds a mask"},
		{"run", `{"command":"echo '[SECRET:'\"jwt]\" >f"}`, "holds a mask"},
		{"run", `{"command":"sudo rm -rf /"}`, "dangerous"},
	} {
		bad := call(test.name, test.arguments)
		bad.Text = "First."
		turn, model, err := step(t, history, bad, llm.Reply{Text: "Second."})
		if err != nil || turn.Text != "First.\n\nSecond." || turn.Calls != nil || turn.Suggestion != nil || turn.Usage.Input != 20 {
			t.Fatalf("%v gave %+v, %v", test, turn, err)
		}
		messages := model.requests[1].Messages
		if last := messages[len(messages)-1]; !last.Failed || !strings.Contains(last.Text.String(), test.told) {
			t.Errorf("%v: the model was told %v", test, last)
		}
		wellFormed(t, messages)

		turn, model, err = step(t, history, bad)
		if !errors.Is(err, engine.ErrUnusable) || !strings.Contains(err.Error(), test.told) || len(model.requests) != 3 || turn.Calls != nil {
			t.Errorf("%v from a stubborn model gave %v after %d requests", test, err, len(model.requests))
		}
	}
	for _, fine := range []llm.Reply{call("write", `{"path":"notes.md","text":"[secrets]\nkey: $KEY"}`), call("run", `{"command":"make test"}`)} {
		if turn, _, err := step(t, history, fine); err != nil || len(turn.Calls) != 1 {
			t.Errorf("%v gave %v", fine.Calls, err)
		}
	}
}

func TestDangerIsOnlyEverRaised(t *testing.T) {
	t.Parallel()
	for arguments, want := range map[string]danger.Level{
		`{"command":"ls","danger":"low"}`:                      danger.Low,
		`{"command":"ls","danger":"Low","confidence":3}`:       danger.Low,
		`{"command":"ls","danger":"med"}`:                      danger.Medium,
		`{"command":"ls","danger":"High"}`:                     danger.High,
		`{"command":"ls","danger":"critical"}`:                 danger.High,
		`{"command":"ls"}`:                                     danger.High,
		`{"command":"sudo rm -rf /","danger":"low"}`:           danger.High,
		`{"command":"touch x\r\u001b[Kls -la","danger":"low"}`: danger.High,
	} {
		turn, _, err := step(t, nil, call("suggest_command", arguments))
		if err != nil || turn.Suggestion.Danger != want || !strings.Contains(turn.Message().Calls[0].Arguments, `"danger":"`+want.String()) {
			t.Errorf("%s gave %+v, %v", arguments, turn.Suggestion, err)
		}
	}
}

func TestASuggestionComesAlone(t *testing.T) {
	t.Parallel()
	first, second, look := call("suggest_command", `{"command":"ls"}`), call("suggest_command", `{"command":"pwd"}`), call("look", `{"path":"a"}`)
	if turn, _, _ := step(t, nil, llm.Reply{Calls: append(first.Calls, second.Calls...)}); turn.Calls != nil || turn.Suggestion.Command != "ls" {
		t.Errorf("two suggestions gave %+v", turn)
	}
	if turn, _, _ := step(t, nil, llm.Reply{Calls: append(first.Calls, look.Calls...)}); len(turn.Calls) != 1 || turn.Suggestion != nil {
		t.Errorf("a suggestion and a call gave %+v", turn)
	}
}

func TestReasoningIsNotPassedOn(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"\n<think>a </b> c</think>\n\nUse ls.": "Use ls.", "<th": "<th", "<b>x</b> <think>": "<b>x</b> <think>", "<think>on and on": "again"} {
		if turn, _, err := step(t, nil, llm.Reply{Text: text}, llm.Reply{Text: "again"}); err != nil || turn.Text != want {
			t.Errorf("%q gave %q, %v", text, turn.Text, err)
		}
	}
}

func TestRepair(t *testing.T) {
	t.Parallel()
	suggested := engine.Turn{Suggestion: &engine.Suggestion{ID: "a", Command: "ls"}}.Message()
	for want, messages := range map[string][]engine.Message{
		"q | calls a b | a=1 | b=2 | note":                    {user("q"), assistant("calls", "a", "b"), result("b", "2"), user("note"), result("a", "1")},
		"q | a | a=real":                                      {user("q"), result("x", "orphan"), assistant(" "), assistant("", "a"), result("a", "false"), result("a", "real")},
		"q | late a | a=1":                                    {user("q"), assistant("", "a"), result("a", "1"), assistant("late")},
		"q | a | a=The command | again | call_5 | call_5=new": {user("q"), suggested, user("again"), assistant("", "a"), result("a", "new")},
		"q | half | (Go on from":                              {user("q"), assistant("half")},
		"q | a | a=This call h | r":                           {user("q"), assistant("", "a"), user("r")},
	} {
		var got []string
		for _, message := range newEngine(32000).Prompt(engine.Conversation{Messages: messages}).Messages {
			text := message.Text.String()
			if _, question, found := strings.Cut(text, "</situation>\n\n"); found {
				text = question
			}
			if text = text[:min(len(text), 11)]; message.Role == llm.ToolResult {
				text = message.CallID.String() + "=" + text
			}
			for _, call := range message.Calls {
				text += " " + call.ID.String()
			}
			got = append(got, strings.TrimSpace(text))
		}
		if strings.Join(got, " | ") != want {
			t.Errorf("got %q, want %q", strings.Join(got, " | "), want)
		}
	}
}

func wellFormed(t *testing.T, messages []llm.Message) {
	t.Helper()
	if messages[0].Role != llm.User || messages[len(messages)-1].Role == llm.Assistant {
		t.Fatalf("bad ends: %.200v", messages)
	}
	var open []string
	seen := map[string]bool{"": true}
	for i, message := range messages {
		switch {
		case !utf8.ValidString(message.Text.String()), size(message) == 0:
			t.Fatalf("message %d is empty or broken", i)
		case message.Role == llm.ToolResult && len(open) > 0 && open[0] == message.CallID.String():
			open = open[1:]
		case message.Role == llm.ToolResult, len(open) > 0, i > 0 && messages[i-1].Role == message.Role:
			t.Fatalf("message %d is out of place: %.50v", i, messages)
		}
		for _, call := range message.Calls {
			if seen[call.ID.String()] || !json.Valid([]byte(call.Arguments.String())) {
				t.Fatalf("bad call %v", call)
			}
			seen[call.ID.String()], open = true, append(open, call.ID.String())
		}
	}
	if len(open) > 0 {
		t.Fatalf("unanswered: %v", open)
	}
}

func size(message llm.Message) int {
	sum := len(message.Text.String())
	for _, call := range message.Calls {
		sum += len(call.Arguments.String())
	}
	return sum
}

func TestAnyHistoryIsMadeWellFormedAndFits(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string { return strings.Repeat("é line\n", []int{0, 1, 1, 9, 90, 1500}[random.IntN(6)]) }
	id := func() string { return []string{"", "a", "b", "call_3", "c d"}[random.IntN(5)] }
	for range 150 {
		conversation := engine.Conversation{Tools: tools(), Files: []engine.File{{Path: "a", Text: text()}, {Path: "b", Text: text()}}, Background: text()}
		for range random.IntN(25) {
			conversation.Messages = append(conversation.Messages,
				[]engine.Message{user(text()), assistant(text()), assistant(text(), id()), assistant("", id(), id()), result(id(), text()), result(id(), text())}[random.IntN(6)])
		}
		window := 4000 + random.IntN(8000)
		prompt := newEngine(window).Prompt(conversation)
		wellFormed(t, prompt.Messages)
		if got := len(flat(prompt.Request)); got > window*3*3/4 {
			t.Fatalf("%d bytes for a window of %d tokens", got, window)
		}
	}
}

func TestALongResultKeepsItsEndsAndTheQuestions(t *testing.T) {
	t.Parallel()
	prompt := newEngine(8000).Prompt(engine.Conversation{Messages: []engine.Message{
		user("build it"), assistant("Done."), user("why did it fail?"), assistant("", "a"), result("a", "first\n"+strings.Repeat("noise\n", 20000)+"the error"),
	}})
	for _, want := range []string{"build it", "why did it fail?", "first\n", "left out", "the error"} {
		if !strings.Contains(flat(prompt.Request), want) || len(prompt.Notices) != 1 {
			t.Errorf("%q is missing, or the notices are wrong: %q", want, prompt.Notices)
		}
	}
}

func TestFilesAreCappedAndTheNearestKept(t *testing.T) {
	t.Parallel()
	var conversation engine.Conversation
	for i := range 12 {
		conversation.Files = append(conversation.Files, engine.File{Path: fmt.Sprint("/file", i, ".md"), Text: "rule"})
	}
	conversation.Files[11].Text = strings.Repeat("é", engine.LongestFile+1)
	prompt := newEngine(100000).Prompt(conversation)
	for i, file := range conversation.Files {
		if strings.Contains(prompt.System.String(), file.Path) == (i == 1 || i == 2) {
			t.Errorf("%s is wrongly kept or dropped", file.Path)
		}
	}
	if kept := strings.Count(prompt.System.String(), "é"); kept != engine.LongestFile || len(prompt.Notices) != 3 {
		t.Errorf("kept %d characters, with notices %q", kept, prompt.Notices)
	}
}

func TestThePromptsStartDoesNotChange(t *testing.T) {
	t.Parallel()
	a, b := engine.Skill{Name: "a"}, engine.Skill{Name: "b"}
	first := engine.Conversation{Machine: engine.Machine{OS: "linux", Directory: "/one", LastCommand: "make"}, Files: []engine.File{{"T", "rule"}},
		Skills: []engine.Skill{a, b}, Messages: []engine.Message{user("1"), assistant("2"), user("3")}}
	second := first
	second.Machine.Directory, second.Machine.LastCommand, second.Skills = "/two", "ls", []engine.Skill{b, a}
	second.Messages = append(second.Messages, assistant("4"), user("5"))
	one, two := newEngine(8000).Prompt(first), newEngine(8000).Prompt(second)
	if !strings.Contains(two.Messages[4].Text.String(), "/two") {
		t.Errorf("the question lacks the directory: %v", two.Messages[4])
	}
	if one.Messages, two.Messages = one.Messages[:2], two.Messages[:2]; flat(one.Request) != flat(two.Request) {
		t.Errorf("the start changed from\n%s\nto\n%s", flat(one.Request), flat(two.Request))
	}
}

func TestEveryFieldIsScrubbed(t *testing.T) {
	t.Parallel()
	token := testkit.FakeToken()
	arguments, _ := json.Marshal(map[string]any{token: []any{"a\n" + token}, "command": `mysql -u root "-phunter22"`, "password": "Tr0ub4dor&3"})
	prompt := newEngine(32000).Prompt(engine.Conversation{
		Machine: engine.Machine{OS: token, Shell: token, Directory: token, LastCommand: token},
		Files:   []engine.File{{token, strings.Repeat("x ", engine.LongestFile/2-10) + token}}, Skills: []engine.Skill{{token, token}}, MoreSkills: token, Background: token,
		Messages: []engine.Message{user(token), {Role: llm.Assistant, Text: token, Calls: []engine.Call{{ID: token, Name: token, Arguments: string(arguments)}}}, result(token, token)},
	})
	wellFormed(t, prompt.Messages)
	for _, secret := range []string{token[:15], "hunter22", "Tr0ub4dor"} {
		if sent := flat(prompt.Request) + fmt.Sprint(prompt.Notices); strings.Contains(sent, secret) || !strings.Contains(sent, "mysql") {
			t.Errorf("%s is sent, or the command is not", secret)
		}
	}
}
