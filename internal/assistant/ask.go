package assistant

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"nacre/internal/engine"
	"nacre/internal/llm"
)

// LongestQuestion is in bytes.
const LongestQuestion = 64 << 10

const (
	mostRounds   = 8 // of tools, for one question
	longestReply = 32 << 10
)

var errEndless = fmt.Errorf("the model's reply went on past %d KB, and was stopped; ask in other words, or try another model", longestReply>>10)

// ask has the model answer a question, which is the typed line or the skill that it named.
func (s *Session) ask(ctx context.Context, typed, question string, user User) (Answer, error) {
	if len(typed) > LongestQuestion {
		return Answer{}, fmt.Errorf("the question is longer than %d KB; shorten it", LongestQuestion>>10)
	}
	now := s.newTurn(typed, question)
	last, err := s.converse(ctx, &now, user)
	if !s.noTools && cannotUseTools(err) {
		s.noTools, now.rounds = true, nil
		user.Warn(s.model.Name + " did not manage tools, so it is asked again without them; if it never can, run: nacre config set assistant.tools false")
		last, err = s.converse(ctx, &now, user)
		s.noTools = err == nil
	}
	if err != nil {
		return Answer{}, err
	}
	if last.Cut {
		user.Warn("the reply was cut short by the server's limit")
	}
	now.answer, now.suggestion = last.Text, last.Suggestion
	if now.suggestion == nil {
		now.suggestion = suggestionIn(last.Text, len(now.rounds) == 0 && !last.Cut)
	}
	s.turns = append(s.turns, now)
	s.save(user)
	return Answer{Text: last.Text, Proposal: s.propose(now.suggestion)}, nil
}

// converse runs the model's tools until it stops calling them, and gives its last turn.
func (s *Session) converse(ctx context.Context, now *turn, user User) (engine.Turn, error) {
	conversation, lastRun, err := s.describe(ctx, *now, user)
	if err != nil {
		return engine.Turn{}, err
	}
	prompt := s.engine().Prompt(conversation)
	s.warn(user, prompt.Notices...)
	for round := 0; ; round++ {
		user.Await(s.model.Name)
		heard := 0
		said, err := s.engine().Step(ctx, conversation, func(delta llm.Delta) error {
			if heard += len(delta.Text); heard > longestReply {
				return errEndless
			}
			if delta.Thinking {
				user.Await(s.model.Name + ", which is thinking")
			}
			user.Hear(delta.Text)
			return nil
		})
		if err == nil && round == 0 && toolsWereDropped(prompt.Request, said) && suggestionIn(said.Text, false) == nil {
			return said, engine.ErrUnusable
		}
		if err != nil || len(said.Calls) == 0 {
			return said, err
		}
		if round == mostRounds {
			return said, fmt.Errorf("the model was still looking things up after %d rounds, and was stopped; ask something narrower", mostRounds)
		}
		results := s.runCalls(ctx, said.Calls, lastRun, user)
		if ctx.Err() != nil {
			return said, context.Cause(ctx)
		}
		if round == mostRounds-1 {
			results[len(results)-1].Text += "\n(No more tools can be run. Answer now, with what you have.)"
		}
		now.rounds = slices.Concat(now.rounds, []engine.Message{said.Message()}, results)
		conversation.Messages = s.messages(*now)
	}
}

func (s *Session) engine() engine.Engine {
	return engine.Engine{Model: s.model, Window: s.model.Window, Scrubber: s.scrubber}
}

// cannotUseTools is true of a model that garbles its calls, and of a server that refuses tools or has no room for them.
func cannotUseTools(err error) bool {
	refusal, refused := errors.AsType[*llm.Error](err)
	if !refused {
		return errors.Is(err, engine.ErrUnusable)
	}
	mentioned := func(word string) bool { return strings.Contains(strings.ToLower(refusal.Details), word) }
	return refusal.Fault == llm.Rejected && refusal.Status != http.StatusUnauthorized && refusal.Status != http.StatusTooManyRequests &&
		slices.ContainsFunc([]string{"tool", "function", "context size", "context length"}, mentioned)
}

// toolsWereDropped finds a server that silently leaves the tools out, as llama.cpp does if the model's template
// has no place for them. It then counts tokens that suit the messages alone, and are too few for the whole.
func toolsWereDropped(request llm.Request, said engine.Turn) bool {
	const fewestBytesPerToken, mostBytesPerToken = 2, 7
	text, tools := len(request.System.String()), 0
	for _, message := range request.Messages {
		text += len(message.Text.String())
	}
	for _, tool := range request.Tools {
		tools += len(tool.Description.String()) + len(tool.Schema.String())
	}
	tokens := said.Usage.Input
	return len(said.Calls) == 0 && said.Suggestion == nil &&
		text/mostBytesPerToken < tokens && tokens < min(text/fewestBytesPerToken, (text+tools)/mostBytesPerToken)
}
