package gateway

import (
	"encoding/json"
	"testing"

	"nacre/internal/engine"
	"nacre/internal/llm"
	"nacre/internal/scrub"
)

// Whatever is posted is refused as the client's fault, or makes a prompt in which each call has its result.
func FuzzChatRequest(f *testing.F) {
	f.Add(`{"messages":[{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"read_file","input":{"file_path":"x.sh"}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"1\tls"}]},{"role":"assistant","content":"late"}]}`)
	f.Add(`{"messages":[{"role":"assistant","tool_calls":[{"input":7},{}]}],"context":{"last_command":"History ID: 1 - ` + "`ls`" + `\n[now]"}}`)
	f.Add(`{"messages":[{"role":"user","content":null}],"config":{"user_contexts":[{"data":"x"}]}}`)
	scrubber, _ := scrub.New(scrub.Rules{})
	f.Fuzz(func(t *testing.T, body string) {
		var conversation engine.Conversation
		request, err := parseChat([]byte(body))
		if err == nil {
			conversation, err = request.conversation(scrubber)
		}
		if err != nil {
			if classify(err).Status/100 != 4 {
				t.Fatal(err)
			}
			return
		}
		messages := engine.Engine{Window: 2000, Scrubber: scrubber}.Prompt(conversation).Messages
		for i, message := range messages {
			for j, call := range message.Calls {
				if result := messages[i+1+j]; result.Role != llm.ToolResult || result.CallID != call.ID || !json.Valid([]byte(call.Arguments.String())) {
					t.Fatalf("%v is followed by %v", call, result)
				}
			}
		}
	})
}
