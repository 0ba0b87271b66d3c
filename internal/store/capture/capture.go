// Package capture holds what commands print on its way to the lasting store, and
// the state of live panes. It is plain files, written with no database:
//
//	capture/RUN/lock     held by the recorder until the run ends
//	capture/RUN/N.txt    scrubbed lines from line N on; only ever appended to
//	capture/RUN/state    the lines that may still change, and whether the run is over
//	panes/PANE/lock      held by the recorder for as long as the pane lives
//	panes/PANE/state     the pane itself
//	panes/PANE/RUN.run   one of its latest commands, and the end of what that printed
//
// A recorder never makes a run's directory twice, so removing it stops the capture.
// A recorder may outlive an upgrade, so these formats may only be added to.
package capture

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"nacre/internal/config"
	"nacre/internal/privacy"
	"nacre/internal/safefile"
	"nacre/internal/timeline"
)

const (
	lockName  = "lock"
	stateName = "state"
)

// A Reason is why a run's output is not kept. It completes "withheld, because".
type Reason string

// The reasons.
const (
	PrintsSecret   Reason = "its job is to print a secret"
	OpensShell     Reason = "it opens a shell, whose hidden commands cannot be told apart without nacre's hook"
	ResumesPrivate Reason = "it may resume a job whose output is not kept"
	QuotesRecord   Reason = "it prints nacre's own record"
)

// WithheldFrom gives the reason, if any, to keep a command but not its output, wherever it ran.
func WithheldFrom(command string) Reason {
	switch {
	case privacy.PrintsSecret(command):
		return PrintsSecret
	case privacy.QuotesRecord(command):
		return QuotesRecord
	}
	return ""
}

// Lines are consecutive lines of an output, each ending in a newline.
// T is scrub.Text everywhere but in the files.
type Lines[T any] struct {
	First int // the number of the first, from 1
	Text  T
}

// Dir is where the captures are.
func Dir(dirs config.Dirs) string { return filepath.Join(dirs.Data, "capture") }

func runDir(dirs config.Dirs, run timeline.ID) string { return filepath.Join(Dir(dirs), run.String()) }

func parseID(name string) (timeline.ID, bool) {
	low, high, ok := timeline.IDRange(name)
	return low, ok && low == high
}

// claim makes dir and holds its lock.
func claim(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, safefile.DirMode); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockName), flock.SetPermissions(safefile.FileMode))
	return lock, lock.Lock()
}

// claimed reports whether a live process holds dir's lock.
func claimed(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// replace writes a file at one stroke. Unlike [safefile.Write] it never makes
// the directory, and so fails once that was removed. Each file has one writer at a time.
func replace(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), safefile.TempPrefix+filepath.Base(path))
	if err := os.WriteFile(temporary, data, safefile.FileMode); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

func load(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

// names lists a directory, which need not exist.
func names(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	list := make([]string, len(entries))
	for i, entry := range entries {
		list[i] = entry.Name()
	}
	return list, err
}

// LastLines gives the whole lines at the end of lines that fit in size bytes.
func LastLines(lines Lines[string], size int) Lines[string] {
	if len(lines.Text) <= size {
		return lines
	}
	cut := len(lines.Text) - max(size, 0) - 1
	cut += strings.IndexByte(lines.Text[cut:], '\n') + 1
	return Lines[string]{lines.First + strings.Count(lines.Text[:cut], "\n"), lines.Text[cut:]}
}

func after(lines Lines[string]) int { return lines.First + strings.Count(lines.Text, "\n") }
