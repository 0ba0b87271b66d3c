package llm

import (
	"cmp"
	"encoding/json"
	"slices"
)

type messagesEvent struct {
	Type  string
	Error json.RawMessage
	Index int
	Block messagesBlock `json:"content_block"`
	Delta struct {
		messagesBlock
		PartialJSON string `json:"partial_json"`
		StopReason  string `json:"stop_reason"`
	}
	Message struct{ Usage messagesUsage }
	Usage   messagesUsage
	// A server that does not stream sends these.
	Content    []messagesBlock
	StopReason string `json:"stop_reason"`
}

type messagesBlock struct {
	Type, Text, Name          string
	Input                     json.RawMessage
	Thinking, Signature, Data string
}

type messagesUsage struct {
	Input   int `json:"input_tokens"`
	Output  int `json:"output_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
}

// messagesStream gathers a reply from its events.
type messagesStream struct {
	*draft
	thoughts []*thought
	pieced   *openCall // the call whose input is coming in pieces
}

// thought is a block of reasoning, which must go back unchanged with the calls that follow it.
type thought struct {
	text, signature []byte
	redacted        string
}

func (s *messagesStream) event(name string, data []byte) error {
	var event messagesEvent
	err := json.Unmarshal(data, &event)
	name = cmp.Or(event.Type, name)
	if err = s.fault(name, event.Error, data, err); err != nil {
		return err
	}
	s.count(event.Message.Usage)
	s.count(event.Usage)
	switch name {
	case "message_start":
		s.begun = true
		return s.think("")
	case "content_block_start":
		return s.start(event.Index, event.Block)
	case "content_block_delta":
		return s.grow(event.Index, event.Delta.messagesBlock, event.Delta.PartialJSON)
	case "message_delta":
		s.stop(event.Delta.StopReason)
	case "message_stop":
		s.stop(cmp.Or(s.finish, "end_turn"))
		return errDone
	case "message":
		for index, block := range event.Content {
			if err := s.start(index, block); err != nil {
				return err
			}
		}
		s.stop(cmp.Or(event.StopReason, "end_turn"))
	}
	return nil
}

// count takes running totals. The protocol leaves cached tokens out of the input.
func (s *messagesStream) count(usage messagesUsage) {
	s.usage = Usage{max(s.usage.Input, usage.Input+usage.Read+usage.Written), max(s.usage.Output, usage.Output), max(s.usage.Cached, usage.Read)}
}

func (s *messagesStream) start(index int, block messagesBlock) error {
	switch block.Type {
	case "tool_use":
		call := s.open(index)
		call.name, call.arguments = block.Name, []byte(argumentText(block.Input))
		return s.checkSize()
	case "thinking", "redacted_thinking":
		s.thoughts = append(s.thoughts, &thought{[]byte(block.Thinking), []byte(block.Signature), block.Data})
	}
	return s.say(block.Text)
}

func (s *messagesStream) grow(index int, delta messagesBlock, input string) error {
	if at := slices.IndexFunc(s.calls, func(call *openCall) bool { return call.index == index }); at >= 0 && input != "" {
		call := s.calls[at]
		if s.pieced != call && wholeObject(call.arguments) { // the {} with which the block started
			call.arguments = nil
		}
		s.pieced, call.arguments = call, append(call.arguments, input...)
	}
	if delta.Thinking+delta.Signature != "" && len(s.thoughts) > 0 {
		last := s.thoughts[len(s.thoughts)-1]
		last.text, last.signature = append(last.text, delta.Thinking...), append(last.signature, delta.Signature...)
		return s.think(delta.Thinking)
	}
	return s.say(delta.Text)
}

func (s *messagesStream) stop(reason string) {
	switch reason {
	case "":
		return
	case "max_tokens", "model_context_window_exceeded":
		reason = "length"
	case "refusal":
		reason = "content_filter"
	}
	s.begun, s.finish = true, reason
	var blocks []object
	for _, thought := range s.thoughts {
		if thought.redacted != "" {
			blocks = append(blocks, object{"type": "redacted_thinking", "data": thought.redacted})
		} else if len(thought.signature) > 0 {
			blocks = append(blocks, object{"type": "thinking", "thinking": string(thought.text), "signature": string(thought.signature)})
		}
	}
	if len(blocks) > 0 && len(s.calls) > 0 {
		s.calls[0].opaque, _ = json.Marshal(blocks) // strings always marshal
	}
}
