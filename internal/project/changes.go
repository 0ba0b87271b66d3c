package project

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"nacre/internal/listing"
)

// Change is a file that was written or removed, or, if its path ends in a slash, a directory that lost or renamed one.
type Change struct {
	Path string // from the top of the worktree
	Time time.Time
}

// leastEntries are looked at whatever the time, so that a busy machine still checks a small worktree.
const leastEntries = 2000

// Changes lists, newest first, what has been modified after a moment, leaving out what
// git ignores and what builds leave behind. It is incomplete if the deadline came first.
func (p Project) Changes(after, deadline time.Time) (changes []Change, complete bool) {
	const mostWalkers = 4
	w := &walker{top: p.Worktree, after: after, deadline: deadline, helpers: make(chan struct{}, min(runtime.GOMAXPROCS(0), mostWalkers)-1)}
	rules := parseIgnores("", ".git\n.nacre/\nnode_modules/\n__pycache__/\n.venv/\n.idea/\n.*_cache/\n.DS_Store\n*.o\n*.class\n*.log\n*.swp\n*~")
	w.tracked = func() tracked { return nil }
	if p.IsRepository() {
		w.tracked = sync.OnceValue(func() tracked { return parseIndex([]byte(read(p.gitDir, "index"))) })
		rules = append(rules, parseIgnores("", read(p.common, "info", "exclude"))...)
	}
	info, err := os.Stat(p.Worktree)
	if err != nil {
		return nil, false
	}
	w.walk("", info.ModTime(), rules)
	w.walks.Wait()
	changes = slices.Concat(w.changes...)
	slices.SortFunc(changes, func(a, b Change) int {
		if order := b.Time.Compare(a.Time); order != 0 {
			return order
		}
		return strings.Compare(a.Path, b.Path)
	})
	return changes, !w.late.Load()
}

type walker struct {
	top             string
	after, deadline time.Time
	tracked         func() tracked
	entries         atomic.Int64
	late            atomic.Bool
	helpers         chan struct{} // holds one for each goroutine at work beside the first
	walks           sync.WaitGroup
	mutex           sync.Mutex
	changes         [][]Change // of each directory
}

// hasTimeFor counts entries that are about to be looked at.
func (w *walker) hasTimeFor(entries int) bool {
	if w.entries.Add(int64(entries)) > leastEntries && time.Now().After(w.deadline) {
		w.late.Store(true)
	}
	return !w.late.Load()
}

func (w *walker) walk(dir string, modified time.Time, rules ignores) {
	const batch = 128
	if !w.hasTimeFor(0) {
		return
	}
	opened, names, err := listing.Open(filepath.Join(w.top, dir))
	if err != nil {
		return // what cannot be read shows no change
	}
	defer opened.Close()
	if slices.Contains(names, ".gitignore") {
		rules = slices.Concat(rules, parseIgnores(dir, read(w.top, dir, ".gitignore")))
	}
	changes, explained := make([]Change, 0, len(names)), !modified.After(w.after)
	for i, base := range names {
		if i%batch == 0 && !w.hasTimeFor(min(batch, len(names)-i)) {
			explained = true
			break
		}
		info, err := opened.Stat(base)
		if err != nil || base == ".git" {
			continue
		}
		// Making a file changes its directory too, a moment before the file is finished.
		if !explained {
			later := info.Modified.Sub(modified)
			explained = -20*time.Millisecond < later && later < time.Minute
		}
		if !info.Mode.IsDir() && (!info.Modified.After(w.after) || info.Mode&0o100 != 0 && path.Ext(base) == "" && info.Size > 8<<10) {
			continue
		}
		switch name := dir + base; {
		case rules.ignore(name, info.Mode.IsDir()):
		case info.Mode.IsDir():
			w.descend(name+"/", info.Modified, rules)
		default:
			changes = append(changes, Change{name, info.Modified})
		}
	}
	// A new file, even an ignored one, hides a removal that came before it.
	if modified.After(w.after) {
		for _, name := range w.tracked().missing(dir, names) {
			changes, explained = append(changes, Change{name, modified}), true
		}
	}
	if !explained {
		changes = append(changes, Change{path.Clean(dir) + "/", modified})
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.changes = append(w.changes, changes)
}

// descend hands a directory to another goroutine, unless enough are at work.
func (w *walker) descend(dir string, modified time.Time, rules ignores) {
	select {
	case w.helpers <- struct{}{}:
		w.walks.Go(func() {
			w.walk(dir, modified, rules)
			<-w.helpers
		})
	default:
		w.walk(dir, modified, rules)
	}
}
