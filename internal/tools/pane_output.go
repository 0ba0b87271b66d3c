package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nacre/internal/recall"
	"nacre/internal/source/terminal/pane"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

const (
	paneLines              = 100
	usualWait, longestWait = 30, 120 // seconds
	longestPaneLine        = 1000
)

func readPaneTool() Tool {
	return Tool{
		Name: "read_pane_output", Title: "Read a terminal", Effect: Reads,
		Description: "A live pane's recent text, such as a dev server's log. It cannot type.",
		New:         func() Call { return &PaneRead{} },
	}
}

// PaneRead is a call of read_pane_output.
type PaneRead struct {
	recall.PaneQuery
	lines, timeout timeline.Optional
}

// Params are its arguments.
func (r *PaneRead) Params() []Param {
	return []Param{
		paneIDParam(&r.ID),
		{Name: "lines", Value: OptionalNumber{Into: &r.lines}, Help: "How many, from the end. Default 100."},
		{Name: "cursor", Value: Text{&r.Cursor}, Help: "From the last read: only what is new."},
		{Name: "wait_for", Value: Text{&r.WaitFor}, Help: "Wait until the running command prints this text (or already has), or ends."},
		{Name: "timeout", Value: OptionalNumber{Into: &r.timeout}, Help: "Seconds. Default 30, at most 120."},
	}
}

// Waits is the timeout.
func (r *PaneRead) Waits() time.Duration {
	if r.WaitFor == "" {
		return 0
	}
	return time.Duration(min(max(r.timeout.Or(timeline.Some(usualWait)).Value, 0), longestWait)) * time.Second
}

// Run reads the pane.
func (r *PaneRead) Run(ctx context.Context, env *Env) (string, error) {
	lines, room := int(r.lines.Or(timeline.Some(paneLines)).Value), Budget
	switch {
	case lines < 1:
		return "", errors.New("lines must be 1 or more")
	case r.timeout.Value < 0:
		return "", fmt.Errorf("timeout must be from 0 to %d seconds", longestWait)
	case lines > paneLines:
		room = MaxResult
	}
	r.Timeout = r.Waits()
	answer, err := recall.ReadPane(ctx, env.Dirs, r.PaneQuery)
	if err != nil {
		return "", err
	} else if answer.Pane.NoText != "" {
		return "", fmt.Errorf("pane %s gives no text: %s", answer.Pane.ID, answer.Pane.NoText)
	}

	top := dataNotice() + paneLine(answer.Pane) + "\n" + r.waited(answer.Waited)
	bottom := fmt.Sprintf("For only what is new, pass cursor=%s\n", answer.Cursor)
	room -= len(top) + len(bottom) + 200
	var body string
	switch {
	case answer.Picture != nil:
		block, shown := lastLines(answer.Picture, len(answer.Picture), room)
		body = fmt.Sprintf("The screen of its full-screen program (%d of %s):\n%s", shown, visible.Count(len(answer.Picture), "line"), block)
	case len(answer.Sections) > 0:
		body = sectionsText(answer.Sections, lines, room)
	case r.Cursor != "":
		body = "Nothing new.\n"
	default:
		body = "No command has been kept in it yet.\n"
	}
	return top + body + bottom, nil
}

func (r *PaneRead) waited(outcome pane.Outcome) string {
	switch {
	case r.WaitFor == "":
		return ""
	case outcome.Found:
		return "The text was printed, in this line:\n" + elided(outcome.Line, longestPaneLine)
	case outcome.Ended:
		return "The text was not printed, and the command has ended.\n"
	}
	return fmt.Sprintf("Timed out after %s: the text has not been printed, and the command is still running.\n", r.Timeout)
}

// lastLines quotes as many as most of the last lines as fit in room.
func lastLines(lines []string, most, room int) (block string, shown int) {
	var kept []string
	for i := len(lines) - 1; i >= 0 && len(kept) < most; i-- {
		line := elided(lines[i], longestPaneLine)
		if room -= len(line); room < 0 {
			break
		}
		kept = append(kept, line)
	}
	slices.Reverse(kept)
	return strings.Join(kept, ""), len(kept)
}

// sectionsText fills the room from the newest command backwards.
func sectionsText(sections []pane.Section, lines, room int) (text string) {
	const noteRoom = 150
	for i, s := range slices.Backward(sections) {
		title := sectionTitle(s)
		if lines <= 0 || room < len(title)+noteRoom {
			return fmt.Sprintf("(%s before this: raise lines, or use search_history)\n", visible.Count(i+1, "command")) + text
		}
		block, shown := lastLines(s.Lines, lines, room-len(title)-noteRoom)
		if missing, next := s.Skipped+len(s.Lines)-shown, s.First+len(s.Lines)-shown; missing > 0 && s.Run != 0 {
			title += fmt.Sprintf("(%s not shown: read_output id=%s ranges=[[%d,%d]])\n", visible.Count(missing, "earlier line"), s.Run, next-missing, next-1)
		} else if missing > 0 {
			title += fmt.Sprintf("(%s not shown: raise lines)\n", visible.Count(missing, "earlier line"))
		}
		text = title + block + text
		lines, room = lines-shown, room-len(title)-len(block)
	}
	return text
}

func sectionTitle(s pane.Section) string {
	if s.Run == 0 {
		return ""
	}
	title := fmt.Sprintf("[id:%s]%s", s.Run, field("command", s.Command))
	if s.Exit.Known {
		title += fmt.Sprint(" exit=", s.Exit.Value)
	}
	if s.Withheld != "" {
		title += " (output withheld, because " + string(s.Withheld) + ")"
	}
	return title + "\n"
}
