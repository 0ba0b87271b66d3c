package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	enterInline = ansi.SetModeBracketedPaste
	leaveInline = ansi.ResetModeBracketedPaste + ansi.ShowCursor
)

// DrawInline replaces the last inline frame, or at first the cursor's row. The settled rows go
// above the new frame and stay for good. An empty frame leaves the cursor on the first free row.
func (t *Terminal) DrawInline(settled []Line, f Frame) {
	// A row that has scrolled off the top could not be reached again.
	hidden := max(0, min(len(f.Rows)-t.Height, f.Row))
	f.Rows, f.Row = f.Rows[hidden:min(len(f.Rows), hidden+t.Height)], f.Row-hidden
	var rows []string
	for _, row := range f.Rows {
		rows = append(rows, row.Cut(t.Width).Render(t.colour))
	}
	if len(settled) == 0 && t.shown != nil && slices.Equal(rows, t.shown) && f.Row == t.cursorRow && f.Column == t.cursorColumn {
		return
	}

	var out strings.Builder
	if t.leave == "" {
		t.leave = leaveInline
		out.WriteString(enterInline)
	}
	// Erasing down from the first column of the top row would make tmux save the screen to its history.
	out.WriteString(ansi.SetModeSynchronizedOutput + ansi.HideCursor + up(t.cursorRow) + "\r " + ansi.EraseScreenBelow + "\r" + ansi.EraseLineRight)
	for _, row := range settled {
		out.WriteString(row.Render(t.colour) + "\r\n")
	}
	out.WriteString(ansi.ResetModeAutoWrap + strings.Join(rows, "\r\n") + ansi.SetModeAutoWrap + "\r" + up(len(rows)-1-f.Row))
	if f.Cursor {
		out.WriteString(ansi.CursorHorizontalAbsolute(f.Column+1) + ansi.ShowCursor)
	}
	t.shown, t.cursorRow, t.cursorColumn = rows, f.Row, f.Column
	t.Write(out.String() + ansi.ResetModeSynchronizedOutput)
}

func up(rows int) string {
	if rows <= 0 {
		return ""
	}
	return ansi.CursorUp(rows)
}
