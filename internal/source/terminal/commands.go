package terminal

import (
	"cmp"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"nacre/internal/background"
	"nacre/internal/privacy"
	"nacre/internal/scrub"
	"nacre/internal/source/terminal/process"
	"nacre/internal/store/capture"
	"nacre/internal/timeline"
)

// A run is the command that is running, unless that is hidden.
type run struct {
	entry  capture.Entry[scrub.Text]
	shell  int // the pid of the shell that started it
	writer *capture.Writer
	text   *transcript // nil unless its output is being kept
	ended  bool        // its output is over
	// unfinished is set if the last publication found the cursor in a line.
	unfinished bool
}

// text gives the transcript that output belongs in, if any.
func (r *recorder) text() *transcript {
	if r.run == nil {
		return nil
	}
	return r.run.text
}

func (r *recorder) obey(m mark, at time.Time) {
	if t := r.text(); t != nil && len(r.typist.strokes) > 0 {
		if lines, cursor := t.screen.Rest(); cursor < len(lines) {
			if n := r.typist.typedAhead(lines[cursor], at); n > 0 {
				t.screen.Unprint(n)
			}
		}
	}
	r.typist = typist{guessing: r.typist.guessing, printed: at}
	switch m.kind() {
	case "start":
		r.finish(timeline.Optional{})
		adopt(m[min(7, len(m)):])
		r.start(m.run(), int(m.number(3).Value), m.field(4), m.field(5), m.field(6), at)
	case "stop":
		r.endText()
	case "prompt":
		status := m.number(3)
		if m.field(3) == "stopped" || IsStop(status.Value) {
			status, r.stoppedPrivate = timeline.Optional{}, r.stoppedPrivate || r.private
		}
		if r.run != nil && r.run.entry.Run != m.run() {
			status = timeline.Optional{} // this is the prompt of a shell that it started
		}
		r.finish(status)
		r.pane.Busy, r.private = false, false
		r.moveTo(m.field(4))
		r.save()
	default:
		r.finish(timeline.Optional{})
		r.pane.Busy, r.pane.Run, r.private = true, 0, true
	}
}

// moveTo follows the shell, since a terminal opens its next tab where this process is.
func (r *recorder) moveTo(dir string) {
	_ = os.Chdir(dir) // it may have been deleted
	if r.rules != nil {
		r.pane.Dir = r.rules.Dir(dir)
	}
}

func (r *recorder) start(id timeline.ID, shell int, dir, command, expanded string, at time.Time) {
	r.pane.Busy, r.pane.Run, r.private = true, 0, true
	var err error
	if r.rules, err = LoadRules(r.dirs); err != nil {
		r.rules = nil
		return
	}
	if command == "" || r.rules.Hides(command, dir, at) {
		return
	}
	r.entries++
	r.pane.Run = id
	r.run = &run{shell: shell, entry: capture.Entry[scrub.Text]{
		Run: id, Number: r.entries, Command: r.rules.Scrubber.Command(command), Started: at,
		Withheld: cmp.Or(Withholds(command), Withholds(expanded)),
	}}
	if r.stoppedPrivate && resumesJob(command) {
		r.run.entry.Withheld = capture.ResumesPrivate
	}
	if !r.rules.Output.Enabled {
		return
	}
	limit := r.rules.Output.RunBytes()
	debug.SetMemoryLimit(int64(mostQueued + 3*limit + 4<<20))
	if r.run.writer, err = capture.Create(r.dirs, id, limit, r.run.entry.Withheld); err == nil && r.run.entry.Withheld == "" {
		r.size, _ = r.look()
		r.run.text, r.private = newTranscript(r.run.writer, r.rules.Scrubber, limit, r.size), false
	}
}

// publish makes the pane's state readable, and tells whether more is due even without new output.
func (r *recorder) publish() (again bool) {
	defer r.save()
	if r.run == nil {
		return false
	}
	_, m := r.look()
	if r.text() != nil && !m.lines && r.inUnhookedShell() {
		r.run.text, r.run.entry.Withheld, r.private = nil, capture.OpensShell, true
	}
	if t := r.text(); t != nil {
		wasUnfinished, settled := r.run.unfinished, time.Since(r.pane.Printed) >= interval/2
		r.run.unfinished = false
		r.run.entry.Lines, again = t.publish(func(line string) string {
			if r.run.unfinished = true; r.typist.mayBeTyping(line, m) || !settled && !wasUnfinished {
				return ""
			}
			return withoutHalfSecret(line)
		})
		again = again || r.run.unfinished && !settled
		r.setFullScreen(t.screen.FullScreen())
	}
	_ = r.writer.Put(r.run.entry, r.run.writer) // the next publication tries again
	return again
}

// inUnhookedShell finds a shell that a script or a function has opened. A fork of our own shell is not one.
func (r *recorder) inUnhookedShell() bool {
	shell, _ := process.Find(r.run.shell)
	args := process.StartOf(shell.Foreground).Args
	return !slices.Equal(args, process.StartOf(shell.Pid).Args) && privacy.OpensShell(Words(args))
}

// endText stores the rest of the run's output.
func (r *recorder) endText() {
	if r.run == nil || r.run.writer == nil || r.run.ended {
		return
	}
	if t := r.run.text; t != nil {
		r.run.entry.Lines = t.finish()
		r.unfolded += t.written
	} else {
		_ = r.run.writer.Update(capture.Progress[scrub.Text]{Finished: true, Withheld: r.run.entry.Withheld}) // or it was purged
	}
	r.run.text, r.run.ended = nil, true
	r.setFullScreen(false)
}

func (r *recorder) finish(status timeline.Optional) {
	if r.run == nil {
		return
	}
	r.endText()
	r.run.entry.Exit = status
	_ = r.writer.Put(r.run.entry, r.run.writer) // there is nobody to tell
	if r.run.writer != nil {
		_ = r.run.writer.Close()
	}
	r.run = nil
	r.writer.Trim()
	r.callMaintainer()
}

// callMaintainer keeps captures from piling up for a user who never searches.
func (r *recorder) callMaintainer() {
	const checkEvery, mostRuns, mostBytes = 32, 200, 64 << 20
	due := r.unfolded > mostBytes
	if !due && rand.IntN(checkEvery) == 0 {
		waiting, _ := capture.List(r.dirs)
		due = len(waiting) >= mostRuns
	}
	if due {
		r.unfolded = 0
		_ = background.Maintain(r.dirs) // a later run tries again
	}
}
