// Package assistant holds a conversation with the user's model, on the user's machine.
//
// [Open] a [Session], and [Session.Say] each line that the user types. The session adds
// TERMINAL.md, skills and history to it, and runs the model's tools, which only read.
// The only commands that it runs are substitutions in files that the user approved.
package assistant

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"

	"nacre/internal/config"
	"nacre/internal/ingest"
	"nacre/internal/llm"
	"nacre/internal/recall"
	"nacre/internal/scrub"
	"nacre/internal/store/conversation"
	"nacre/internal/tools"
)

// User is the person's side of a conversation. Nothing given to it is safe to print as it is.
type User interface {
	// Hear takes the next piece of the model's text.
	Hear(text string)
	// Await says what the session is now waiting for.
	Await(what string)
	// Trace tells of something that was looked up.
	Trace(what string)
	// Warn tells of something that was cut, left out or not run.
	Warn(what string)
	// Agree asks for leave, showing any commands whole.
	Agree(ctx context.Context, question string, commands []string) bool
}

// Answer is what came of a line.
type Answer struct {
	Text     string // the model's, which the user has heard
	Report   string // our own, for a slash command
	Proposal *Proposal
}

// Options say how a session starts.
type Options struct {
	Shell string // a name or a path; empty for the login shell
	Model string // empty for the default
	// Continue takes up this project's recent conversation, and keeps this one.
	Continue bool
}

// Session is one conversation. It serves one goroutine at a time.
type Session struct {
	settings config.Config
	env      tools.Env
	scrubber *scrub.Scrubber
	catalog  *llm.Catalog
	model    llm.Choice
	noTools  bool // the settings or the model have shown that it cannot take any
	shell    shell
	dir      string

	turns []turn
	file  *conversation.File // nil if the conversation is not kept

	library  func() *library
	stop     context.CancelFunc // kills the library's substitutions
	running  sync.WaitGroup
	warned   map[string]bool
	readable map[string]bool // the files that the user let the model read
}

// Open waits for no store, model or substitution.
func Open(dirs config.Dirs, options Options) (*Session, error) {
	s := &Session{shell: findShell(options.Shell), readable: map[string]bool{}}
	var err error
	if s.settings, err = config.Load(dirs); err != nil {
		return nil, err
	}
	if s.dir, err = os.Getwd(); err != nil {
		return nil, errors.New("the current directory is gone; change to another")
	}
	if s.scrubber, err = scrub.New(scrub.Rules(s.settings.Scrub)); err != nil {
		return nil, err
	}
	if s.catalog, err = llm.Open(s.settings.LLM); err != nil {
		return nil, err
	}
	if err := s.pickModel(options.Model); err != nil {
		return nil, err
	}
	s.env = tools.Env{Dirs: dirs, Memory: recall.New(dirs, ingest.Bounded)}
	if options.Continue {
		s.resume()
	}
	s.reload()
	return s, nil
}

// Prepare starts the approved substitutions in the background, so that they run while the user types.
func (s *Session) Prepare() {
	load := s.library
	s.running.Go(func() { load() })
}

// reload forgets the files, and what their commands printed.
func (s *Session) reload() {
	ctx, stop := context.WithCancel(context.Background())
	s.stop, s.warned = stop, map[string]bool{}
	s.library = sync.OnceValue(func() *library { return s.load(ctx) })
}

// Close returns once no substitution is left running.
func (s *Session) Close() {
	s.stop()
	s.running.Wait()
	s.catalog.Close()
	_ = s.env.Memory.Close() // it was only read
}

// Model is the name of the one that answers.
func (s *Session) Model() string { return s.model.Name }

// Questions lists what has been asked, the latest last.
func (s *Session) Questions() (questions []string) {
	for _, t := range s.turns {
		questions = append(questions, t.typed)
	}
	return questions
}

// Say takes a question or a slash command. After an error the conversation is as it was.
func (s *Session) Say(ctx context.Context, line string, user User) (Answer, error) {
	s.noticeErasure(user)
	line = strings.TrimSpace(line)
	name, arguments, isSlash := cutSlash(line)
	if !isSlash {
		return s.ask(ctx, line, line, user)
	}
	for _, command := range slashCommands() {
		if command.name == name {
			report, err := command.run(s, ctx, arguments, user)
			return Answer{Report: report}, err
		}
	}
	skill := s.library().skill(name)
	if skill == nil {
		return Answer{}, errors.New("there is no command or skill /" + name + "; /help lists them")
	}
	text, err := s.useSkill(ctx, skill, arguments, user)
	if err != nil {
		return Answer{}, err
	}
	return s.ask(ctx, line, "Follow this skill.\n\n"+text, user)
}

// warn says each thing once.
func (s *Session) warn(user User, warnings ...string) {
	for _, warning := range warnings {
		if !s.warned[warning] {
			s.warned[warning] = true
			user.Warn(warning)
		}
	}
}
