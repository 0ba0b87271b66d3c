package assistant

import (
	"slices"
	"strings"
	"time"

	"nacre/internal/engine"
	"nacre/internal/llm"
	"nacre/internal/privacy"
	"nacre/internal/project"
	"nacre/internal/scrub"
	"nacre/internal/store/conversation"
	"nacre/internal/timeline"
)

// turn is a question and all that followed it. What tools, skills and substitutions gave never reaches the disk.
type turn struct {
	typed, question string
	rounds          []engine.Message
	answer          string
	suggestion      *engine.Suggestion
	private         bool // it was asked during a pause, or an ignore rule covers it
}

// newTurn scrubs the typed line as a command too, since it may quote one.
func (s *Session) newTurn(typed, question string) turn {
	t := turn{typed: s.scrubber.Output(s.scrubber.Command(typed).String()).String(), question: question}
	if question == typed {
		t.question = t.typed
	}
	policy, err := privacy.Load(s.env.Dirs, s.settings.History)
	t.private = err != nil || policy.Hides(typed, s.dir, timeline.Some(time.Now().UnixMilli()))
	return t
}

// messages is the conversation up to a turn that is under way.
func (s *Session) messages(now turn) (messages []engine.Message) {
	for _, t := range append(slices.Clip(s.turns), now) {
		messages = append(messages, engine.Message{Role: llm.User, Text: t.question})
		reply := engine.Turn{Text: t.answer}
		switch {
		case t.suggestion == nil || t.suggestion.ID == "" && strings.Contains(t.answer, t.suggestion.Command):
		case s.noTools:
			reply.Text += "\n```\n" + t.suggestion.Command + "\n```"
		default:
			reply.Suggestion = t.suggestion
		}
		if !s.noTools {
			messages = append(messages, t.rounds...)
		}
		messages = append(messages, reply.Message())
	}
	return messages
}

func (s *Session) resume() {
	life := s.settings.Assistant.ConversationLife()
	var exchanges []conversation.Exchange[string]
	s.file, exchanges = conversation.Open(s.env.Dirs, s.scrubber.Name(project.Find(s.dir).Worktree), life)
	s.turns = nil
	for _, e := range exchanges {
		t := turn{typed: e.Question, question: e.Question, answer: e.Answer}
		if e.Command != "" {
			t.suggestion = new(engine.Suggestion{Command: e.Command}.Rated())
		}
		s.turns = append(s.turns, t)
	}
}

// noticeErasure keeps what was forgotten in another terminal from being sent, or saved again.
func (s *Session) noticeErasure(user User) {
	if s.file == nil || !s.file.Dropped() {
		return
	}
	if len(s.turns) > 0 {
		user.Warn("some history was erased meanwhile, so this conversation starts afresh")
	}
	s.resume()
}

func (s *Session) save(user User) {
	if s.file == nil || s.settings.Assistant.ContinueMinutes == 0 {
		return
	}
	var exchanges []conversation.Exchange[scrub.Text]
	for _, t := range s.turns {
		if t.private {
			break // what follows may repeat it
		}
		e := conversation.Exchange[scrub.Text]{Question: s.scrubber.Output(t.typed), Answer: s.scrubber.Output(s.scrubber.Command(t.answer).String())}
		if t.suggestion != nil {
			e.Command = s.scrubber.Command(t.suggestion.Command)
		}
		exchanges = append(exchanges, e)
	}
	if err := s.file.Save(exchanges); err != nil {
		s.warn(user, "the conversation cannot be kept: "+err.Error())
	}
}
