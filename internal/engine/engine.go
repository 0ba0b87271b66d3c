// Package engine takes one step of a conversation with a model, for the gateway
// and for the assistant.
//
// Start with [Engine.Step]. It scrubs a [Conversation], repairs its history and
// fits it to the model's window; then it checks the calls that come back, and
// rates a suggested command. It keeps no state and runs no tool: the caller runs
// a [Turn]'s calls, adds their results, and takes another step.
package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"nacre/internal/llm"
	"nacre/internal/scrub"
	"nacre/internal/visible"
)

// Engine is a model and what is needed to talk to it. It is safe for concurrent use.
type Engine struct {
	Model    llm.Model
	Window   int // in tokens, for the prompt and the reply together
	Scrubber *scrub.Scrubber
}

// Conversation is all that a step knows. None of it need be scrubbed, capped or in good order.
type Conversation struct {
	Machine Machine
	// Files are the user's standing instructions: the global one first, the nearest last.
	Files      []File
	Skills     []Skill
	MoreSkills string // the names of those that the caller left out
	// Background goes with the newest question, such as commands from the user's history.
	Background string
	Messages   []Message
	// Tools are offered beside suggest_command, which always is.
	Tools []Tool
	// NoTools, for a model that cannot call any, offers none and asks for a command in a code block.
	NoTools bool
}

// Machine is where the user is. Any field may be empty.
type Machine struct {
	OS, Shell   string
	Directory   string
	LastCommand string // with its status, as prose
}

// File is a TERMINAL.md, after its substitutions.
type File struct{ Path, Text string }

// Skill is something that the tool load_skill can fetch.
type Skill struct{ Name, Description string }

// Call is a use of a tool. In a [Turn], its arguments are an object that fits the tool's schema.
type Call = llm.Call[string]

// Message is something that the user, the model or a tool said.
type Message struct {
	Role   llm.Role
	Text   string
	Calls  []Call // the assistant's
	CallID string // which call a result answers
	Failed bool   // the result is an error
	// Numbered says that the lines of a result may start with a number and a tab, which are no part of them.
	Numbered bool
}

// Turn is what the model said. It has calls or a suggestion or neither, never both.
type Turn struct {
	Text       string
	Calls      []Call
	Suggestion *Suggestion
	Cut        bool      // a length limit or a content filter ended the text
	Usage      llm.Usage // of every try, also after an error; estimated where the server did not say
}

// Message is the turn as the next step's history should hold it. A suggestion needs no result.
func (t Turn) Message() Message {
	message := Message{Role: llm.Assistant, Text: t.Text, Calls: t.Calls}
	if t.Suggestion != nil {
		message.Calls = []Call{t.Suggestion.Call()}
	}
	return message
}

// ErrUnusable is in the error for a model that was told what was wrong with its reply, and did no better.
var ErrUnusable = errors.New("the model gave no usable reply")

// mostTries bounds the requests of one step.
const mostTries = 3

// Step streams the model's text to hear, and returns its whole turn. A call that
// is malformed or unsafe is never returned: the model is told, and tries again.
// Errors from the model, from hear and from ctx are returned as they are.
func (e Engine) Step(ctx context.Context, conversation Conversation, hear func(llm.Delta) error) (Turn, error) {
	draft := e.draft(conversation)
	voice := voice{hear: hear}
	var turn Turn
	for try := 1; ; try++ {
		reply, err := e.ask(ctx, draft, &voice)
		if err == nil {
			err = voice.finish()
		}
		said := voice.next()
		turn.Text, turn.Cut = voice.all.String(), reply.Cut
		turn.Usage.Add(reply.Usage)
		if err != nil {
			return turn, err
		}

		calls, faults := draft.check(reply.Calls)
		fault := errors.Join(faults...)
		if len(calls) == 0 && turn.Text == "" {
			fault = errors.New("it said nothing")
		}
		if fault == nil {
			turn.Calls, turn.Suggestion = choose(calls)
			return turn, nil
		}
		if try == mostTries {
			cause, _, _ := strings.Cut(e.Scrubber.Output(fault.Error()).String(), "\n")
			return turn, fmt.Errorf("%w in %d tries: %s; ask in other words, or try another model", ErrUnusable, mostTries, visible.Cut(visible.Line(cause), 300))
		}
		draft.add(correction(said, reply.Calls, faults))
	}
}

// ask sends the draft. While the server says that it is too long, and it can be cut further, it tries a smaller window.
func (e *Engine) ask(ctx context.Context, draft *draft, voice *voice) (llm.Reply, error) {
	const smallestWindow = 2048
	request := draft.fit(e.Window).Request
	for {
		sent := requestSize(request)
		reply, err := e.Model.Chat(ctx, request, voice.delta)
		refusal, failed := errors.AsType[*llm.Error](err)
		// A server counts last, or never. Without an estimate, leaving before the end would get round a quota.
		if reply.Usage.Input == 0 && (reply.Usage.Output > 0 || err != nil && !failed) {
			reply.Usage.Input = llm.EstimateTokens(sent)
		}
		if !failed || !refusal.TooLong() || reply.Text != "" || e.Window <= smallestWindow {
			return reply, err
		}
		e.Window = max(min(e.Window, sent/bytesPerToken)*2/3, smallestWindow)
		if request = draft.fit(e.Window).Request; requestSize(request) >= sent {
			return reply, err
		}
	}
}

// correction is the exchange that tells the model why none of its calls was made.
func correction(said string, calls []Call, faults []error) []Message {
	messages := []Message{{Role: llm.Assistant, Text: said, Calls: calls}}
	for i, call := range calls {
		why := "Not run, because another call in the same reply was refused."
		if faults[i] != nil {
			why = "Not run: " + faults[i].Error() + "."
		}
		messages = append(messages, Message{Role: llm.ToolResult, CallID: call.ID, Text: why, Failed: true})
	}
	return messages
}

// choose prefers tools to a suggestion, which was made without their results, and the first suggestion to the rest.
func choose(checked []checkedCall) (calls []Call, suggestion *Suggestion) {
	for _, call := range checked {
		if call.Name != SuggestCommand {
			calls = append(calls, call.Call)
		}
	}
	if len(calls) == 0 && len(checked) > 0 {
		suggestion = suggestionOf(checked[0])
	}
	return calls, suggestion
}
