package llm

import (
	"cmp"
	"encoding/json"
	"strings"

	"nacre/internal/config"
)

const messagesPath = "/messages"

// messages is Anthropic's Messages protocol.
func messages() protocol {
	return protocol{config.Anthropic, messagesRequest, func(draft *draft) handler { return (&messagesStream{draft: draft}).event }}
}

type messagesTurn struct {
	Role    string   `json:"role"`
	Content []object `json:"content"`
}

func messagesRequest(c *Client, model string, request Request) outgoing {
	const longestReply = 8192 // the protocol demands a limit
	cached := object{"type": "ephemeral"}
	turns := messagesTurns(c, request.Messages)
	last := turns[len(turns)-1].Content
	last[len(last)-1]["cache_control"] = cached
	body := object{"model": model, "messages": turns, "stream": true, "max_tokens": longestReply}
	if system := request.System.String(); strings.TrimSpace(system) != "" {
		body["system"] = []object{{"type": "text", "text": system, "cache_control": cached}}
	}
	var tools []object
	for _, tool := range request.Tools {
		tools = append(tools, object{"name": tool.Name.String(), "description": tool.Description.String(), "input_schema": json.RawMessage(tool.Schema.String())})
		body["tools"] = tools
	}
	if request.Steady {
		body["temperature"] = 0
	}
	return outgoing{path: messagesPath, payload: c.withFields(body)}
}

// messagesTurns meets the protocol's demands: roles alternate, no text is blank, and the first and last turns are the user's.
func messagesTurns(c *Client, conversation []Message) []messagesTurn {
	filler := func(text string) messagesTurn { return messagesTurn{"user", []object{{"type": "text", "text": text}}} }
	var turns []messagesTurn
	for _, message := range conversation {
		role, blocks := "user", messagesBlocks(c, message)
		if message.Role == Assistant {
			role = "assistant"
		}
		switch last := len(turns) - 1; {
		case len(blocks) == 0:
		case last >= 0 && turns[last].Role == role:
			turns[last].Content = append(turns[last].Content, blocks...)
		case last < 0 && role == "assistant":
			turns = append(turns, filler("(The start of the conversation is not shown.)"), messagesTurn{role, blocks})
		default:
			turns = append(turns, messagesTurn{role, blocks})
		}
	}
	if len(turns) == 0 || turns[len(turns)-1].Role == "assistant" {
		turns = append(turns, filler("Continue."))
	}
	return turns
}

func messagesBlocks(c *Client, message Message) []object {
	text := message.Text.String()
	if message.Role == ToolResult {
		return []object{{"type": "tool_result", "tool_use_id": plainID(message.CallID.String()), "content": cmp.Or(text, "(no output)"), "is_error": message.Failed}}
	}
	var blocks []object
	if len(message.Calls) > 0 {
		thoughts, _ := c.opaque.get(message.Calls[0].ID.String())
		_ = json.Unmarshal(thoughts, &blocks) // there may be none
	}
	if strings.TrimSpace(text) != "" {
		blocks = append(blocks, object{"type": "text", "text": text})
	}
	for _, call := range message.Calls {
		var input any = json.RawMessage(call.Arguments.String())
		if !wholeObject([]byte(call.Arguments.String())) {
			input = object{"arguments": call.Arguments.String()}
		}
		blocks = append(blocks, object{"type": "tool_use", "id": plainID(call.ID.String()), "name": call.Name.String(), "input": input})
	}
	return blocks
}

// plainID fits an id that another backend gave into the characters that this one takes.
func plainID(id string) string {
	return strings.Map(func(char rune) rune {
		if char >= 'a' && char <= 'z' || char >= 'A' && char <= 'Z' || char >= '0' && char <= '9' || char == '-' {
			return char
		}
		return '_'
	}, id)
}
