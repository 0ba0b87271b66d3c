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
	// pasting is set while more is to be echoed than the terminal is sure to show in one piece.
	pasting bool
	// While guessing, strokes is the text that may have been typed since the program
	// last printed, and letters counts those of its letters that came alone.
	strokes []byte
	letters int
}

func (t *typist) press(k *keys, at time.Time) {
	t.expire(at)
	t.editing, t.echo, t.typed = k.editing, append(t.echo, k.echo...), at
	t.echo = t.echo[max(len(t.echo)-mostEcho, 0):]
	t.pasting = t.pasting || len(t.echo) > largePaste
}

// expire gives up on an echo that is overdue. That of a paste waits for the program to read it.
func (t *typist) expire(at time.Time) {
	if late := at.Sub(t.typed); late > pasteDelay || late > echoDelay && (!t.pasting || len(t.echo) == 0) {
		t.echo, t.pasting = nil, false
	}
}

const (
	echoDelay  = 250 * time.Millisecond
	pasteDelay = 3 * time.Second
	largePaste = 1 << 10
	mostEcho   = 4 * blockSize
	// keyGap is the least silence before text that may be a key's echo.
	keyGap = 40 * time.Millisecond
)

// see parts output around the echo of typing, and tells whether that ended a line.
func (t *typist) see(output []byte, at time.Time) (before, after []byte, entered bool) {
	if t.guessing {
		t.guess(output, at)
	}
	t.printed = at
	if t.expire(at); len(t.echo) == 0 {
		return output, nil, false
	} else if t.pasting {
		before, entered = t.withoutPaste(output, at)
		return before, nil, entered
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

// withoutPaste takes the echo of a large paste out of output. A terminal that falls
// behind drops parts of it, so a line may also join the start of one to the end of another, or to the program's own.
func (t *typist) withoutPaste(output []byte, at time.Time) (rest []byte, entered bool) {
	const telling = 12 // bytes that are unlikely to match by chance
	for line := range bytes.Lines(output) {
		same := 0
		for same < min(len(line), len(t.echo)) && line[same] == t.echo[same] {
			same++
		}
		if same < len(line) && (same >= telling || same > 0 && len(line)-same > len("\r\n") && bytes.Contains(t.echo, line[same:])) {
			t.echo, line = t.echo[same:], line[same:]
		}
		if _, after, found := bytes.Cut(t.echo, line); found {
			t.echo = after
		} else if !bytes.Contains(t.echo, line[max(len(line)-2*telling, 0):]) {
			rest = append(rest, line...)
			continue
		}
		t.typed, entered = at, entered || line[len(line)-1] == '\n'
	}
	return rest, entered && len(rest) == 0
}

func (t *typist) guess(output []byte, at time.Time) {
	plain := !bytes.ContainsAny(output, "\r\n\x1b")
	if t.editing = plain && (t.editing || at.Sub(t.printed) > keyGap); !t.editing || len(t.strokes) > blockSize {
		t.strokes, t.letters = nil, 0
		return
	}
	if t.strokes = append(t.strokes, output...); len(output) <= 2 && bytes.ContainsAny(output, lower+upper) {
		t.letters++
	}
}

// typedAhead gives how many bytes at the end of a command's unfinished last line were the
// start of the next command, where keys cannot be seen: they came letter by letter, or are a hidden line.
func (t *typist) typedAhead(line string, now time.Time) int {
	const fewestLetters = 4
	hidden := strings.HasPrefix(line, " ") && line == string(t.strokes) && now.Sub(t.printed) > keyGap
	if !hidden && t.letters < fewestLetters {
		return 0
	}
	return len(t.strokes) - 4*bytes.Count(t.strokes, []byte("\b \b"))
}

// mayBeTyping reports whether an unfinished line may hold what the user is typing.
func (t *typist) mayBeTyping(line string, m modes) bool {
	if !t.guessing {
		return t.editing
	}
	return t.letters > 0 || (t.editing || !m.lines) && !isProgramsOwn(line)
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
