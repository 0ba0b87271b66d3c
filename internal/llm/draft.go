package llm

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"
)

const maxCalls = 128

// draft is a reply that is still arriving, in any protocol.
type draft struct {
	client           *Client
	hear             func(Delta) error
	text             strings.Builder
	calls            []*openCall
	usage            Usage
	thought, awaited int // bytes of reasoning, and of the arguments of a call that is not open yet
	begun            bool
	finish           string // in the words of Chat Completions
}

// openCall is a call that may still grow.
type openCall struct {
	index     int
	id, name  string
	arguments []byte
	opaque    json.RawMessage // what the server wants back with the call
}

func (d *draft) say(text string) error {
	if text == "" {
		return nil
	}
	d.text.WriteString(text)
	return d.hear(Delta{Text: text})
}

// think counts reasoning, and passes on only that there is some.
func (d *draft) think(text string) error {
	d.thought += len(text)
	return d.hear(Delta{Thinking: true})
}

func (d *draft) open(index int) *openCall {
	d.calls = append(d.calls, &openCall{index: index})
	return d.calls[len(d.calls)-1]
}

// argumentText takes JSON in a string, or from some servers the object itself.
func argumentText(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

func (d *draft) checkSize() error {
	if len(d.calls) > maxCalls {
		return d.client.garbled("made too many tool calls in one reply", "try another model")
	}
	return nil
}

// fault judges an event by its name, its error field and the error from decoding it.
func (d *draft) fault(name string, reported json.RawMessage, data []byte, undecoded error) error {
	switch {
	case name == "error" || isSet(reported):
		return d.client.reported(data)
	case undecoded != nil:
		return d.client.garbled("sent JSON that is broken, or is not a model's reply", checkServer)
	}
	return nil
}

func isSet(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

// reply is the result of a stream that ended with err, which may be nil.
func (d *draft) reply(err error) (Reply, error) {
	reply := Reply{Text: d.text.String(), Usage: d.usage, Cut: d.finish == "length" || d.finish == "content_filter"}
	if d.finish == "" || d.usage.Output == 0 { // a server counts the output only at the end, if at all
		made := len(reply.Text) + d.thought + d.awaited
		for _, call := range d.calls {
			made += len(call.name) + len(call.arguments)
		}
		reply.Usage.Output = max(d.usage.Output, EstimateTokens(made))
	}
	blank := strings.TrimSpace(reply.Text) == ""
	switch err = cmp.Or(err, d.checkSize()); {
	case err != nil:
		return reply, err
	case !d.begun && d.finish == "":
		return reply, d.client.garbled("did not answer with a model's reply", checkURL)
	case d.finish == "":
		return reply, d.client.garbled("ended its reply early", checkServer).passing()
	case d.finish == "error":
		return reply, d.client.garbled("failed during its reply", checkServer).passing()
	case reply.Cut && (len(d.calls) > 0 || blank):
		return reply, d.client.garbled("cut its reply short ("+d.finish+")", "give the model a larger context, or ask for less")
	case len(d.calls) == 0 && blank:
		return reply, d.client.garbled("sent an empty reply", "try again, or try another model").passing()
	}
	for _, call := range d.calls {
		id := "call_" + rand.Text()
		if call.opaque != nil && len(call.opaque) <= maxOpaque {
			d.client.opaque.put(id, call.opaque)
		}
		reply.Calls = append(reply.Calls, Call[string]{id, call.name, cmp.Or(strings.TrimSpace(string(call.arguments)), "{}")})
	}
	return reply, nil
}
