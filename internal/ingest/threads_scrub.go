package ingest

import (
	"cmp"
	"path/filepath"
	"time"

	"nacre/internal/privacy"
	"nacre/internal/project"
	"nacre/internal/scrub"
	"nacre/internal/source/agent/transcript"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/store/capture"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

// Of a longer text, only the start and the end are kept. A command's output has its own bound.
const (
	mostArgumentBytes = 4 << 10
	mostResultBytes   = 8 << 10
	mostSpokenBytes   = 256 << 10
)

// ThreadID gives our id for a thread from its agent's.
func ThreadID(agent, session string) timeline.ID {
	if session == "" {
		return 0
	}
	return timeline.DeriveID(agent + " " + session)
}

// agentRun is a command of a transcript, on its way to being a run with an output.
type agentRun struct {
	store.Sighting
	message int64        // its message's key
	output  *readyOutput // nil if the transcript lacks it
	record  store.Record // once it is added
	copied  bool         // by a fork, so its details yield to the original's

	inIgnoredDir bool
}

// threadScrubber turns what one file says into what may be stored.
type threadScrubber struct {
	*Ingester
	file     *backlog
	host     scrub.Text
	projects map[string]string
	names    map[string]scrub.Text
}

func (s *threadScrubber) name(raw string) scrub.Text {
	clean, known := s.names[raw]
	if !known {
		clean = s.Scrubber.Name(timeline.ValidText(raw))
		s.names[raw] = clean
	}
	return clean
}

func (s *threadScrubber) projectOf(dir string) string {
	root, known := s.projects[dir]
	if !known && filepath.IsAbs(dir) {
		root = project.Find(dir).Root
		s.projects[dir] = root
	}
	return root
}

// when judges something undated, as far as pauses go, by when its file was written.
func (s *threadScrubber) when(moment timeline.Optional) timeline.Optional {
	return moment.Or(timeline.Some(s.file.modified / int64(time.Millisecond)))
}

func (s *threadScrubber) thread(raw *transcript.Thread) (thread bulk.NewThread, runs []agentRun) {
	const longestTitle = 300
	agent := s.file.Agent
	thread.ThreadFacts = bulk.ThreadFacts{
		ID: ThreadID(agent, raw.ID), Agent: agent, Parent: ThreadID(agent, raw.Parent), Subagent: raw.Subagent, Started: raw.Started, Updated: raw.Updated,
	}
	thread.ThreadTexts = bulk.Scrubbed(bulk.ThreadTexts[string]{
		Session: raw.ID, Title: timeline.ValidText(raw.Title), Dir: raw.Dir, Project: s.projectOf(raw.Dir), Branch: raw.Branch, Model: raw.Model, Resume: raw.Resume,
	}, s.Scrubber)
	if title := thread.Title.String(); len(title) > longestTitle {
		thread.Title = s.Scrubber.Output(visible.Cut(title, longestTitle))
	}
	made := map[int64][]agentRun{} // by message
	for i := range raw.Commands {
		run := s.run(&raw.Commands[i], raw)
		runs, made[run.message] = append(runs, run), append(made[run.message], run)
	}
	thread.Messages = make([]bulk.NewMessage, len(raw.Messages))
	for i := range raw.Messages {
		thread.Messages[i] = s.message(&raw.Messages[i], made[raw.Messages[i].Key])
	}
	return thread, runs
}

func (s *threadScrubber) run(command *transcript.Command, thread *transcript.Thread) agentRun {
	text, author := timeline.ValidText(command.Text), s.file.Agent
	if command.ByUser {
		author = timeline.User
	}
	run := agentRun{message: command.Message, copied: command.Copied, Sighting: store.Sighting{
		Key: command.Key, Shape: timeline.ShapeOf(text), Outcome: command.Outcome, Agent: !command.ByUser,
		At:     s.when(command.Start.Or(thread.Updated)).Value * 1000,
		Hidden: s.Policy.Hides(text, command.Dir, s.when(command.Start)) || s.Policy.IgnoresDir(thread.Dir),
	}}
	if !command.Start.Known {
		run.NotAfter = s.when(command.Start)
	}
	if run.Command = s.Scrubber.Command(text); run.Hidden {
		run.inIgnoredDir = s.Policy.IgnoresDir(command.Dir)
		return run
	}
	run.Details = timeline.Details[scrub.Text]{
		Dir: s.name(command.Dir), Project: s.name(s.projectOf(command.Dir)), Branch: s.name(cmp.Or(command.Branch, thread.Branch)), Host: s.host,
		Session: s.name(thread.ID), Author: s.name(author), Intent: store.ProseRole.Scrub(s.Scrubber, timeline.ValidText(command.Intent)),
	}
	switch reason := capture.WithheldFrom(text); {
	case reason != "":
		run.output = new(s.prepareOutput(capture.Output{Withheld: reason}))
	case command.HasOutput:
		run.output = new(s.prepareResult(s.Printed(command.Output), text, command.Exit))
	default:
		return run
	}
	run.Output = run.output.kept()
	return run
}

// message takes the runs that the message made, whose rules hold for it too.
func (s *threadScrubber) message(raw *transcript.Message, runs []agentRun) bulk.NewMessage {
	message := bulk.NewMessage{Key: raw.Key, Role: string(raw.Role), Time: raw.Time, Failed: raw.Failed, Hidden: s.Policy.PausedAt(s.when(raw.Time))}
	if raw.Role != transcript.Tool {
		message.MessageText = bulk.PrepareMessage(scrub.Text{}, scrub.Text{}, s.clipped(raw.Text, mostSpokenBytes))
		return message
	}
	var arguments, result scrub.Text
	withheld := false
	for _, run := range runs {
		message.Hidden, withheld = message.Hidden || run.Hidden, withheld || run.output != nil && run.output.Withheld != ""
	}
	if len(runs) == 1 && runs[0].Key == raw.Run {
		arguments = runs[0].Command // its result is that run's output
	} else {
		// A call with no result yet, or one that was refused, may hold a command too.
		input := timeline.ValidText(raw.Arguments)
		message.Hidden = message.Hidden || input != "" && s.Policy.Ignores(input, "")
		fileLine, secret := privacy.TouchesSecret(input)
		arguments = s.clipped(s.Scrubber.Command(cmp.Or(fileLine, input)).String(), mostArgumentBytes)
		if raw.Text != "" && (secret || withheld || capture.WithheldFrom(input) != "") {
			result = scrub.Constant("[nacre: this result is not kept, since it may be a secret or nacre's own record]")
		} else if raw.Run == 0 {
			result = s.clipped(raw.Text, mostResultBytes)
		}
	}
	if len(arguments.String()) > 2*mostArgumentBytes {
		arguments = s.clipped(arguments.String(), mostArgumentBytes)
	}
	message.MessageText = bulk.PrepareMessage(s.name(cmp.Or(raw.Tool, "tool")), arguments, result)
	return message
}

func (s *threadScrubber) clipped(raw string, most int) scrub.Text {
	kept := s.printedWithin(raw, most)
	if kept.Tail.Text.String() == "" {
		return kept.Head.Text
	}
	return scrub.Join(kept.Head.Text, scrub.Constant("[nacre: the middle was not kept]\n"), kept.Tail.Text)
}
