// Package terminal records what commands print, and keeps each pane's state in files.
//
// Bytes come from a pseudo-terminal that wraps the shell or from tmux (both
// through [Main]), or from one command ([Run]), and all go the same way:
//
//	copy loop -> splitter -> queue -> recorder -> screen -> scrub -> capture
//
// The loop that copies bytes to the user's screen only finds the hook's marks and
// fills a bounded queue. Whatever stalls or fails after that costs text, never the terminal.
package terminal

import (
	"crypto/rand"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/source/terminal/process"
	"nacre/internal/store/capture"
	"nacre/internal/timeline"
)

const (
	// New output is published after firstDelay, and then every interval.
	firstDelay = 25 * time.Millisecond
	interval   = 100 * time.Millisecond
	// nap lets the shell draw its prompt first. A flood is given longer, up to longestNap.
	nap        = 5 * time.Millisecond
	longestNap = 600 * time.Millisecond
	// After rest without output, memory goes back to the system.
	rest = time.Second
)

// A recorder is one pane's. Only its own goroutine uses what follows the queue.
type recorder struct {
	dirs    config.Dirs
	id      string
	token   string
	queue   *queue
	done    chan struct{}
	courier *courier // a wrapper's only
	// look gives the terminal's size and modes.
	look func() (size, modes)

	writer      *capture.PaneWriter
	pane, filed capture.Pane[scrub.Text]
	rules       *Rules // nil while the settings do not load
	size        size
	typist      typist
	run         *run
	requests    *fsnotify.Watcher // while a full-screen program is showing
	entries     int64
	flooded     sync.Once
	// private is set while a command runs whose output is not kept, and
	// stoppedPrivate once such a one has been suspended.
	private, stoppedPrivate bool
	unfolded                int // bytes captured since a maintainer was last called
}

// PaneID names a pane after the process that stands for it, in its role.
func PaneID(role string, p process.Process) string {
	return timeline.DeriveID(fmt.Sprint(role, p.Pid, " ", p.Born)).String()[:6]
}

func newToken() string { return strings.ToLower(rand.Text()[:12]) }

// newRecorder files a pane for the terminal tty, if it has one.
func newRecorder(dirs config.Dirs, token, tty string) (*recorder, error) {
	r := &recorder{dirs: dirs, id: timeline.NewID().String()[:6], token: token, queue: newQueue(), done: make(chan struct{})}
	r.look = func() (size, modes) { return size{200, 50}, modes{lines: true} }
	r.pane.Token, r.pane.TTY = token, tty
	var err error
	if r.rules, err = LoadRules(dirs); err != nil {
		return nil, err
	}
	if r.writer, err = capture.OpenPane(dirs, r.id); err != nil {
		return nil, err
	}
	return r, r.writer.Set(r.pane)
}

// begin starts recording for the process pid, which was started in dir.
func (r *recorder) begin(pid int, startup, dir string) {
	started, _ := process.Find(pid)
	r.pane.Pid, r.pane.Born, r.pane.Dir = pid, started.Born, r.rules.Dir(dir)
	r.pane.Startup = r.rules.Scrubber.Command(startup)
	debug.SetGCPercent(50)
	go r.work()
}

// end files the exit status, and waits a while for the rest to be stored.
func (r *recorder) end(status timeline.Optional) {
	r.queue.put(event{closing: &status})
	r.queue.close()
	waits := []chan struct{}{r.done}
	if r.courier != nil {
		r.courier.take(nil)
		waits = append(waits, r.courier.done)
	}
	for _, done := range waits {
		select {
		case <-done:
		case <-time.After(5 * time.Second):
		}
	}
}

func (r *recorder) output(data []byte) { r.queue.put(event{output: data}) }

func (r *recorder) mark(m mark) {
	if m.kind() != "record" {
		r.queue.put(event{mark: m})
	} else if r.courier != nil {
		r.courier.take(m)
	}
}

