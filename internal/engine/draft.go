package engine

import (
	"encoding/json"
	"slices"
	"strings"

	"nacre/internal/llm"
	"nacre/internal/scrub"
)

// draft is a conversation that has been scrubbed and repaired, and is not yet cut to size.
type draft struct {
	scrubber  *scrub.Scrubber
	tools     []Tool
	machine   scrub.Text
	files     []scrubbedFile
	skills    []scrub.Text
	situation scrub.Text
	messages  []llm.Message
	question  int // the user's newest message
	notices   []string
	// maskedCalls are the arguments of each call whose result held a mask.
	maskedCalls []string
	// maskedFiles are the paths of the standing instructions that held one.
	maskedFiles []string
}

func (e Engine) draft(conversation Conversation) *draft {
	d := &draft{scrubber: e.Scrubber, tools: append([]Tool{suggestTool()}, conversation.Tools...)}
	if conversation.NoTools {
		d.tools = nil
	}
	d.describe(conversation)
	messages := repair(conversation.Messages)
	if len(messages) == 0 {
		messages = []Message{{Text: "(The user has said nothing yet.)"}}
	}
	for i, message := range messages {
		if message.Role == llm.User {
			d.question = i
		}
	}
	d.append(messages)
	return d
}

// add takes a reply of the model's, and the results of its calls.
func (d *draft) add(round []Message) {
	if len(round[0].Calls) > 0 {
		d.append(repair(round)[1:])
	}
}

// append scrubs messages that are in good order.
func (d *draft) append(messages []Message) {
	var calls []Call
	for _, message := range messages {
		scrubbed := llm.Message{Role: message.Role, Text: d.text(message), CallID: d.scrubber.Name(message.CallID), Failed: message.Failed}
		for _, call := range message.Calls {
			scrubbed.Calls = append(scrubbed.Calls, llm.Call[scrub.Text]{ID: d.scrubber.Name(call.ID), Name: d.scrubber.Name(call.Name), Arguments: d.arguments(call.Arguments)})
		}
		if calls = append(calls, message.Calls...); message.Role == llm.ToolResult {
			if start, _ := scrub.FindMask(scrubbed.Text.String()); start >= 0 {
				d.maskedCalls = append(d.maskedCalls, calls[0].Arguments)
			}
			if calls = calls[1:]; strings.TrimSpace(message.Text) == "" {
				scrubbed.Text = scrub.Constant("(no output)")
			}
		}
		d.messages = append(d.messages, scrubbed)
	}
}

// text scrubs a message by the rules that fit it.
func (d *draft) text(message Message) scrub.Text {
	const longestQuestion = 4 << 10
	switch {
	case message.Role == llm.User && len(message.Text) <= longestQuestion: // it often quotes a command
		return d.scrubber.Command(d.scrubber.Output(message.Text).String())
	case !message.Numbered:
		return d.scrubber.Output(message.Text)
	}
	// The numbers would hide the indentation and the columns that give some secrets away.
	var batches []scrub.Text
	pieces, series := make([]scrub.Text, 0, 256), d.scrubber.NewSeries()
	for line := range strings.Lines(message.Text) {
		if len(pieces)+2 > cap(pieces) {
			batches, pieces = append(batches, scrub.Join(pieces...)), pieces[:0]
		}
		if number, rest, found := strings.Cut(line, "\t"); found && len(number) < 8 && strings.Trim(number, " 0123456789") == "" && strings.TrimSpace(number) != "" {
			pieces, line = append(pieces, d.scrubber.Name(line[:len(number)+1])), rest
		}
		pieces = append(pieces, series.Next(line))
	}
	return scrub.Join(append(batches, pieces...)...)
}

// arguments scrubs each string as the tool would see it, without JSON's escapes,
// and then the whole, for the secrets that only their keys give away.
func (d *draft) arguments(text string) scrub.Text {
	value, _ := decode(text)
	if _, ok := value.(map[string]any); !ok {
		return scrub.Constant("{}")
	}
	text = encode(d.scrubStrings("", value))
	for _, scrubWhole := range []func(string) scrub.Text{d.scrubber.Output, d.scrubber.Name} {
		if whole := scrubWhole(text); json.Valid([]byte(whole.String())) {
			return whole
		}
	}
	return scrub.Constant("{}")
}

func (d *draft) scrubStrings(key string, value any) any {
	switch value := value.(type) {
	case string:
		if slices.Contains([]string{"command", "query"}, key) {
			return d.scrubber.Command(value).String()
		}
		return d.scrubber.Output(value).String()
	case []any:
		for i, item := range value {
			value[i] = d.scrubStrings(key, item)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = d.scrubStrings(key, item)
		}
	}
	return value
}
