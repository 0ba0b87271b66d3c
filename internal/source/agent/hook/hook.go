// Package hook records the commands that coding agents report as they run them.
//
// A command becomes a run once it has a result, so one that was refused never does.
// Nothing waits for this process, and it opens no database.
package hook

import (
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"nacre/internal/cmdline"
	"nacre/internal/config"
	"nacre/internal/project"
	"nacre/internal/scrub"
	"nacre/internal/source/agent/transcript"
	"nacre/internal/source/terminal"
	"nacre/internal/store/capture"
	"nacre/internal/store/journal"
	"nacre/internal/timeline"
)

// Record files the one event in input, which came through the hook that was installed for an agent.
func Record(dirs config.Dirs, agent string, input io.Reader) error {
	r, err := readReport(agent, input, time.Now().UnixMilli())
	if err != nil || r.stage == irrelevant {
		return err
	}
	rules, err := terminal.LoadRules(dirs)
	if err != nil {
		return journal.Conclude(dirs, journal.BadSettings, err)
	}
	if r.stage == asked {
		event := journal.Event[scrub.Text]{Run: r.name(), Outcome: timeline.Outcome{Start: timeline.Some(r.ended)}}
		if event.Hidden = rules.Policy.Hides(r.input.Command, r.dir, event.Start); !event.Hidden {
			place := placeOf(r.dir)
			event.Details = timeline.MapDetails(&place, rules.Scrubber.Name)
		}
		return journal.Expect(dirs, event)
	}
	err = r.record(dirs, rules)
	return journal.Conclude(dirs, journal.CauseOf(err), err)
}

// name is the same in both reports of a call.
func (r *report) name() timeline.ID {
	return timeline.DeriveID(r.agent + " " + r.session + " " + r.call)
}

func placeOf(dir string) (place timeline.Details[string]) {
	if place.Dir = dir; dir != "" {
		found := project.Find(dir)
		place.Project = found.Root
		place.Branch, place.Commit = found.Head()
	}
	return place
}

// soon gives another process a moment to do its part.
func soon(done func() bool) {
	for deadline := time.Now().Add(300 * time.Millisecond); !done() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
}

// beginning gives where and when the command began. The agent's own timing is
// preferred, since the user may have taken a while to approve it.
func (r *report) beginning(dirs config.Dirs) (before journal.Event[string]) {
	found := false
	if r.announced {
		soon(func() bool {
			before, found = journal.TakeExpected(dirs, r.name())
			return found
		})
	}
	mayHaveMoved := r.dirIsLatest && (found || changesDir(r.input.Command))
	if !mayHaveMoved && before.Details.Dir != r.dir {
		before.Details = placeOf(r.dir)
	}
	if r.Duration.Known {
		before.Start = timeline.Some(r.ended - r.Duration.Value)
	}
	before.Start = r.Start.Or(before.Start)
	return before
}

func changesDir(command string) bool {
	return slices.ContainsFunc(cmdline.Parse(command), func(c *cmdline.Command) bool {
		return slices.Contains([]string{"cd", "pushd", "popd"}, c.Program())
	})
}

func (r *report) record(dirs config.Dirs, rules *terminal.Rules) error {
	command, before := timeline.ValidText(r.input.Command), r.beginning(dirs)
	event := journal.Event[scrub.Text]{
		Run: timeline.CallRun(transcript.RunKey(r.agent, r.call, r.ended)), Agent: true, Shape: timeline.ShapeOf(command),
		Outcome: timeline.Outcome{Start: before.Start, Exit: r.Exit}, Ended: timeline.Some(r.ended),
	}
	if r.Exit.Known && event.Start.Known { // without a status it may still be running
		event.Duration = timeline.Some(max(0, r.ended-event.Start.Value))
	}
	event.Hidden = before.Hidden || rules.Policy.Hides(command, before.Details.Dir, event.Start.Or(event.Ended)) || rules.Policy.IgnoresDir(r.dir)
	if event.Hidden {
		return journal.Add(dirs, event)
	}
	details := before.Details
	details.Session, details.Author = r.session, r.agent
	details.Host, _ = os.Hostname() // empty is unknown
	event.Command, event.Details = rules.Scrubber.Command(command), timeline.MapDetails(&details, rules.Scrubber.Name)
	event.Details.Intent = rules.Scrubber.Output(timeline.ValidText(r.input.Description))
	var err error
	// With threads on, the transcript gives the output, and more of it.
	if rules.Output.Enabled && !rules.Threads.Enabled && (r.Exit.Known || r.output != "") {
		err = keepOutput(dirs, event.Run, rules, capture.WithheldFrom(command), r.output)
	}
	return errors.Join(err, journal.Add(dirs, event))
}

func keepOutput(dirs config.Dirs, run timeline.ID, rules *terminal.Rules, withheld capture.Reason, output string) error {
	w, err := capture.Create(dirs, run, rules.Output.RunBytes(), withheld)
	if err != nil {
		return err
	}
	if withheld == "" && output != "" {
		if output[len(output)-1] != '\n' {
			output += "\n"
		}
		err = w.Append(capture.Lines[scrub.Text]{First: 1, Text: rules.Scrubber.Output(timeline.ValidText(output))})
	}
	return errors.Join(err, w.Update(capture.Progress[scrub.Text]{Finished: true, Withheld: withheld}), w.Close())
}
