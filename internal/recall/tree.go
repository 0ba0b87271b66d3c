package recall

import (
	"os"
	"path/filepath"
	"slices"
	"sort"
	"sync"
	"time"

	"nacre/internal/config"
	"nacre/internal/project"
	"nacre/internal/timeline"
)

// How long one question may spend on files' times. A briefing gets more, since they are its main evidence.
const (
	treeTime         = 30 * time.Millisecond
	briefingTreeTime = 55 * time.Millisecond
)

// tree is what has changed in a worktree.
type tree struct {
	changes  []project.Change
	complete bool
}

// readTree starts to read a worktree, and gives a function that waits for it.
func readTree(p project.Project, deadline time.Time) func() *tree {
	read := sync.OnceValue(func() *tree {
		changes, complete := p.Changes(time.Time{}, deadline)
		return &tree{changes, complete}
	})
	if p.IsRepository() { // any other directory may be a whole home, with nothing to check
		go read()
	}
	return read
}

// worktree reads each one once for a question.
func (t *tracer) worktree(p project.Project) *tree {
	if t.treeDeadline.IsZero() {
		t.treeDeadline = time.Now().Add(treeTime)
	}
	if t.trees[p.Worktree] == nil {
		t.trees[p.Worktree] = readTree(p, t.treeDeadline)
	}
	return t.trees[p.Worktree]()
}

func (t *tree) after(moment time.Time) []project.Change {
	return t.changes[:sort.Search(len(t.changes), func(i int) bool { return !t.changes[i].Time.After(moment) })]
}

// Modified is what files' times tell of the time between two runs.
type Modified struct {
	Files []string // whose last change lies between the two, newest first
	// Unrecorded says that one of them changed while no command ran, and not by an agent's edit.
	Unrecorded bool
	// FilesUnsure says that there may have been others: files have changed again, or not all were checked.
	FilesUnsure bool
}

// treeAround gives the worktree whose files' times can tell what was done between two runs.
func (t *tracer) treeAround(first, last *attempt) (here project.Project, ok bool) {
	if !filepath.IsAbs(first.dir) || !first.Start.Known || !last.Start.Known || t.ingester.Policy.IgnoresDir(first.dir) {
		return here, false
	}
	here = project.Find(first.dir)
	// Files in those change all the time, whatever is run.
	return here, here.IsRepository() || !project.Within(config.ExpandHome("~"), first.dir) && !project.Within(os.TempDir(), first.dir)
}

// readAhead starts on the first worktree that is likely to be needed, while the search goes on.
func (t *tracer) readAhead(e *episode) {
	if len(t.trees) > 0 || e.pass == nil {
		return
	}
	if here, ok := t.treeAround(e.failure, e.pass); ok && here.IsRepository() {
		t.trees[here.Worktree] = readTree(here, time.Now().Add(treeTime))
	}
}

func (t *tracer) modified(first, last *attempt, between Interval) (found Modified) {
	here, ok := t.treeAround(first, last)
	if !ok {
		return Modified{FilesUnsure: true}
	}
	tree := t.worktree(here)
	found.FilesUnsure = !tree.complete
	for _, change := range tree.after(first.ended()) {
		if !change.Time.Before(last.Started()) {
			found.FilesUnsure = true
			continue
		}
		found.Files = append(found.Files, change.Path)
		found.Unrecorded = found.Unrecorded || !between.accountsFor(change)
	}
	found.Files = t.shownPaths(found.Files)
	return found
}

func (i Interval) accountsFor(change project.Change) bool {
	const clockTick = 10 // milliseconds, by which a file's time may lag
	at := change.Time.UnixMilli()
	return i.Partial || len(i.Edits)+len(i.Checkouts) > 0 || slices.ContainsFunc(i.Steps, func(step timeline.Run) bool {
		return step.Start.Value-clockTick <= at && (!step.Duration.Known || at <= step.Start.Value+step.Duration.Value+clockTick)
	})
}

// ShownPaths is how many of a list of files have their names; the rest are empty, and only counted.
const ShownPaths = 5

func (t *tracer) shownPaths(paths []string) []string {
	for i, path := range paths {
		if paths[i] = ""; i < ShownPaths {
			paths[i] = t.ingester.Scrubber.Name(timeline.ValidText(path)).String()
		}
	}
	return paths
}
