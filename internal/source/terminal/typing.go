package terminal

import (
	"bytes"
	"strings"
	"time"
)

// keys is what the user typed, as far as the recorder needs to know it.
type keys struct {
	echo    []byte // what the terminal itself is about to show of it
	editing bool   // a program that draws its own input now has a line in hand
}

// keysOf describes input to a terminal in these modes. It keeps nothing of a password.
func keysOf(input []byte, m modes) *keys {
	if !m.lines {
		return &keys{editing: !bytes.ContainsAny(input[len(input)-1:], "\r\n\x03\x04")}
	}
	k := &keys{}
	for _, b := range input {
		switch {
		case !m.echo:
		case b == '\r' || b == '\n':
			k.echo = append(k.echo, "\r\n"...)
		case b == 0x7f:
			k.echo = append(k.echo, "\b \b"...)
		case b == 0x1b:
			k.echo = append(k.echo, "^["...)
		case b >= ' ' || b == '\t':
			k.echo = append(k.echo, b)
		}
	}
	return k
}

// modes are a terminal's settings.
type modes struct {
	lines  bool // input is read a line at a time
	echo   bool
	unread int // bytes of whole lines that wait to be read
}

// A typist keeps input out of the text.
type typist struct {
	// guessing is set where keys cannot be seen, as in tmux.
	guessing bool
	editing  bool
	echo     []byte
	typed    time.Time
	printed  time.Time
}

func (t *typist) press(k *keys, at time.Time) {
	if at.Sub(t.typed) > echoDelay || len(t.echo) > blockSize {
		t.echo = nil
	}
	t.editing, t.echo, t.typed = k.editing, append(t.echo, k.echo...), at
}

const (
	echoDelay = 250 * time.Millisecond
	// keyGap is the least silence before text that may be a key's echo.
	keyGap = 40 * time.Millisecond
)

// see parts output around the echo of typing, and tells whether that ended a line.
func (t *typist) see(output []byte, at time.Time) (before, after []byte, entered bool) {
	if t.guessing {
		plain := !bytes.ContainsAny(output, "\r\n\x1b")
		t.editing = plain && (t.editing || at.Sub(t.printed) > keyGap)
	}
	t.printed = at
	if len(t.echo) == 0 || at.Sub(t.typed) > echoDelay {
		t.echo = nil
		return output, nil, false
	}
	// A few letters could be the program's own, unless they come alone.
	echo := t.echo
	if bytes.HasPrefix(echo, output) {
		echo = output
	} else if len(echo) < 4 && (echo[len(echo)-1] != '\n' || !bytes.HasPrefix(output, echo)) {
		return output, nil, false
	}
	before, after, found := bytes.Cut(output, echo)
	if found {
		t.echo = t.echo[len(echo):]
	}
	return before, after, found && bytes.Contains(echo, []byte("\n"))
}

// mayBeTyping reports whether an unfinished line may hold what the user is typing.
func (t *typist) mayBeTyping(line string, m modes) bool {
	if !t.guessing {
		return t.editing
	}
	return (t.editing || !m.lines) && !isProgramsOwn(line)
}

// isProgramsOwn is true of an unfinished line that ends as a question or a progress bar does.
func isProgramsOwn(line string) bool {
	line = strings.TrimRight(line, " ")
	return line != "" && strings.ContainsAny(line[len(line)-1:], ":?>]%") || strings.HasSuffix(line, "...")
}

// Unfinished gives what may be shown of an unfinished line when nothing is known of who wrote it.
func Unfinished(line string) string {
	if !isProgramsOwn(line) {
		return ""
	}
	return withoutHalfSecret(line)
}

// cutUnread takes the echo of n bytes of whole lines off the end of output, and
// gives how many of them were shown before it.
func cutUnread(output []byte, n int) (rest []byte, earlier int) {
	for ; n > 0 && len(output) > 0; n-- {
		if bytes.HasSuffix(output, []byte("\r\n")) {
			output = output[:len(output)-1]
		}
		output = output[:len(output)-1]
	}
	return output, n
}
