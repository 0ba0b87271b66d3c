package hook

import (
	"strings"
	"testing"
)

func FuzzReadReport(f *testing.F) {
	const call = `"tool_use_id":"a","tool_input":{"command":"ls"}`
	f.Add("claude-code", "\ufeff"+`{"hook_event_name":"PostToolUse","tool_name":"Bash",`+call+`,"tool_response":{"stdout":"\ud83d","persistedOutputPath":"x"}}`)
	f.Add("claude-code", `{"hook_event_name":"PostToolUse","hookEventName":"x","tool_name":"run_terminal_command",`+call+`,"tool_response":"cut"}`)
	f.Add("claude-code", `{"hook_event_name":"PostToolUseFailure","tool_name":"Bash",`+call+`,"error":"Exit code "}`)
	f.Add("pi", `{"id":"a","input":{"command":" "},"exit":null}`)
	f.Fuzz(func(t *testing.T, agent, input string) {
		if agent == "codex" { // which would read whatever file the input names
			t.Skip()
		}
		r, err := readReport(agent, strings.NewReader(input), 1)
		if r.stage != irrelevant && (err != nil || r.call == "" || strings.TrimSpace(r.input.Command) == "") {
			t.Errorf("got %+v, %v", r, err)
		}
	})
}
