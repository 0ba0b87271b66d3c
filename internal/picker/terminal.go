package picker

import (
	"errors"
	"os"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// With wrapping off, a character that is wider than we think spoils only its own row.
const (
	enterScreen = ansi.SetModeAltScreenSaveCursor + ansi.ResetModeAutoWrap + ansi.SetModeBracketedPaste
	leaveScreen = ansi.ResetModeBracketedPaste + ansi.SetModeAutoWrap + ansi.ResetModeAltScreenSaveCursor
)

// terminal is the user's own, whatever standard input and output are.
type terminal struct {
	*keyboard
	in, out       *os.File
	cooked        *term.State
	width, height int
	colour        bool
	entered       bool
	shown         []string // the rows on screen
}

// frame is a screenful of rows, and where the cursor goes if it is shown.
type frame struct {
	rows        []line
	cursor      bool
	row, column int
}

func openTerminal() (*terminal, error) {
	if os.Getenv("TERM") == "dumb" {
		return nil, errors.New("TERM is dumb")
	}
	in, out, err := uv.OpenTTY()
	if err != nil {
		return nil, err
	}
	t := &terminal{in: in, out: out, colour: os.Getenv("NO_COLOR") == ""}
	if t.cooked, err = term.MakeRaw(int(in.Fd())); err != nil {
		return nil, err
	}
	if t.keyboard, err = openKeyboard(in, out); err != nil {
		return nil, errors.Join(err, term.Restore(int(in.Fd()), t.cooked))
	}
	t.measure()
	return t, nil
}

func (t *terminal) close() {
	if t.entered {
		t.write(leaveScreen + ansi.ShowCursor)
	}
	_ = term.Restore(int(t.in.Fd()), t.cooked) // it fails only if the terminal is gone
	t.release()
}

func (t *terminal) measure() {
	width, height, _ := term.GetSize(int(t.out.Fd()))
	if width <= 0 || height <= 0 { // as on a serial line
		width, height = 80, 24
	}
	if width != t.width || height != t.height {
		t.width, t.height, t.shown = width, height, nil
	}
}

// write ignores errors, since the next read reports a terminal that is gone.
func (t *terminal) write(text string) { _, _ = t.out.WriteString(text) }

// draw sends the rows that changed, in one write.
func (t *terminal) draw(f frame) {
	var out strings.Builder
	if !t.entered {
		t.entered = true
		out.WriteString(enterScreen)
	}
	out.WriteString(ansi.SetModeSynchronizedOutput + ansi.HideCursor)
	rows := make([]string, len(f.rows))
	for i, row := range f.rows {
		rows[i] = row.cut(t.width).render(t.colour)
		if i >= len(t.shown) || rows[i] != t.shown[i] {
			out.WriteString(ansi.CursorPosition(1, i+1) + ansi.EraseEntireLine + rows[i])
		}
	}
	if t.shown = rows; f.cursor {
		out.WriteString(ansi.CursorPosition(f.column+1, f.row+1) + ansi.ShowCursor)
	}
	t.write(out.String() + ansi.ResetModeSynchronizedOutput)
}
