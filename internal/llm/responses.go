package llm

import (
	"cmp"
	"encoding/json"
	"strings"

	"nacre/internal/config"
)

const responsesPath = "/responses"

// responses is OpenAI's Responses protocol.
func responses() protocol {
	return protocol{config.Responses, func(c *Client, model string, request Request) outgoing {
		body := responsesBody(model, request)
		if request.Steady {
			body["temperature"] = 0
		}
		return outgoing{path: responsesPath, payload: c.withFields(body)}
	}, readResponses}
}

// responsesBody has no item ids and no reasoning items, which a server that stores nothing would not find.
func responsesBody(model string, request Request) object {
	var input, tools []object
	for _, message := range request.Messages {
		switch text := message.Text.String(); {
		case message.Role == User:
			input = append(input, object{"role": "user", "content": text})
		case message.Role == ToolResult:
			input = append(input, object{"type": "function_call_output", "call_id": message.CallID.String(), "output": resultText(message)})
		case text != "":
			input = append(input, object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": text}}})
		}
		for _, call := range message.Calls {
			input = append(input, object{"type": "function_call", "call_id": call.ID.String(), "name": call.Name.String(), "arguments": call.Arguments.String()})
		}
	}
	body := object{"model": model, "input": input, "stream": true, "store": false}
	for _, tool := range request.Tools {
		tools = append(tools, object{
			"type": "function", "name": tool.Name.String(), "description": tool.Description.String(),
			"parameters": json.RawMessage(tool.Schema.String()), "strict": false, // a strict schema can have no optional argument
		})
		body["tools"] = tools
	}
	if system := request.System.String(); system != "" {
		body["instructions"] = system
	}
	return body
}

type responsesEvent struct {
	Type     string
	Delta    json.RawMessage
	Item     responsesItem
	Response responsesResult
	// A server that does not stream sends the result alone.
	responsesResult
}

type responsesResult struct {
	Status     string
	Error      json.RawMessage
	Output     []responsesItem
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Usage      struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"input_tokens_details"`
	}
}

type responsesItem struct {
	Type, Name, Status string
	Arguments          json.RawMessage
	Content            []struct{ Text, Refusal string }
}

// responsesStream gathers a reply from its events.
type responsesStream struct {
	*draft
	streamed bool // the text of the current item has come in pieces
	unended  int  // calls that have begun
}

func readResponses(draft *draft) handler { return (&responsesStream{draft: draft}).event }

func (s *responsesStream) event(name string, data []byte) error {
	if string(data) == "[DONE]" {
		return errDone
	}
	var event responsesEvent
	err := json.Unmarshal(data, &event)
	name = cmp.Or(event.Type, name)
	if err = s.fault(name, event.Error, data, err); err != nil {
		return err
	}
	if name == "" && event.Output != nil {
		return s.end(event.Status, event.responsesResult)
	}
	kind, ours := strings.CutPrefix(name, "response.")
	s.begun = s.begun || ours
	switch kind {
	case "output_text.delta", "refusal.delta":
		s.streamed = true
		return s.say(argumentText(event.Delta))
	case "output_item.added":
		if event.Item.Type == "function_call" {
			s.unended++
		}
	case "function_call_arguments.delta":
		s.awaited += len(argumentText(event.Delta))
	case "output_item.done":
		return s.add(event.Item)
	case "completed", "incomplete", "failed":
		return s.end(kind, event.Response)
	case "created", "reasoning_text.delta", "reasoning_summary_text.delta":
		return s.think(argumentText(event.Delta))
	}
	return nil
}

func (s *responsesStream) add(item responsesItem) error {
	switch {
	case item.Type == "function_call":
		call := s.open(0)
		s.awaited = 0
		call.name, call.arguments = item.Name, []byte(argumentText(item.Arguments))
		if s.unended = max(s.unended-1, 0); item.Status == "incomplete" {
			s.unended++
		}
		return s.checkSize()
	case item.Type == "message" && !s.streamed:
		var text strings.Builder
		for _, part := range item.Content {
			text.WriteString(part.Text + part.Refusal)
		}
		return s.say(text.String())
	case item.Type == "message":
		s.streamed = false
	}
	return nil
}

func (s *responsesStream) end(status string, result responsesResult) error {
	s.begun, s.usage = true, Usage{result.Usage.Input, result.Usage.Output, result.Usage.Details.Cached}
	if isSet(result.Error) {
		return s.client.reported(result.Error)
	}
	// Some servers give their items only here.
	hadText, hadCalls := s.text.Len() > 0, len(s.calls) > 0
	for _, item := range result.Output {
		if item.Type == "message" && !hadText || item.Type == "function_call" && !hadCalls {
			if err := s.add(item); err != nil {
				return err
			}
		}
	}
	switch status = cmp.Or(result.Status, status); {
	case status == "failed":
		s.finish = "error"
	case result.Incomplete.Reason == "content_filter":
		s.finish = "content_filter"
	case status == "incomplete" || s.unended > 0:
		s.finish = "length"
	default:
		s.finish = "stop"
	}
	if s.unended > 0 {
		s.open(0) // so that the reply fails, as any does that is cut within a call
	}
	return errDone
}
