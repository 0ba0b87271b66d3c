package llm

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
)

// chatChunk is one event of a Chat Completions stream, or a whole reply.
type chatChunk struct {
	Error   any
	Choices []struct {
		Delta        *chatDelta
		Message      *chatDelta
		FinishReason string `json:"finish_reason"`
	}
	Usage *struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

type chatDelta struct {
	Content, Refusal string
	Reasoning        string
	ReasoningContent string         `json:"reasoning_content"`
	ToolCalls        []callFragment `json:"tool_calls"`
}

type callFragment struct {
	Index    int
	ID       string
	Function struct {
		Name      string
		Arguments json.RawMessage // a piece of JSON in a string, or from some servers the object itself
	}
}

// openCall is a call that may still grow.
type openCall struct {
	index     int
	id, name  string
	arguments []byte
}

const maxCalls = 128

// chatStream gathers a reply from its chunks.
type chatStream struct {
	client *Client
	hear   func(Delta) error
	text   strings.Builder
	calls  []*openCall
	usage  Usage
	begun  bool
	finish string
}

func (s *chatStream) event(name string, data []byte) error {
	if string(data) == "[DONE]" {
		s.finish = cmp.Or(s.finish, "stop")
		return errDone
	}
	var chunk chatChunk
	switch err := json.Unmarshal(data, &chunk); {
	case name == "error" || chunk.Error != nil:
		return s.client.reported(data)
	case err != nil:
		return s.client.garbled("sent JSON that is broken, or is not a chat completion", checkServer)
	case chunk.Usage != nil:
		s.usage = Usage{chunk.Usage.Input, chunk.Usage.Output, chunk.Usage.Details.Cached}
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	s.begun, s.finish = true, cmp.Or(s.finish, choice.FinishReason)
	if choice.Delta == nil && choice.Message != nil {
		s.finish = cmp.Or(s.finish, "stop")
	}
	return s.add(cmp.Or(choice.Delta, choice.Message, &chatDelta{}))
}

func (s *chatStream) add(delta *chatDelta) error {
	for _, fragment := range delta.ToolCalls {
		call := s.callOf(fragment)
		if len(s.calls) > maxCalls {
			return s.client.garbled("made too many tool calls in one reply", "try another model")
		}
		var piece string
		if json.Unmarshal(fragment.Function.Arguments, &piece) != nil {
			piece = string(fragment.Function.Arguments)
		}
		call.id, call.name = cmp.Or(call.id, fragment.ID), cmp.Or(call.name, fragment.Function.Name)
		call.arguments = append(call.arguments, piece...)
	}
	if text := delta.Content + delta.Refusal; text != "" {
		s.text.WriteString(text)
		return s.hear(Delta{Text: text})
	}
	if delta.Reasoning != "" || delta.ReasoningContent != "" {
		return s.hear(Delta{Thinking: true})
	}
	return nil
}

// callOf finds or opens the call that a fragment belongs to. Some servers give
// every call index 0, or none, and some give every fragment a new id, or none.
func (s *chatStream) callOf(fragment callFragment) *openCall {
	for _, call := range slices.Backward(s.calls) {
		if call.index != fragment.Index {
			continue
		}
		name := fragment.Function.Name
		if name == "" || call.name == "" {
			return call
		}
		// Where the name is repeated in each fragment, the last one may have nothing to add.
		adds := !slices.Contains([]string{"", `""`, "null"}, string(fragment.Function.Arguments))
		if name == call.name && cmp.Or(fragment.ID, call.id) == call.id && (!adds || !wholeObject(call.arguments)) {
			return call
		}
		break
	}
	s.calls = append(s.calls, &openCall{index: fragment.Index})
	return s.calls[len(s.calls)-1]
}

func wholeObject(arguments []byte) bool {
	return bytes.HasSuffix(bytes.TrimSpace(arguments), []byte("}")) && json.Valid(arguments)
}

// reply is the result of a stream that has ended without an error.
func (s *chatStream) reply() (Reply, error) {
	reply := Reply{Text: s.text.String(), Usage: s.usage, Cut: s.finish == "length" || s.finish == "content_filter"}
	switch {
	case !s.begun && s.finish == "":
		return reply, s.client.garbled("did not answer with a chat completion", checkURL)
	case s.finish == "":
		return reply, s.client.garbled("ended its reply early", checkServer)
	case s.finish == "error":
		return reply, s.client.garbled("failed during its reply", checkServer)
	case reply.Cut && (len(s.calls) > 0 || strings.TrimSpace(reply.Text) == ""):
		return reply, s.client.garbled("cut its reply short ("+s.finish+")", "give the model a larger context, or ask for less")
	case len(s.calls) == 0 && strings.TrimSpace(reply.Text) == "":
		return reply, s.client.garbled("sent an empty reply", "try again, or try another model")
	}
	for _, call := range s.calls {
		arguments := cmp.Or(strings.TrimSpace(string(call.arguments)), "{}")
		reply.Calls = append(reply.Calls, Call[string]{"call_" + rand.Text(), call.name, arguments})
	}
	return reply, nil
}
