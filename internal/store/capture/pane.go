package capture

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/scrub"
	"nacre/internal/timeline"
)

const (
	entrySuffix = ".run"
	// A pane keeps its latest entriesKept commands, and is itself kept for exitedKept after it ends.
	entriesKept = 20
	exitedKept  = 15 * time.Minute
)

// Pane is the state of one terminal. T is scrub.Text on the way in and string on the way out.
type Pane[T any] struct {
	Pid  int    // of its shell, or of the command that it was started into
	Born string // see process.Process
	TTY  string `json:",omitzero"`
	// Token is in each mark that the recorder accepts. A pane without one has no recorder, and no text.
	Token   string `json:",omitzero"`
	Startup T      `json:",omitzero"`
	OneRun  bool   `json:",omitzero"` // it was started into a command, not a shell
	Dir     T      `json:",omitzero"`

	Busy       bool              `json:",omitzero"` // a command is running
	Run        timeline.ID       `json:",omitzero"` // the latest, unless it is hidden
	Session    string            `json:",omitzero"` // with Order, places the event that a hook last reported
	Order      int64             `json:",omitzero"`
	Printed    time.Time         `json:",omitzero"`
	FullScreen bool              `json:",omitzero"`
	Closed     bool              `json:",omitzero"`
	Exit       timeline.Optional `json:",omitzero"`
}

func mapPane[A, B any](p Pane[A], convert func(A) B) Pane[B] {
	return Pane[B]{
		p.Pid, p.Born, p.TTY, p.Token, convert(p.Startup), p.OneRun, convert(p.Dir),
		p.Busy, p.Run, p.Session, p.Order, p.Printed, p.FullScreen, p.Closed, p.Exit,
	}
}

// Entry is a command that ran in a pane.
type Entry[T any] struct {
	Run      timeline.ID
	Number   int64 // rises from one entry of the pane to the next
	Command  T
	Started  time.Time
	Lines    Lines[T]          `json:",omitzero"` // the end of its output
	Withheld Reason            `json:",omitzero"`
	Exit     timeline.Optional `json:",omitzero"`
}

func panesDir(dirs config.Dirs) string { return filepath.Join(dirs.Data, "panes") }

// PaneDir is where a pane's files are.
func PaneDir(dirs config.Dirs, id string) string { return filepath.Join(panesDir(dirs), id) }

// PaneWriter is the one writer of a pane.
type PaneWriter struct {
	dirs config.Dirs
	id   string
	lock *flock.Flock
}

// OpenPane makes a pane if need be, and waits until nobody else is writing it.
func OpenPane(dirs config.Dirs, id string) (*PaneWriter, error) {
	lock, err := claim(PaneDir(dirs, id))
	return &PaneWriter{dirs, id, lock}, err
}

// Close lets go of the pane.
func (w *PaneWriter) Close() error { return w.lock.Close() }

// Set replaces the pane's state.
func (w *PaneWriter) Set(pane Pane[scrub.Text]) error {
	return replace(filepath.Join(PaneDir(w.dirs, w.id), stateName), mapPane(pane, scrub.Text.String))
}

func entryFile(dirs config.Dirs, id string, run timeline.ID) string {
	return filepath.Join(PaneDir(dirs, id), run.String()+entrySuffix)
}

// Put adds or replaces an entry. If the run has a capture and that has been purged, it leaves none.
func (w *PaneWriter) Put(e Entry[scrub.Text], of *Writer) error {
	lines := Lines[string]{e.Lines.First, e.Lines.Text.String()}
	err := replace(entryFile(w.dirs, w.id, e.Run), Entry[string]{e.Run, e.Number, e.Command.String(), e.Started, lines, e.Withheld, e.Exit})
	if of != nil && of.Purged() {
		return errors.Join(err, os.RemoveAll(entryFile(w.dirs, w.id, e.Run)))
	}
	return err
}

// Drop removes an entry, if it is there.
func (w *PaneWriter) Drop(run timeline.ID) { _ = os.Remove(entryFile(w.dirs, w.id, run)) }

// Trim drops the oldest entries, once there are twice as many as a pane keeps.
func (w *PaneWriter) Trim() {
	if files, _ := names(PaneDir(w.dirs, w.id)); len(files) > 2*entriesKept {
		entries := Entries(w.dirs, w.id)
		for _, old := range entries[:max(len(entries)-entriesKept, 0)] {
			w.Drop(old.Run)
		}
	}
}

// FiledPane is a pane as it was last written.
type FiledPane struct {
	Pane[string]
	ID      string
	Changed time.Time
	Held    bool // its recorder is alive
}

// ReadPane gives one pane.
func ReadPane(dirs config.Dirs, id string) (FiledPane, bool) {
	dir := PaneDir(dirs, id)
	pane := FiledPane{ID: id}
	info, err := os.Stat(filepath.Join(dir, stateName))
	if err != nil || load(filepath.Join(dir, stateName), &pane.Pane) != nil {
		return pane, false
	}
	pane.Changed, pane.Held = info.ModTime(), pane.Token != "" && claimed(dir)
	return pane, true
}

// Panes lists the panes, and removes those that ended a while ago.
// Whether one without a recorder has ended is for alive to say.
func Panes(dirs config.Dirs, alive func(FiledPane) bool) ([]FiledPane, error) {
	ids, err := names(panesDir(dirs))
	var panes []FiledPane
	for _, id := range ids {
		pane, ok := ReadPane(dirs, id)
		dir := PaneDir(dirs, id)
		switch ended := filepath.Join(dir, "ended"); {
		case ok && alive(pane):
		case olderThan(ended, exitedKept), (!ok || pane.Closed) && olderThan(dir, exitedKept) && !claimed(dir):
			_ = removeDir(dir) // the next look tries again
			continue
		case ok && !pane.Closed: // it was killed, nobody knows when
			if file, err := os.OpenFile(ended, os.O_CREATE, safefile.FileMode); err == nil {
				_ = file.Close()
			}
		}
		if ok {
			panes = append(panes, pane)
		}
	}
	return panes, err
}

// ReadEntry gives one of a pane's entries.
func ReadEntry(dirs config.Dirs, id string, run timeline.ID) (entry Entry[string], ok bool) {
	ok = load(entryFile(dirs, id, run), &entry) == nil
	return entry, ok
}

// Entries gives a pane's latest commands, oldest first.
func Entries(dirs config.Dirs, id string) []Entry[string] {
	files, _ := names(PaneDir(dirs, id))
	var entries []Entry[string]
	for _, name := range files {
		if run, ok := parseID(strings.TrimSuffix(name, entrySuffix)); ok {
			if entry, ok := ReadEntry(dirs, id, run); ok {
				entries = append(entries, entry)
			}
		}
	}
	slices.SortFunc(entries, func(a, b Entry[string]) int { return int(a.Number - b.Number) })
	return entries
}

// PutPicture leaves a full-screen program's text for the reader who asked for it.
func (w *PaneWriter) PutPicture(text scrub.Text) error {
	return replace(pictureFile(w.dirs, w.id), text.String())
}

// TakePicture gives what [PaneWriter.PutPicture] left, and removes it.
func TakePicture(dirs config.Dirs, id string) (text string, ok bool) {
	ok = load(pictureFile(dirs, id), &text) == nil
	_ = os.Remove(pictureFile(dirs, id)) // or there is none
	return text, ok
}

func pictureFile(dirs config.Dirs, id string) string {
	return filepath.Join(PaneDir(dirs, id), "picture")
}
