// Package tui is what Ctrl-R and the assistant share: the raw terminal, its keys, a
// line editor, and styled text that no terminal would obey.
//
// [Open] gives the [Terminal]. Draw on it with [Terminal.Draw], which takes the whole
// screen, or with [Terminal.DrawInline], below what is there. It is never asked anything.
package tui

import (
	"errors"
	"os"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// With wrapping off, a character that is wider than we think spoils only its own row.
const (
	enterScreen = ansi.SetModeAltScreenSaveCursor + ansi.ResetModeAutoWrap + ansi.SetModeBracketedPaste
	leaveScreen = ansi.ResetModeBracketedPaste + ansi.SetModeAutoWrap + ansi.ResetModeAltScreenSaveCursor
)

// Terminal is the user's own, whatever standard input and output are.
type Terminal struct {
	*keyboard
	keys                    keyReader
	in, out                 *os.File
	cooked                  *term.State
	Width, Height           int
	colour                  bool
	leave                   string   // undoes what drawing has set
	shown                   []string // the rows on screen
	cursorRow, cursorColumn int      // in an inline frame
}

// Frame is a screenful of rows, and where the cursor goes if it is shown.
type Frame struct {
	Rows        []Line
	Cursor      bool
	Row, Column int
}

// Open puts the terminal in raw mode, until Close.
func Open() (*Terminal, error) {
	if os.Getenv("TERM") == "dumb" {
		return nil, errors.New("TERM is dumb")
	}
	in, out, err := uv.OpenTTY()
	if err != nil {
		return nil, err
	}
	t := &Terminal{in: in, out: out, colour: os.Getenv("NO_COLOR") == ""}
	if t.cooked, err = term.MakeRaw(int(in.Fd())); err != nil {
		return nil, err
	}
	if t.keyboard, err = openKeyboard(in, out); err != nil {
		return nil, errors.Join(err, term.Restore(int(in.Fd()), t.cooked))
	}
	t.keys.next = t.next
	t.Measure()
	return t, nil
}

// ReadKey gives no key if the wait ends or the terminal is resized.
func (t *Terminal) ReadKey(wait time.Duration) (k Key, ok bool, err error) { return t.keys.read(wait) }

// Spoil makes the next drawing a whole one.
func (t *Terminal) Spoil() { t.shown = nil }

// Close leaves the terminal's modes as they were.
func (t *Terminal) Close() {
	t.Write(t.leave)
	_ = term.Restore(int(t.in.Fd()), t.cooked) // it fails only if the terminal is gone
	t.release()
}

// Measure brings Width and Height up to date.
func (t *Terminal) Measure() {
	width, height, _ := term.GetSize(int(t.out.Fd()))
	if width <= 0 || height <= 0 { // as on a serial line
		width, height = 80, 24
	}
	if width != t.Width || height != t.Height {
		t.Width, t.Height, t.shown = width, height, nil
	}
}

// Write ignores errors, since the next read reports a terminal that is gone.
func (t *Terminal) Write(text string) { _, _ = t.out.WriteString(text) }

// Draw sends the rows that changed, in one write.
func (t *Terminal) Draw(f Frame) {
	var out strings.Builder
	if t.leave == "" {
		t.leave = leaveScreen + ansi.ShowCursor
		out.WriteString(enterScreen)
	}
	out.WriteString(ansi.SetModeSynchronizedOutput + ansi.HideCursor)
	rows := make([]string, len(f.Rows))
	for i, row := range f.Rows {
		rows[i] = row.Cut(t.Width).Render(t.colour)
		if i >= len(t.shown) || rows[i] != t.shown[i] {
			out.WriteString(ansi.CursorPosition(1, i+1) + ansi.EraseEntireLine + rows[i])
		}
	}
	if t.shown = rows; f.Cursor {
		out.WriteString(ansi.CursorPosition(f.Column+1, f.Row+1) + ansi.ShowCursor)
	}
	t.Write(out.String() + ansi.ResetModeSynchronizedOutput)
}
