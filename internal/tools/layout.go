package tools

import (
	"fmt"
	"strconv"
	"strings"

	"nacre/internal/recall"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

// Layout is what differs between an answer for a model and the same answer for a person.
type Layout struct {
	Facts  func(timeline.Run) string // a run's one line
	Title  func(string) string
	Margin string // starts every line of recorded text
}

func forModels() Layout {
	return Layout{Facts: heading, Title: func(title string) string { return title }, Margin: margin}
}

// report is an answer being written. It shows up to so many items of a list, and so many bytes of a text.
type report struct {
	strings.Builder
	Layout
	items, room int
}

// fit writes an answer with less and less detail, until it is within a budget.
func (l Layout) fit(budget int, write func(*report)) (text string) {
	for _, detail := range [][2]int{{10, 400}, {10, 200}, {5, 160}, {4, 120}, {3, 90}, {2, 70}, {1, 60}} {
		r := &report{Layout: l, items: detail[0], room: detail[1]}
		if write(r); r.Len() <= budget {
			return r.String()
		}
		text = r.String()
	}
	const cut = "(cut: there is no room for the rest)\n"
	return text[:strings.LastIndexByte(text[:budget-len(cut)], '\n')+1] + cut
}

func (r *report) line(format string, args ...any) { fmt.Fprintf(r, format+"\n", args...) }

func (r *report) title(format string, args ...any) {
	r.line("%s", r.Title(fmt.Sprintf(format, args...)))
}

func (r *report) quote(text string) {
	for line := range strings.Lines(elided(strings.TrimSpace(text), r.room)) {
		r.WriteString(r.Margin + line[len(margin):])
	}
}

func (r *report) run(label string, run timeline.Run) {
	r.line("%s", strings.TrimSpace(label+" "+r.Facts(run)))
	r.quote(run.Command)
}

func (r *report) errorLines(label string, lines []string) {
	if len(lines) > 0 {
		r.line("%s", label)
	}
	for _, line := range lines[:min(len(lines), 1+r.items/2)] {
		r.quote(line)
	}
}

// each writes the first items of a list, and says how to get the rest.
func each[T any](r *report, items []T, more bool, rest string, write func(T)) {
	for _, item := range items[:min(r.items, len(items))] {
		write(item)
	}
	if more || len(items) > r.items {
		r.line("(there are more%s)", rest)
	}
}

// steps writes runs that took place in dir, as a rule, and drops those in the middle if it must.
func (r *report) steps(runs []timeline.Run, dir string, partial bool) {
	gap := min(r.items, len(runs)) * 2 / 5
	for i, run := range runs {
		if i == gap && (partial || len(runs) > r.items) {
			r.line("(more commands, not shown)")
		}
		if i >= gap && i < gap+len(runs)-r.items {
			continue
		}
		if run.Dir == dir {
			run.Dir = ""
		}
		run.Thread, run.Duration = 0, timeline.Optional{}
		r.run("", run)
	}
}

// interval writes what was done between two runs in dir.
func (r *report) interval(between recall.Interval, dir string) {
	if len(between.Steps) > 0 {
		r.line("Commands in between:")
		r.steps(between.Steps, dir, between.Partial)
	} else if between.Partial {
		r.line("Too many commands lie in between to list; those nearest to either run changed nothing here.")
	}
	r.commits("Commits in between:", between.Commits)
	r.commits("Checked out in between:", between.Checkouts)
	each(r, between.Edits, false, " edits", func(edit recall.Remark) {
		r.line("Edited by %s, %s:", edit.Agent, remarkPlace(edit))
		r.quote(edit.Text)
		for _, line := range edit.Change[:min(len(edit.Change), 2*r.items)] {
			r.quote(line)
		}
	})
}

func (r *report) commits(label string, commits []recall.Commit) {
	if len(commits) > 0 {
		r.line("%s", label)
	}
	each(r, commits, false, "", func(commit recall.Commit) { r.quote(shortHash(commit.Hash) + " " + commit.What) })
}

func remarkPlace(remark recall.Remark) string {
	return fmt.Sprintf("[thread:%s] message=%d", remark.Thread, remark.Message)
}

func shortHash(hash string) string { return visible.Cut(hash, 8) }

// fileList counts files, and names the first few.
func (r *report) fileList(paths []string) string {
	list, room := visible.Count(len(paths), "file"), r.room
	for i, path := range paths {
		if i == min(recall.ShownPaths, 1+r.items/2) || i > 0 && len(path) > room {
			return list + ", …"
		} else if len(path) > room {
			path = visible.Cut(path, room) + "…"
		}
		list, room = list+", "+strconv.Quote(visible.Line(path)), room-len(path)
	}
	return list
}

func (r *report) modified(found recall.Modified) {
	if len(found.Files) > 0 {
		r.line("Last modified in between: %s.", r.fileList(found.Files))
	}
}
