package capture

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/scrub"
	"nacre/internal/timeline"
)

// pieces is how many files a full capture is spread over, so that its middle can be dropped.
const pieces = 16

// Progress is what a recorder knows of a run besides its final lines.
type Progress[T any] struct {
	// Screen is the end of the output, which the command may yet draw over.
	Screen     Lines[T] `json:",omitzero"`
	Finished   bool     `json:",omitzero"`
	Withheld   Reason   `json:",omitzero"`
	FullScreen bool     `json:",omitzero"` // a full-screen program ran, whose text is left out
	Rules      int64    `json:",omitzero"` // the version of those that scrubbed all of its lines
}

type state struct {
	Progress[string]
	Limit int
}

// A Writer stores one run's output. Its methods fail once the run is purged.
type Writer struct {
	dir   string
	limit int
	lock  *flock.Flock

	next               int // the line that would follow the last one written
	headSize, tailSize int
	inTail             bool
	tail               []piece
}

type piece struct{ first, size int }

// Create starts a capture that keeps about limit bytes: half from the start, half from the end.
func Create(dirs config.Dirs, run timeline.ID, limit int, withheld Reason) (*Writer, error) {
	w := &Writer{dir: runDir(dirs, run), limit: limit, next: 1}
	var err error
	if w.lock, err = claim(w.dir); err != nil {
		return nil, err
	}
	if err := w.Update(Progress[scrub.Text]{Withheld: withheld}); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// HeadRoom is how many more bytes the start of the output can take.
func (w *Writer) HeadRoom() int {
	if w.inTail {
		return 0
	}
	return w.limit/2 - w.headSize
}

// Append adds lines that are final. Skipping some leaves a gap, of which a reader is told.
func (w *Writer) Append(lines Lines[scrub.Text]) error {
	text := lines.Text.String()
	gap := lines.First != w.next
	w.next = lines.First
	if !gap && !w.inTail {
		head := text[:strings.LastIndexByte(text[:min(len(text), w.HeadRoom())], '\n')+1]
		w.headSize += len(head)
		if err := w.extend(1, head); err != nil {
			return err
		}
		text = text[len(head):]
	}
	for text != "" {
		w.inTail = true
		size := min(len(text), w.limit/pieces+1)
		size += strings.IndexByte(text[size-1:], '\n')
		if last := len(w.tail) - 1; gap || last < 0 || w.tail[last].size >= w.limit/pieces {
			w.tail, gap = append(w.tail, piece{first: w.next}), false
		}
		last := &w.tail[len(w.tail)-1]
		last.size += size
		w.tailSize += size
		if err := errors.Join(w.extend(last.first, text[:size]), w.dropMiddle()); err != nil {
			return err
		}
		text = text[size:]
	}
	return nil
}

func (w *Writer) dropMiddle() error {
	for len(w.tail) > 1 && w.headSize+w.tailSize-w.tail[0].size >= w.limit {
		if err := os.Remove(pieceFile(w.dir, w.tail[0].first)); err != nil {
			return err
		}
		w.tailSize -= w.tail[0].size
		w.tail = w.tail[1:]
	}
	return nil
}

func (w *Writer) extend(first int, text string) error {
	if text == "" {
		return nil
	}
	w.next += strings.Count(text, "\n")
	file, err := os.OpenFile(pieceFile(w.dir, first), os.O_WRONLY|os.O_APPEND|os.O_CREATE, safefile.FileMode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func pieceFile(dir string, first int) string { return filepath.Join(dir, strconv.Itoa(first)+".txt") }

// Update replaces what readers are told of the run's progress.
func (w *Writer) Update(p Progress[scrub.Text]) error {
	screen := Lines[string]{p.Screen.First, p.Screen.Text.String()}
	return replace(filepath.Join(w.dir, stateName), state{Progress[string]{screen, p.Finished, p.Withheld, p.FullScreen, p.Rules}, w.limit})
}

// Purged reports whether the capture has been taken away.
func (w *Writer) Purged() bool {
	_, err := os.Stat(filepath.Join(w.dir, lockName))
	return err != nil
}

// Close hands the capture over. Unless it was marked finished, it counts as interrupted.
func (w *Writer) Close() error { return w.lock.Close() }
