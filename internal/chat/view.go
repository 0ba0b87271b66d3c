package chat

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"nacre/internal/assistant"
	"nacre/internal/tui"
)

// margin is the columns left of all text. Only we write there, so nothing that a model says can pass for our words.
const margin = 2

const accent = tui.Bold | tui.Magenta

func warningSign() tui.Line { return tui.Styled("! ", tui.Bold|tui.Red) }

// textWidth leaves the last column free, for the cursor.
func (c *chat) textWidth() int { return max(c.terminal.Width-margin-1, 1) }

// behind puts a sign in the first row's margin.
func behind(sign tui.Line, rows []tui.Line) []tui.Line {
	for i, row := range rows {
		rows[i], sign = slices.Concat(sign.Padded(margin), row), nil
	}
	return rows
}

func (c *chat) print(sign tui.Line, text string, style tui.Style) {
	var rows []tui.Line
	for line := range strings.SplitSeq(text, "\n") {
		rows = append(rows, tui.Styled(strings.ReplaceAll(line, "\t", "    "), style).Fold(c.textWidth())...)
	}
	c.settled = append(c.settled, behind(sign, rows)...)
}

// printCommand shows every character, tells a new line from a row that ran over, and says how many rows it took.
func (c *chat) printCommand(sign tui.Line, command string, style tui.Style) (height int) {
	for line := range strings.SplitSeq(command, "\n") {
		for _, row := range tui.Wrap(tui.Uniform(line, style), c.textWidth(), math.MaxInt) {
			c.settled, height = append(c.settled, slices.Concat(sign.Padded(margin), row)), height+1
			sign = tui.Styled("↪", tui.Faint)
		}
		sign = nil
	}
	return height
}

const tooTall = "this is too long for the screen; scroll up to read its start"

// fitsScreen leaves room for a warning, the input and the hints.
func (c *chat) fitsScreen(height int) bool { return height <= max(c.terminal.Height-4, 1) }

func (c *chat) propose(answer assistant.Answer) {
	p := answer.Proposal
	if p.Description != "" && strings.TrimSpace(answer.Text) == "" {
		c.print(nil, p.Description, tui.Plain)
	}
	if !c.fitsScreen(c.printCommand(tui.Styled("$ ", tui.Bold|tui.Green), p.Command, tui.Bold|tui.Green)) {
		p.Concerns = append(p.Concerns, tooTall)
	}
	for _, concern := range p.Concerns {
		const longest = 300 // so that a model's notes cannot push its command off the screen
		c.print(warningSign(), tui.Styled(concern, tui.Plain).Cut(longest).String(), tui.Red)
	}
	if p.NeedsEditing != "" {
		c.print(warningSign(), "not to be run as it is: "+p.NeedsEditing, tui.Plain)
	}
	c.offer = &offer{Proposal: p}
}

// frame is the rows that may yet change.
//
//	the end of a reply that is arriving
//	? follow-ups that wait
//	? the input
//	  hints, or what is awaited
func (c *chat) frame() tui.Frame {
	sign, editor := tui.Styled("? ", accent), &c.editor
	switch {
	case c.request != nil:
		sign, editor = tui.Styled("Allow? [y/N] ", tui.Bold), &c.request.editor
	case c.editor.Normal:
		sign = tui.Styled("?", accent|tui.Reverse).With(" ", tui.Plain)
	}
	f := tui.Frame{Rows: c.reply.unsettled(), Cursor: true}
	for _, line := range c.queued {
		f.Rows = append(f.Rows, tui.Styled("? "+line, tui.Faint))
	}
	before, after := editor.Halves()
	cursor := len(sign.With(before, tui.Plain))
	input := slices.Clip(sign).With(before+after, tui.Plain).Fold(c.textWidth() + margin)
	for i, row := range input {
		if cursor >= 0 && (cursor < len(row) || i == len(input)-1) {
			f.Row, f.Column = len(f.Rows)+i, row[:min(cursor, len(row))].Width()
		}
		cursor -= len(row)
	}
	f.Rows = slices.Concat(f.Rows, input, []tui.Line{c.hints()})
	return f
}

func (c *chat) hints() tui.Line {
	l := tui.Spaces(margin)
	keys := func(pairs ...string) tui.Line {
		for pair := range slices.Chunk(pairs, 2) {
			l = l.With(pair[0], tui.Bold).With(" "+pair[1]+"  ", tui.Faint)
		}
		return l
	}
	run, edit := "run", "edit"
	if !c.InShell {
		run, edit = "print it", "print it"
	}
	switch {
	case c.editor.Refused:
		return warningSign().With(fmt.Sprintf("not taken: a question can have %d KB", assistant.LongestQuestion>>10), tui.Red)
	case c.request != nil:
		return keys("y Enter", "allow", "Enter", "refuse", "Esc", "cancel")
	case c.work != nil:
		l = c.work.status()
		return keys("Esc", "cancel")
	case c.editor.Text() != "":
		return keys("Enter", "send", "Esc", "leave")
	case c.retry != "":
		return keys("Enter", "try again", "Esc", "leave")
	case c.offer != nil && c.offer.state != shown:
		l = warningSign().With("Are you sure?  ", tui.Bold|tui.Red)
		return keys("Enter", "again to "+run, "Tab", edit, "Esc", "back")
	case c.offer != nil && c.offer.NeedsEditing != "":
		return keys("Tab", edit, "Esc", "leave").With("or type a follow-up", tui.Faint)
	case c.offer != nil:
		return keys("Enter", run, "Tab", edit, "Esc", "leave").With("or type a follow-up", tui.Faint)
	case c.resumed != "":
		return keys("/new", "start afresh", "Esc", "leave").With("continuing: "+c.resumed, tui.Faint)
	}
	return keys("/help", "commands", "Esc", "leave").With("ask "+c.model, tui.Faint)
}

func (w *work) status() tui.Line {
	spinner, waited := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), time.Since(w.started)
	text := " waiting for " + w.awaited
	if waited >= time.Second {
		text += fmt.Sprintf(", %ds", waited/time.Second)
	}
	return tui.Styled(string(spinner[int(waited/(100*time.Millisecond))%len(spinner)]), accent).With(text+"  ", tui.Faint)
}
