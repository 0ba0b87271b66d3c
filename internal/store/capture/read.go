package capture

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/timeline"
)

// ErrNone means that a run has no capture here: it never had one, or it was removed.
var ErrNone = errors.New("not captured")

// Output is an output that may be stored.
type Output = OutputOf[scrub.Text]

// Shown is scrubbed text that is only for showing.
type Shown string

func (s Shown) String() string { return string(s) }

// OutputOf is what a run has printed so far. A run that printed nothing has no
// text and no reason for withholding it.
type OutputOf[T fmt.Stringer] struct {
	// Head starts at line 1. Tail is empty unless lines are missing between the two.
	Head, Tail   Lines[T]
	MissingLines int

	Running     bool
	Interrupted bool // the recorder died first, so the end may be missing
	Withheld    Reason
	FullScreen  bool // a full-screen program ran, whose text is left out
}

// Read gives a run's output, scrubbed again by the rules in force.
func Read(dirs config.Dirs, run timeline.ID, scrubber *scrub.Scrubber) (Output, error) {
	return read(dirs, run, func(text string, _ int64) scrub.Text { return scrubber.Output(text) })
}

// Show is a quicker [Read], which scrubs again only if the rules have changed.
func Show(dirs config.Dirs, run timeline.ID, scrubber *scrub.Scrubber) (OutputOf[Shown], error) {
	return read(dirs, run, func(text string, rules int64) Shown {
		if rules != scrubber.Version() {
			text = scrubber.Output(text).String()
		}
		return Shown(text)
	})
}

func read[T fmt.Stringer](dirs config.Dirs, run timeline.ID, convert func(text string, rules int64) T) (out OutputOf[T], err error) {
	dir := runDir(dirs, run)
	alive := claimed(dir)
	// The state comes first: its screen may repeat lines of the pieces, but never skips any.
	s := state{Limit: 1 << 30}
	if err := load(filepath.Join(dir, stateName), &s); errors.Is(err, fs.ErrNotExist) {
		return out, ErrNone
	} else if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return out, err
	} // a state that a power cut damaged leaves the pieces readable
	out = OutputOf[T]{Running: alive && !s.Finished, Interrupted: !alive && !s.Finished, Withheld: s.Withheld, FullScreen: s.FullScreen}
	out.Head.First = 1
	if s.Withheld != "" {
		return out, nil
	}
	parts, err := readPieces(dir)
	if err != nil {
		return out, err
	}
	head, tail := headAndTail(append(parts, s.Screen), max(s.Limit, 0))
	out.Head.Text = convert(head.Text, s.Rules)
	if tail.First > 0 {
		out.Tail = Lines[T]{tail.First, convert(tail.Text, s.Rules)}
		out.MissingLines = tail.First - after(head)
	}
	return out, nil
}

func readPieces(dir string) ([]Lines[string], error) {
	files, err := names(dir)
	var parts []Lines[string]
	buffer := make([]byte, 32<<10)
	for _, name := range files {
		first, err := strconv.Atoi(strings.TrimSuffix(name, ".txt"))
		if err != nil {
			continue
		}
		text, err := readText(filepath.Join(dir, name), buffer)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // the recorder drops pieces as it goes
			return nil, err
		}
		parts = append(parts, Lines[string]{first, text[:strings.LastIndexByte(text, '\n')+1]})
	}
	slices.SortFunc(parts, func(a, b Lines[string]) int { return a.First - b.First })
	return parts, err
}

// readText allocates a file's size once, where converting its bytes would do so twice.
func readText(path string, buffer []byte) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	_, err = io.CopyBuffer(&text, io.LimitReader(file, info.Size()), buffer)
	return text.String(), err
}

// headAndTail joins the parts that follow on from line 1, and those that lead up to the end.
func headAndTail(parts []Lines[string], limit int) (head, tail Lines[string]) {
	var joined []string
	first, next := 1, 1
	for _, part := range parts {
		if part.First < 1 || part.First > math.MaxInt/2 { // only damage gives such a number
			continue
		}
		for ; part.First < next && part.Text != ""; part.First++ {
			_, part.Text, _ = strings.Cut(part.Text, "\n")
		}
		if part.Text == "" {
			continue
		}
		if part.First > next {
			if first == 1 {
				head.Text = strings.Join(joined, "")
			}
			joined, first = nil, part.First
		}
		joined, next = append(joined, part.Text), after(part)
	}
	head.First, tail = 1, Lines[string]{first, strings.Join(joined, "")}
	if first == 1 {
		if len(tail.Text) <= limit {
			return tail, Lines[string]{}
		}
		head.Text = tail.Text
	}
	if room := max(limit/2, limit-len(tail.Text)); len(head.Text) > room { // the end has a right to half
		head.Text = head.Text[:strings.LastIndexByte(head.Text[:room], '\n')+1]
	}
	return head, LastLines(tail, limit-len(head.Text))
}
