package pane

import (
	"context"
	"slices"
	"strings"
	"time"

	"nacre/internal/source/terminal"
	"nacre/internal/store/capture"
	"nacre/internal/timeline"
)

const (
	poll = 40 * time.Millisecond
	// grace is how long a pane at its prompt is given to start the command that was just typed.
	grace = 500 * time.Millisecond
)

// Outcome is how a wait ended.
type Outcome struct {
	Found bool
	Line  string // the one that holds the text
	// Ended is set if no command is running any more. With neither, time ran out.
	Ended bool
}

// Wait blocks until the pane's latest command has printed wanted, after the cursor
// if there is one, or has ended, or ctx is done.
func (f *Finder) Wait(ctx context.Context, p Pane, wanted string, after *Cursor) Outcome {
	w := &waiter{Finder: f, wanted: wanted, after: after}
	look, every := w.lookInFiles, poll
	if p.direct {
		look, every = w.lookInTmux, 4*poll
	}
	for began, wasBusy := time.Now(), false; ; {
		busy, line, found := look(p)
		if wasBusy = wasBusy || busy; found || w.moved || !busy && (wasBusy || p.Status == Exited || time.Since(began) > grace) {
			return Outcome{found, line, !busy || w.moved}
		}
		select {
		case <-ctx.Done():
			return Outcome{Ended: !busy}
		case <-time.After(every):
		}
	}
}

type waiter struct {
	*Finder
	wanted   string
	after    *Cursor
	watched  timeline.ID // the command that was seen running
	moved    bool        // another has followed it
	searched int         // its lines before this one do not hold the text
}

func (w *waiter) find(sections []Section) (line string, found bool) {
	for _, s := range sections {
		text := strings.Join(s.Lines, "\n")
		if at := strings.Index(text, w.wanted); at >= 0 {
			return s.Lines[strings.Count(text[:at], "\n")], true
		}
	}
	return "", false
}

func (w *waiter) lookInFiles(p Pane) (busy bool, line string, found bool) {
	filed, _ := capture.ReadPane(w.dirs, p.ID)
	run := filed.Run
	if busy = filed.Busy && terminal.Alive(filed); w.watched != 0 {
		run, w.moved = w.watched, run != w.watched
	} else if busy {
		w.watched, w.searched = run, 0
	}
	entry, ok := capture.ReadEntry(w.dirs, p.ID, run)
	if !ok {
		return busy, "", false
	}
	sections := []Section{w.section(entry)}
	// The pane holds only the last lines, and the capture the rest.
	if entry.Lines.First > max(w.searched, 1) {
		if output, err := capture.Show(w.dirs, run, w.rules.Scrubber); err == nil {
			for _, part := range []capture.Lines[string]{{First: output.Tail.First, Text: output.Tail.Text.String()}, {First: 1, Text: output.Head.Text.String()}} {
				sections = slices.Insert(sections, 0, Section{First: part.First, Lines: split(part.Text), number: entry.Number})
			}
		}
	}
	w.searched = entry.Lines.First + strings.Count(entry.Lines.Text, "\n")
	if w.after != nil {
		sections = newer(sections, *w.after, false)
	}
	line, found = w.find(sections)
	return busy, line, found
}

func (w *waiter) lookInTmux(p Pane) (busy bool, line string, found bool) {
	panes, _ := p.server.Panes() // a server that has gone runs nothing
	for _, each := range panes {
		busy = busy || each.ID == p.Tmux && !each.Dead
	}
	text, _ := w.Read(p, w.after)
	line, found = w.find(text.Sections)
	return busy, line, found
}
