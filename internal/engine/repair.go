package engine

import (
	"fmt"
	"slices"
	"strings"

	"nacre/internal/llm"
)

const (
	shownToUser = "The command was shown to the user. Whether they ran it is not known."
	noResult    = "This call has no result; it may not have run."
)

// repair gives a history that strict servers accept: it starts with the user and
// does not end with the assistant, no role speaks twice in a row, every call has
// an id of its own, and exactly one result follows each.
func repair(messages []Message) []Message {
	var repaired []Message
	results := map[string]int{} // where the result goes for the latest call with an id
	taken := map[string]bool{}
	merged := map[int][]string{} // the texts that join each message
	for _, message := range messages {
		last := len(repaired) - 1
		switch {
		case message.Role == llm.ToolResult:
			if i, called := results[message.CallID]; called {
				message.CallID = repaired[i].CallID
				repaired[i] = message
			}
			continue
		case strings.TrimSpace(message.Text) == "" && len(message.Calls) == 0:
			continue
		case last >= 0 && repaired[last].Role == message.Role:
			merged[last] = append(merged[last], message.Text)
		default:
			if last < 0 && message.Role == llm.Assistant {
				repaired = append(repaired, Message{Text: earlierLeftOut})
			}
			repaired = append(repaired, Message{Role: message.Role, Text: message.Text})
		}
		if message.Role != llm.Assistant {
			continue
		}
		caller := len(repaired) - 1
		for _, call := range message.Calls {
			results[call.ID] = len(repaired)
			for n := len(repaired); taken[call.ID] || !isPlainName(call.ID); n++ {
				call.ID = fmt.Sprintf("call_%d", n)
			}
			if taken[call.ID] = true; !isPlainName(call.Name) {
				call.Name = "unknown"
			}
			result := Message{Role: llm.ToolResult, CallID: call.ID, Text: noResult}
			if call.Name == SuggestCommand {
				result.Text = shownToUser
			}
			repaired[caller].Calls = append(repaired[caller].Calls, call)
			repaired = append(repaired, result)
		}
	}
	for i, texts := range merged {
		repaired[i].Text = paragraphs(append([]string{repaired[i].Text}, texts...)...)
	}
	return endForReply(repaired)
}

// endForReply deals with text that the assistant said after a call, or before a failure.
// Left last, it would be refused, or taken for the start of the reply.
func endForReply(messages []Message) []Message {
	last := len(messages) - 1
	if last < 0 || messages[last].Role != llm.Assistant {
		return messages
	}
	if messages[last-1].Role == llm.User {
		return append(messages, Message{Text: "(Go on from where you stopped.)"})
	}
	caller := last - 1
	for messages[caller].Role != llm.Assistant {
		caller--
	}
	messages[caller].Text = paragraphs(messages[caller].Text, messages[last].Text)
	return messages[:last]
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// isPlainName reports whether every provider takes name as an id or a tool's name.
func isPlainName(name string) bool {
	const longest = 40
	return name != "" && len(name) <= longest && strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}
