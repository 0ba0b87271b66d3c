package shell

import (
	"errors"
	"os"
	"time"

	"nacre/internal/background"
	"nacre/internal/config"
	"nacre/internal/project"
	"nacre/internal/scrub"
	"nacre/internal/source/terminal"
	"nacre/internal/store/journal"
	"nacre/internal/timeline"
)

// Record files the start or end of a run that a hook reports. Nobody sees its
// error, so a lost run is also noted for [journal.Failure].
func Record(args []string, stdin *os.File) error {
	background.LeaveTerminal()
	m, err := readMessage(args, stdin, sentAt(stdin))
	if err != nil {
		return err
	}
	dirs, err := config.FindDirs(m.root)
	if err != nil {
		return err
	}
	if err := dirs.ActAsOwner(); err != nil {
		return err
	}
	return errors.Join(record(dirs, m), notePane(dirs, m))
}

func record(dirs config.Dirs, m message) error {
	if m.open {
		return nil
	} else if m.end {
		return recordEnd(dirs, m)
	}
	cause, err := recordStart(dirs, m)
	return journal.Conclude(dirs, cause, err)
}

// sentAt stands in for the clock that fish and older versions of bash lack. The
// time on the hook's pipe keeps runs in order, however late this process starts.
func sentAt(stdin *os.File) time.Time {
	const tick = 5 * time.Millisecond // file times trail the clock by up to this
	now := time.Now()
	if info, err := stdin.Stat(); err == nil && info.Mode()&os.ModeNamedPipe != 0 && now.Sub(info.ModTime()).Abs() < time.Hour {
		return info.ModTime().Add(tick)
	}
	return now
}

func recordStart(dirs config.Dirs, m message) (journal.Cause, error) {
	details := timeline.Details[string]{Dir: m.dir, Shell: m.shell, Session: m.session, Author: timeline.User}
	if m.dir != "" { // first, as the command may be about to change the branch
		found := project.Find(m.dir)
		details.Project = found.Root
		details.Branch, details.Commit = found.Head()
	}
	details.Host, _ = os.Hostname() // empty is unknown

	rules, err := terminal.LoadRules(dirs)
	if rules == nil {
		return journal.BadSettings, err
	} else if err != nil {
		return journal.BadPauses, err
	}
	scrubber := rules.Scrubber

	event := journal.Event[scrub.Text]{
		Run: m.run, Outcome: timeline.Outcome{Start: m.time},
		Shape: timeline.ShapeOf(m.command), HistoryFile: scrubber.Name(m.historyFile),
		Hidden: m.isHidden(rules),
	}
	if event.Hidden {
		details = timeline.Details[string]{Shell: m.shell}
	} else {
		event.Command = scrubber.Command(m.command)
	}
	event.Details = timeline.MapDetails(&details, scrubber.Name)
	err = journal.Add(dirs, event)
	return journal.CauseOf(err), err
}

func recordEnd(dirs config.Dirs, m message) error {
	event := journal.Event[scrub.Text]{Run: m.run, End: true}
	// A stopped command has not ended, and the shell will not say when it does.
	if m.status.Known && !terminal.IsStop(m.status.Value) {
		event.Exit, event.Duration = m.status, m.duration
		if !m.duration.Known {
			event.Ended = m.time
		}
	}
	return journal.Add(dirs, event)
}

func (m message) isHidden(rules *terminal.Rules) bool {
	return m.hide || m.command == "" || rules.Hides(m.command, m.dir, time.UnixMilli(m.time.Value))
}
