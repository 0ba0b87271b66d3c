package ingest

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nacre/internal/listing"
	"nacre/internal/source/histfile"
)

func (root *transcriptRoot) relative(path string) string {
	return cmp.Or(strings.TrimLeft(path[len(root.Dir):], `/\`), ".")
}

// find gives the files that count at or below a path.
func (f *follower) find(root *transcriptRoot, path string) []transcriptFile {
	relative := root.relative(path)
	if root.format.Counts(relative) {
		return root.addTarget(nil, path)
	} else if !root.format.Enters(relative) {
		return nil
	}
	w := transcriptWalk{root: root, notifier: f.notifier, spare: make(chan struct{}, 3)}
	w.walk(path)
	w.helpers.Wait()
	return slices.Concat(w.found...)
}

// transcriptWalk looks at every file of a root. Nothing less will do, since adding to a file leaves its directory unchanged.
type transcriptWalk struct {
	root     *transcriptRoot
	notifier *notifier
	spare    chan struct{}
	helpers  sync.WaitGroup
	mutex    sync.Mutex
	found    [][]transcriptFile
}

// share hands work to another goroutine, unless enough are at work.
func (w *transcriptWalk) share(group *sync.WaitGroup, work func()) {
	select {
	case w.spare <- struct{}{}:
		group.Go(func() { work(); <-w.spare })
	default:
		work()
	}
}

func (w *transcriptWalk) walk(dir string) {
	const batch = 256     // one project may have most of the files
	w.notifier.watch(dir) // first, so that no change falls between looking and watching
	opened, names, err := listing.Open(dir)
	if err != nil {
		return
	}
	defer opened.Close()
	var batches sync.WaitGroup
	for ; len(names) > batch; names = names[batch:] {
		some := names[:batch]
		w.share(&batches, func() { w.look(opened, dir, some) })
	}
	w.look(opened, dir, names)
	batches.Wait()
}

func (w *transcriptWalk) look(opened listing.Directory, dir string, names []string) {
	found := make([]transcriptFile, 0, len(names))
	for _, name := range names {
		path := dir + string(filepath.Separator) + name
		below := w.root.relative(path)
		counts := w.root.format.Counts(below)
		if !counts && !w.root.format.Enters(below) {
			continue
		}
		switch entry, err := opened.Stat(name); {
		case err != nil:
		case counts && entry.Mode.IsRegular():
			found = append(found, w.root.file(path, entry))
		case counts && !entry.Mode.IsDir():
			found = w.root.addTarget(found, path)
		case entry.Mode&(fs.ModeDir|fs.ModeSymlink) != 0 && w.root.format.Enters(below):
			w.share(&w.helpers, func() { w.walk(path) })
		}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.found = append(w.found, found)
}

// addTarget puts a file in a list, if it is a regular one or a link to one.
func (root *transcriptRoot) addTarget(files []transcriptFile, path string) []transcriptFile {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return append(files, root.file(path, listing.EntryOf(info)))
	}
	return files
}

func (root *transcriptRoot) file(path string, entry listing.Entry) transcriptFile {
	file := transcriptFile{transcriptRoot: root, path: path, key: hashOf(root.Agent, path), size: entry.Size, modified: entry.Modified.UnixNano()}
	if file.stamp = (file.modified*1_000_003+file.size)*1_000_003 + int64(entry.Mode); root.format.Database {
		stamp, written := histfile.Stamp(path)
		file.stamp, file.modified = hashOf(stamp), written.UnixNano()
	}
	return file
}
