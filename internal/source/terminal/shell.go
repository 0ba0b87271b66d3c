package terminal

import (
	"errors"
	"time"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/source/terminal/process"
	"nacre/internal/store/capture"
	"nacre/internal/timeline"
)

// Alive reports whether a pane's terminal is still there.
func Alive(pane capture.FiledPane) bool {
	if pane.Token != "" {
		return pane.Held
	}
	shell, ok := process.Find(pane.Pid)
	return ok && shell.Born == pane.Born
}

// A Report is a hook's news of a shell that has no recorder.
type Report struct {
	Pid     int
	Session string
	Number  int64 // of the run
	Dir     string
	Busy    bool
	// Run is zero unless a command that is not hidden is starting.
	Run     timeline.ID
	Command scrub.Text
}

// NoteShell keeps such a shell's pane, which has a status but no text. Reports may come in any order.
func NoteShell(dirs config.Dirs, rules *Rules, report Report) error {
	shell, ok := process.Find(report.Pid)
	if !ok {
		return nil
	}
	id := PaneID("shell", shell)
	writer, err := capture.OpenPane(dirs, id)
	if err != nil {
		return err
	}
	defer writer.Close()
	pane := capture.Pane[scrub.Text]{
		Pid: shell.Pid, Born: shell.Born, Session: report.Session, Order: 2*report.Number + 1,
		Dir: rules.Dir(report.Dir), Busy: report.Busy, Run: report.Run,
	}
	if report.Busy {
		pane.Order--
	}
	filed, known := capture.ReadPane(dirs, id)
	if !known {
		_, err = capture.Panes(dirs, Alive) // clears away those that have ended
	} else if filed.Session == pane.Session && filed.Order > pane.Order {
		return nil
	}
	if report.Run != 0 {
		err = errors.Join(err, writer.Put(capture.Entry[scrub.Text]{Run: report.Run, Command: report.Command, Started: time.Now()}, nil))
	}
	if err = errors.Join(err, writer.Set(pane)); filed.Run != report.Run {
		writer.Drop(filed.Run)
	}
	return err
}
