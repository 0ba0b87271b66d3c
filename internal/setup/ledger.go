package setup

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"nacre/internal/config"
	"nacre/internal/project"
)

// ledger remembers what setup had to create, so that undoing it removes all of
// that and nothing of the user's. Without it, undoing leaves empty things behind.
//
// It is about the home directory and not about a store, so --root does not move it.
type ledger struct {
	Files    []string             `json:"files,omitempty"`
	Dirs     []string             `json:"dirs,omitempty"`
	Entries  map[string]entryNote `json:"mcp_entries,omitempty"` // by file
	Hooks    map[string]hookNote  `json:"agent_hooks,omitempty"` // by file
	Settings []setting            `json:"settings,omitempty"`
}

func ledgerPath() string {
	return filepath.Join(config.XDG("XDG_STATE_HOME", ".local/state"), "nacre", "setup.json")
}

func readLedger() *ledger {
	l := &ledger{}
	if data, _, _ := readFile(ledgerPath()); json.Unmarshal(data, l) != nil {
		l = &ledger{}
	}
	if l.Entries == nil {
		l.Entries = map[string]entryNote{}
	}
	if l.Hooks == nil {
		l.Hooks = map[string]hookNote{}
	}
	return l
}

// withLedger runs work, then saves the ledger, or removes it if nothing is left to undo.
func withLedger(work func(*ledger) error) error {
	l := readLedger()
	return errors.Join(work(l), l.save())
}

// edit is [editFile], and notes the file and directories that it creates.
func (l *ledger) edit(path string, change func(old []byte) ([]byte, error)) (bool, error) {
	l.expect(path)
	return editFile(path, change)
}

// expect notes what writing to path would create. Saving drops what did not come about.
func (l *ledger) expect(path string) {
	if target, err := linkTarget(path); err == nil && missing(target) {
		l.Files = append(l.Files, target)
		l.expectDirs(target)
	}
}

func (l *ledger) expectDirs(file string) {
	for dir := filepath.Dir(file); missing(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		l.Dirs = append(l.Dirs, dir)
	}
}

// created says whether the file at path is one that setup made.
func (l *ledger) created(path string) bool { return slices.Contains(l.Files, realPath(path)) }

// release says that a file, if it is still there, is now the user's.
func (l *ledger) release(path string) {
	target := realPath(path)
	l.Files = slices.DeleteFunc(l.Files, func(file string) bool { return file == target })
}

func (l *ledger) save() error {
	l.Files = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(l.Files, missing))))
	maps.DeleteFunc(l.Entries, func(file string, _ entryNote) bool { return missing(file) })
	maps.DeleteFunc(l.Hooks, func(file string, _ hookNote) bool { return missing(file) })
	own := realPath(ledgerPath())
	if len(l.Files)+len(l.Entries)+len(l.Hooks)+len(l.Settings) == 0 {
		_, err := editFile(own, func([]byte) ([]byte, error) { return nil, errRemoveFile })
		l.sweep(nil)
		return err
	}
	l.expectDirs(own)
	l.sweep(append([]string{own}, l.Files...))
	_, err := editFile(own, func([]byte) ([]byte, error) { return json.MarshalIndent(l, "", "  ") })
	return err
}

// sweep lets go of the directories that hold none of files, and removes the empty ones.
func (l *ledger) sweep(files []string) {
	dirs := slices.Compact(slices.Sorted(slices.Values(l.Dirs)))
	l.Dirs = nil
	for _, dir := range slices.Backward(dirs) {
		if slices.ContainsFunc(files, func(file string) bool { return project.Within(file, dir) }) {
			l.Dirs = append(l.Dirs, dir)
		} else if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			_ = os.Remove(dir) // fails if anything is in it
		}
	}
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// realPath gives one name to a file that several lead to.
func realPath(path string) string {
	if target, err := linkTarget(path); err == nil {
		return target
	}
	return path
}
