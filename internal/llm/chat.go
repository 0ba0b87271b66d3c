package llm

import (
	"encoding/json"

	"nacre/internal/config"
)

const chatPath = "/chat/completions"

// chatCompletions is OpenAI's Chat Completions protocol, which most servers speak.
func chatCompletions() protocol {
	return protocol{config.ChatCompletions, chatRequest, func(draft *draft) handler { return (&chatStream{draft: draft}).event }}
}

func chatRequest(c *Client, model string, request Request) outgoing {
	var messages, tools []object
	if system := request.System.String(); system != "" {
		messages = append(messages, object{"role": "system", "content": system})
	}
	for _, message := range request.Messages {
		messages = append(messages, chatMessage(c, message))
	}
	for _, tool := range request.Tools {
		tools = append(tools, object{"type": "function", "function": object{
			"name": tool.Name.String(), "description": tool.Description.String(), "parameters": json.RawMessage(tool.Schema.String()),
		}})
	}
	body := object{"model": model, "messages": messages, "stream": true, "stream_options": object{"include_usage": true}}
	if tools != nil {
		body["tools"] = tools
	}
	if request.Steady {
		body["temperature"] = 0
	}
	return outgoing{path: chatPath, payload: c.withFields(body)}
}

func chatMessage(c *Client, message Message) object {
	text := message.Text.String()
	switch message.Role {
	case User:
		return object{"role": "user", "content": text}
	case ToolResult:
		return object{"role": "tool", "tool_call_id": message.CallID.String(), "content": resultText(message)}
	}
	turn := object{"role": "assistant", "content": text}
	var calls []object
	for _, call := range message.Calls {
		sent := object{"id": call.ID.String(), "type": "function", "function": object{
			"name": call.Name.String(), "arguments": call.Arguments.String(),
		}}
		if signature, kept := c.opaque.get(call.ID.String()); kept {
			sent["extra_content"] = signature
		}
		calls = append(calls, sent)
		turn["tool_calls"] = calls
	}
	return turn
}

// resultText says in words that a tool failed, since OpenAI's protocols have no field for it.
func resultText(result Message) string {
	if result.Failed {
		return "Error: " + result.Text.String()
	}
	return result.Text.String()
}
