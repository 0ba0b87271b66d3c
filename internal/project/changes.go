package project

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Change is a file that was written, or, if its path ends in a slash, a directory that lost or renamed one.
type Change struct {
	Path string // from the top of the worktree
	Time time.Time
}

// MostEntries is how many files and directories [Project.Changes] looks at.
const MostEntries = 20_000

// Changes lists, newest first, what has been modified after a moment, leaving out
// what git ignores and what builds leave behind. It is incomplete in a larger worktree.
func (p Project) Changes(after time.Time) (changes []Change, complete bool) {
	w := &walker{top: p.Worktree, after: after}
	rules := parseIgnores("", ".git\n.nacre/\nnode_modules/\n__pycache__/\n.venv/\n.idea/\n.*_cache/\n.DS_Store\n*.o\n*.class\n*.log\n*.swp\n*~")
	if p.IsRepository() {
		rules = append(rules, parseIgnores("", read(p.common, "info", "exclude"))...)
	}
	info, err := os.Stat(p.Worktree)
	if err != nil {
		return nil, false
	}
	w.walk("", info.ModTime(), rules)
	w.walks.Wait()
	slices.SortFunc(w.changes, func(a, b Change) int { return cmp.Or(b.Time.Compare(a.Time), strings.Compare(a.Path, b.Path)) })
	return w.changes, w.entries.Load() <= MostEntries
}

type walker struct {
	top     string
	after   time.Time
	entries atomic.Int64
	walks   sync.WaitGroup
	mutex   sync.Mutex
	changes []Change
}

func (w *walker) note(change Change) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.changes = append(w.changes, change)
}

func (w *walker) walk(dir string, modified time.Time, rules ignores) {
	if w.entries.Load() > MostEntries {
		return
	}
	entries, _ := os.ReadDir(filepath.Join(w.top, dir)) // what cannot be read shows no change
	if w.entries.Add(int64(len(entries))) > MostEntries {
		return
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".gitignore" }) {
		rules = slices.Concat(rules, parseIgnores(dir, read(w.top, dir, ".gitignore")))
	}
	explained := !modified.After(w.after)
	for _, entry := range entries {
		name := dir + entry.Name()
		ignored := rules.ignore(name, entry.IsDir())
		if ignored && (explained || entry.Name() == ".git") {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			continue
		}
		// Making a file changes its directory too, a moment before the file is finished.
		later := info.ModTime().Sub(modified)
		explained = explained || -20*time.Millisecond < later && later < time.Minute
		switch isProgram := info.Mode()&0o100 != 0 && path.Ext(name) == "" && info.Size() > 8<<10; {
		case ignored:
		case entry.IsDir():
			w.walks.Go(func() { w.walk(name+"/", info.ModTime(), rules) })
		case info.ModTime().After(w.after) && !isProgram:
			w.note(Change{name, info.ModTime()})
		}
	}
	if !explained {
		w.note(Change{path.Clean(dir) + "/", modified})
	}
}
