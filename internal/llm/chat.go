package llm

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
)

const chatPath = "/chat/completions"

// ChatCompletions is a model behind OpenAI's Chat Completions protocol, which most servers speak.
func (c *Client) ChatCompletions(model string) Model { return chatModel{c, model} }

type chatModel struct {
	client *Client
	name   string
}

func (m chatModel) Chat(ctx context.Context, request Request, hear func(Delta) error) (Reply, error) {
	stream := chatStream{client: m.client, hear: hear}
	err := m.client.exchange(ctx, chatPath, m.body(request), func(body io.Reader) error {
		return m.client.readEvents(body, stream.event)
	})
	// Reasoning models refuse any temperature but their own.
	if refusal, ok := errors.AsType[*Error](err); ok && request.Steady &&
		refusal.Status == http.StatusBadRequest && strings.Contains(refusal.message, "temperature") {
		request.Steady = false
		return m.Chat(ctx, request, hear)
	}
	if err != nil && !errors.Is(err, errDone) {
		return Reply{Text: stream.text.String()}, err
	}
	return stream.reply()
}

type object = map[string]any

func (m chatModel) body(request Request) object {
	var messages, tools []object
	if system := request.System.String(); system != "" {
		messages = append(messages, object{"role": "system", "content": system})
	}
	for _, message := range request.Messages {
		messages = append(messages, chatMessage(message))
	}
	for _, tool := range request.Tools {
		tools = append(tools, object{"type": "function", "function": object{
			"name": tool.Name.String(), "description": tool.Description.String(), "parameters": json.RawMessage(tool.Schema.String()),
		}})
	}
	body := object{"model": m.name, "messages": messages, "stream": true, "stream_options": object{"include_usage": true}}
	if tools != nil {
		body["tools"] = tools
	}
	if request.Steady {
		body["temperature"] = 0
	}
	return body
}

func chatMessage(message Message) object {
	text := message.Text.String()
	switch message.Role {
	case User:
		return object{"role": "user", "content": text}
	case ToolResult:
		if message.Failed {
			text = "Error: " + text // the protocol has no field for it
		}
		return object{"role": "tool", "tool_call_id": message.CallID.String(), "content": text}
	}
	turn := object{"role": "assistant", "content": text}
	var calls []object
	for _, call := range message.Calls {
		calls = append(calls, object{"id": call.ID.String(), "type": "function", "function": object{
			"name": call.Name.String(), "arguments": call.Arguments.String(),
		}})
		turn["tool_calls"] = calls
	}
	return turn
}
