package ingest

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"nacre/internal/project"
	"nacre/internal/source/agent"
	"nacre/internal/source/agent/transcript"
	"nacre/internal/store/bulk"
)

// transcriptFile is a file that counts, as it is now.
type transcriptFile struct {
	*transcriptRoot
	path             string
	key, stamp, size int64
	modified         int64
}

func newestFirst(a, b transcriptFile) int {
	return cmp.Or(cmp.Compare(b.modified, a.modified), cmp.Compare(a.path, b.path))
}

type transcriptRoot struct {
	bulk.Root
	format transcript.Format
	swept  fs.FileInfo // the directory at the last look at all; nil if there was none
}

// replaced tells of what no watch does: that the root has appeared, or a directory above it has moved.
func (root *transcriptRoot) replaced() bool {
	now, err := os.Stat(root.Dir)
	return err == nil && !os.SameFile(now, root.swept)
}

// follower knows which transcripts may have changed. A one-shot command looks at
// them all. A server asks the kernel, and where it cannot, looks at the latest few
// and gives a hundredth of its time to looking at all. Nothing runs between calls.
type follower struct {
	watching bool
	notifier *notifier // nil if there is none

	own      []bulk.Root
	roots    []*transcriptRoot
	store    *bulk.Store
	latest   []transcriptFile
	due      time.Time // of the next look at all
	sweptNow bool
}

// WatchTranscripts is for a process that will catch up many times.
func (in *Ingester) WatchTranscripts() { in.follower.watching = true }

// ownRoots are those that this environment names. They need not exist.
func (f *follower) ownRoots() []bulk.Root {
	if f.own == nil || !time.Now().Before(f.due) {
		f.own = nil
		for _, each := range agent.WithTranscripts() {
			for _, dir := range each.Transcripts.Roots() {
				f.own = append(f.own, bulk.Root{Agent: each.Name, Dir: dir})
			}
		}
	}
	return f.own
}

// distrust makes the next look a look at all.
func (f *follower) distrust() { f.due = time.Time{} }

func (f *follower) stop() {
	f.notifier.close()
	f.notifier = nil
	f.distrust()
}

// suspects gives the files that may have changed since the last call.
func (f *follower) suspects(roots []bulk.Root, store *bulk.Store) (files []transcriptFile) {
	sameRoot := func(a *transcriptRoot, b bulk.Root) bool { return a.Root == b }
	slices.SortFunc(roots, func(a, b bulk.Root) int { return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Dir, b.Dir)) })
	if f.sweptNow = store != f.store || !time.Now().Before(f.due) || !slices.EqualFunc(f.roots, roots, sameRoot); !f.sweptNow {
		if files, complete := f.sinceLastLook(); complete {
			return files
		}
	}
	f.store, f.roots, f.sweptNow = store, nil, true
	agents := agent.WithTranscripts()
	for _, root := range roots {
		found := &transcriptRoot{Root: root} // with no format, if a newer nacre saved it
		if i := slices.IndexFunc(agents, func(a agent.Agent) bool { return a.Name == root.Agent }); i >= 0 {
			found.format = agents[i].Transcripts.Format
		}
		f.roots = append(f.roots, found)
	}
	return f.sweep()
}

func (f *follower) sinceLastLook() (files []transcriptFile, complete bool) {
	if f.notifier == nil {
		for _, file := range f.latest {
			files = append(files, f.find(file.transcriptRoot, file.path)...)
		}
		return files, true
	}
	paths, complete := f.notifier.drain()
	for _, root := range f.roots {
		if root.replaced() {
			return nil, false
		}
		for _, path := range paths {
			if root.format.Database {
				path = strings.TrimSuffix(path, "-wal")
			}
			if project.Within(path, root.Dir) {
				files = append(files, f.find(root, path)...)
			}
		}
	}
	slices.SortFunc(files, func(a, b transcriptFile) int { return cmp.Compare(a.key, b.key) })
	return slices.CompactFunc(files, func(a, b transcriptFile) bool { return a.key == b.key }), complete && !f.notifier.failed()
}

func (f *follower) sweep() (files []transcriptFile) {
	const (
		latestFew = 16
		longest   = 2 * time.Second
		// The kernel is silent about what another machine writes to a shared disk.
		withNotifier = 5 * time.Minute
	)
	if f.stop(); f.watching {
		f.notifier = newNotifier()
	}
	began := time.Now()
	for _, root := range f.roots {
		root.swept, _ = os.Stat(root.Dir)
		files = append(files, f.find(root, root.Dir)...)
	}
	if f.notifier.failed() {
		f.stop()
	}
	switch {
	case f.notifier != nil:
		f.due = began.Add(withNotifier)
	case f.watching && len(files) > 4*latestFew:
		f.due = began.Add(min(100*time.Since(began), longest))
		f.latest = slices.Clone(slices.SortedFunc(slices.Values(files), newestFirst)[:latestFew])
	}
	return files
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