func (r *recorder) work() {
	defer close(r.done)
	defer r.queue.close()
	defer func() {
		// A fault here must not take the terminal with it.
		if recover() != nil && r.run != nil && r.run.writer != nil {
			_ = r.run.writer.Close()
		}
	}()
	r.save()
	var due, published, stoodBack time.Time
	timer := time.NewTimer(rest)
	for {
		e, ok, open := r.queue.take()
		if len(e.output) > blockSize/2 && time.Since(stoodBack) > 2*interval {
			r.standBack()
			r.flooded.Do(shrink) // one that has never rested still holds what start-up touched
			stoodBack = time.Now()
		}
		if ok {
			if r.handle(e); due.IsZero() && (r.run != nil || r.pane != r.filed) {
				due = time.Now().Add(max(firstDelay, interval-time.Since(published)))
			}
		}
		if !due.IsZero() && time.Now().After(due) {
			due, published = time.Time{}, time.Now()
			if again := r.publish(); again {
				due = time.Now().Add(interval)
			}
		}
		if ok {
			continue
		} else if !open {
			r.close(timeline.Optional{})
			return
		}
		if timer.Reset(rest); !due.IsZero() {
			timer.Reset(time.Until(due))
		}
		select {
		case <-r.queue.ready:
			r.standBack()
		case <-timer.C:
			if due.IsZero() {
				shrink()
				<-r.queue.ready
				r.standBack()
			}
		}
	}
}

// standBack leaves the processor to the shell, or to a flood on its way to the screen.
// That may overflow the queue, but only with a middle that would not be kept anyway.
func (r *recorder) standBack() {
	mayOverflow := r.rules != nil && r.rules.Output.RunBytes() <= mostQueued/3
	for began, before := time.Now(), r.queue.received(); ; {
		time.Sleep(nap)
		now := r.queue.received()
		if !mayOverflow || now-before < blockSize/4 || time.Since(began) > longestNap {
			return
		}
		before = now
	}
}

func (r *recorder) handle(e event) {
	switch {
	case e.mark != nil:
		r.obey(e.mark, e.at)
	case e.keys != nil:
		r.typist.press(e.keys, e.at)
	case e.closing != nil:
		r.close(*e.closing)
	case e.picture:
		_ = r.writer.PutPicture(r.picture()) // the reader gives up in time
	case e.output != nil:
		before, after, entered := r.typist.see(e.output, e.at)
		if r.run != nil && len(before)+len(after) > 0 {
			r.pane.Printed = e.at
		}
		r.show(before)
		r.enter(entered)
		r.show(after)
	case e.lost.bytes > 0 && r.text() != nil:
		r.text().lose(e.lost)
	case e.unprint > 0 && r.text() != nil:
		r.text().screen.Unprint(e.unprint - 1)
		r.enter(true)
	}
}

func (r *recorder) show(output []byte) {
	if t := r.text(); t != nil && len(output) > 0 {
		if now, _ := r.look(); now != r.size {
			r.size = now
			t.screen.Resize(now.columns, now.rows)
		}
		t.screen.Write(output)
	}
}

// enter stands in for the echo of the Enter key, which ends a question's line but adds no empty one.
func (r *recorder) enter(pressed bool) {
	if t := r.text(); t != nil && pressed && !t.screen.AtLineStart() {
		t.screen.Write([]byte("\r\n"))
	}
}

func (r *recorder) close(status timeline.Optional) {
	if r.pane.Closed {
		return
	}
	if t := r.text(); t != nil && r.typist.editing && !r.pane.OneRun {
		t.screen.Unprint(1 << 30)
	}
	r.finish(status)
	r.pane.Closed, r.pane.Busy, r.pane.Exit = true, false, status
	r.save()
	_ = r.writer.Close() // so does exiting
}

// save files the pane. If that fails there is nobody to tell, and the next change tries again.
func (r *recorder) save() {
	if r.pane != r.filed {
		_ = r.writer.Set(r.pane)
		r.filed = r.pane
	}
}
