package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
)

// chatChunk is one event of a Chat Completions stream, or a whole reply.
type chatChunk struct {
	Error   json.RawMessage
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
	Extra json.RawMessage `json:"extra_content"` // Gemini's signature
}

// chatStream gathers a reply from its chunks.
type chatStream struct {
	*draft
	pattern chunkPattern
}

func (s *chatStream) event(name string, data []byte) error {
	if string(data) == "[DONE]" {
		s.finish = cmp.Or(s.finish, "stop")
		return errDone
	}
	if text, fits := s.pattern.text(data); fits && text != "" && name != "error" {
		return s.say(text)
	}
	var chunk chatChunk
	err := json.Unmarshal(data, &chunk)
	if err = s.fault(name, chunk.Error, data, err); err != nil {
		return err
	}
	if chunk.Usage != nil {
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
	if delta := choice.Delta; delta != nil && delta.Content != "" && delta.Refusal == "" && len(delta.ToolCalls) == 0 {
		s.pattern.learn(data, delta.Content)
	}
	return s.add(cmp.Or(choice.Delta, choice.Message, &chatDelta{}))
}

func (s *chatStream) add(delta *chatDelta) error {
	for _, fragment := range delta.ToolCalls {
		if err := s.checkSize(); err != nil {
			return err
		}
		call := s.callOf(fragment)
		call.id, call.name = cmp.Or(call.id, fragment.ID), cmp.Or(call.name, fragment.Function.Name)
		call.arguments = append(call.arguments, argumentText(fragment.Function.Arguments)...)
		if fragment.Extra != nil {
			call.opaque = fragment.Extra
		}
	}
	if text := delta.Content + delta.Refusal; text != "" {
		return s.say(text)
	}
	if reasoning := cmp.Or(delta.Reasoning, delta.ReasoningContent); reasoning != "" {
		return s.think(reasoning)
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
	return s.open(fragment.Index)
}

func wholeObject(arguments []byte) bool {
	return bytes.HasSuffix(bytes.TrimSpace(arguments), []byte("}")) && json.Valid(arguments)
}
