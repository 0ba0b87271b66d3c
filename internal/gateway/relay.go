package gateway

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/engine"
	"nacre/internal/llm"
)

// relay turns a step of the engine into Atuin's events.
type relay struct {
	*exchange
	account  Account
	session  string
	record   Chat
	stream   *stream
	thinking bool
}

func (r *relay) hear(delta llm.Delta) error {
	if delta.Text == "" && r.thinking {
		return nil
	}
	first := delta.Text != "" && r.record.FirstToken == 0
	if first {
		r.record.FirstToken = max(time.Since(r.started), 1)
	}
	if r.thinking = delta.Text == ""; r.stream.send(delta, first) != nil {
		return context.Canceled
	}
	return nil
}

// end records the chat, and then sends its calls and exactly one last event.
// Atuin acts on a call as it arrives, so none is sent for a chat that fails.
func (r *relay) end(turn engine.Turn, err error) {
	var failure *Failure
	r.record.Outcome, r.record.Usage, r.record.Duration = OK, turn.Usage, time.Since(r.started)
	if err != nil {
		failure = r.failure(r.brokenOff(err))
		r.record.Outcome = failure.Code
	}
	credits := r.settle()
	switch {
	case failure == nil:
		r.deliver(turn)
		r.stream.end("done", struct {
			Session string   `json:"session_id"`
			Credits *Credits `json:"credits,omitzero"`
		}{r.session, credits})
	case r.stream.stop():
		failure.Message += " (" + r.id + ")" // Atuin shows nothing else
		r.stream.end("error", failure)
	default:
		r.refuse(failure)
	}
	r.log.Info("chat request finished", "outcome", r.record.Outcome, "elapsed_ms", r.record.Duration.Milliseconds(),
		"first_token_ms", r.record.FirstToken.Milliseconds(), "input_tokens", turn.Usage.Input, "output_tokens", turn.Usage.Output)
}

// brokenOff gives a stall or a cut within a reply the code that Atuin AI Proxy gives it.
func (r *relay) brokenOff(err error) error {
	if upstream, ok := errors.AsType[*llm.Error](err); ok && upstream.Status == 0 && (r.record.FirstToken > 0 || r.thinking) {
		failure := upstreamFailure(upstream)
		failure.Status, failure.Code = http.StatusBadGateway, protocolError
		return &failure
	}
	return err
}

// settle records the chat, and gives the account's credits if they have a limit to draw.
func (r *relay) settle() *Credits {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.request.Context()), 10*time.Second)
	defer cancel()
	err := r.account.Record(ctx, r.record)
	if err == nil && r.record.Outcome == OK && r.account.HasQuota() {
		var credits Credits
		if credits, err = r.account.Credits(ctx); err == nil {
			return &credits
		}
	}
	if err != nil {
		r.log.Error("accounting failed", "cause", r.Scrubber.Output(err.Error()))
	}
	return nil
}

// deliver sends all text before any call, since Atuin drops or misplaces what comes after one.
func (r *relay) deliver(turn engine.Turn) {
	said := turn.Text != ""
	say := func(paragraph string) {
		if said {
			paragraph = "\n\n" + paragraph
		}
		said = true
		r.stream.add("text", text{paragraph})
	}
	if turn.Cut {
		say("[The reply was cut short by the model's length limit or content filter.]")
	}
	if len(turn.Calls) == 0 && turn.Suggestion == nil && looksLikeCall(turn.Text) {
		r.log.Warn("the model wrote a tool call as text; give its server a chat template that knows tools (llama-server --jinja), or use another model")
	}
	if suggestion := turn.Suggestion; suggestion != nil {
		if !strings.Contains(turn.Text, suggestion.Description) {
			say(suggestion.Description)
		}
		// Atuin runs a suggestion on Enter, and has no way to insist on an edit first.
		if turn.Calls = []engine.Call{suggestion.Call()}; suggestion.Masked() {
			say("This command holds a mask in place of a secret, so it is not offered to run. Copy it, and put the secret in:")
			say("````\n" + suggestion.Command + "\n````")
			turn.Calls = nil
		}
	}
	for _, call := range turn.Calls {
		r.stream.add("tool_call", struct {
			ID    string         `json:"id"`
			Name  string         `json:"name"`
			Input jsontext.Value `json:"input"`
		}{call.ID, call.Name, jsontext.Value(call.Arguments)})
	}
}

func looksLikeCall(text string) bool {
	return strings.Contains(text, "<tool_call>") || strings.Contains(text, engine.SuggestCommand) && strings.Contains(text, "{")
}
