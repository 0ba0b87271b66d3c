package pane

import (
	"fmt"
	"hash/fnv"
	"strings"

	"nacre/internal/source/terminal"
	"nacre/internal/store/capture"
	"nacre/internal/timeline"
)

// tmuxHistory is how far back a pane is read from tmux.
const tmuxHistory = 2000

// Section is the end of what one command printed in a pane.
type Section struct {
	Run      timeline.ID // zero in a pane that is read from tmux
	Command  string
	Exit     timeline.Optional
	Withheld capture.Reason
	First    int // the number of Lines[0] in the run's output
	Lines    []string
	// Skipped counts the lines before First that are new to the reader, and no longer here.
	Skipped int

	number int64
}

// Text is a pane's scrubbed recent text.
type Text struct {
	Sections []Section
	// Cursor stands for the end of Sections.
	Cursor Cursor
}

// A Cursor is a place in a pane: after a line of a section. That line may yet grow or
// be drawn again, and tmux renumbers its lines, so it also holds digests of the scrubbed text.
type Cursor struct {
	section      int64
	line         int
	before, last uint16
}

func (c Cursor) String() string {
	return fmt.Sprintf("%d.%d.%x.%x", c.section, c.line, c.before, c.last)
}

// ParseCursor reads what [Cursor.String] wrote.
func ParseCursor(text string) (c Cursor, ok bool) {
	_, err := fmt.Sscanf(text, "%d.%d.%x.%x", &c.section, &c.line, &c.before, &c.last)
	return c, err == nil && c.String() == text && c.line >= 0
}

func digest(lines []string) uint16 {
	hash := fnv.New32a()
	fmt.Fprintf(hash, "%q", lines)
	return uint16(hash.Sum32() >> 8)
}

// cursorAfter gives the place after the section's first n lines.
func (s Section) cursorAfter(n int) Cursor {
	last := max(n-1, 0)
	return Cursor{s.number, s.First + n - 1, digest(s.Lines[max(last-4, 0):last]), digest(s.Lines[last:n])}
}

func split(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// Read gives a pane's recent text, or what of it follows a cursor.
func (f *Finder) Read(p Pane, after *Cursor) (text Text, err error) {
	if p.direct {
		text.Sections, err = f.fromTmux(p)
	} else {
		for _, entry := range capture.Entries(f.dirs, p.ID) {
			text.Sections = append(text.Sections, f.section(entry))
		}
	}
	if after != nil {
		text.Cursor = *after
	}
	if last := len(text.Sections) - 1; last >= 0 {
		text.Cursor = text.Sections[last].cursorAfter(len(text.Sections[last].Lines))
	}
	if after != nil {
		text.Sections = newer(text.Sections, *after, p.direct)
	}
	return text, err
}

func (f *Finder) section(entry capture.Entry[string]) Section {
	return Section{
		Run: entry.Run, Command: f.rules.Scrubber.Command(entry.Command).String(), Exit: entry.Exit, Withheld: entry.Withheld,
		First: max(entry.Lines.First, 1), Skipped: max(entry.Lines.First-1, 0), number: entry.Number,
		Lines: split(f.rules.Scrubber.Output(entry.Lines.Text).String()),
	}
}

// Picture gives the screen of the pane's full-screen program. Only now is it made into text.
func (f *Finder) Picture(p Pane) []string {
	if !p.FullScreen || p.direct {
		return nil
	}
	text, _ := terminal.Picture(f.dirs, p.ID)
	return split(f.rules.Scrubber.Output(text).String())
}

// fromTmux reads a pane that has no recorder. Nothing of it reaches a file.
func (f *Finder) fromTmux(p Pane) ([]Section, error) {
	raw, err := p.server.Text(p.Tmux, tmuxHistory)
	if err != nil {
		return nil, fmt.Errorf("tmux no longer shows pane %s: %w", p.ID, err)
	}
	if notice := strings.LastIndex(raw, "Pane is dead ("); p.Status == Exited && notice >= 0 {
		raw = raw[:notice] // tmux's own words, at the bottom of the screen
	}
	lines := split(strings.TrimRight(raw, " \n"))
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	if last := len(lines) - 1; last >= 0 && !p.FullScreen && p.Status != Exited {
		if p.server.InLine(p.Tmux) {
			if lines[last] = terminal.Unfinished(lines[last]); lines[last] == "" {
				lines = lines[:last]
			}
		}
	}
	return []Section{{First: 1, Lines: split(f.rules.Scrubber.Output(strings.Join(lines, "\n")).String())}}, nil
}

// newer drops what precedes a cursor.
func newer(sections []Section, after Cursor, renumbered bool) (rest []Section) {
	for _, s := range sections {
		if s.number == after.section {
			seen := min(after.line-s.First+1, len(s.Lines))
			for renumbered && seen > 0 && s.cursorAfter(seen).before != after.before {
				seen--
			}
			if seen > 0 && (renumbered || s.First+seen-1 == after.line) && s.cursorAfter(seen).last != after.last {
				seen--
			}
			s.Skipped, seen = max(-seen, 0), max(seen, 0)
			if s.First, s.Lines = s.First+seen, s.Lines[seen:]; len(s.Lines) == 0 {
				continue
			}
		}
		if s.number >= after.section {
			rest = append(rest, s)
		}
	}
	return rest
}
