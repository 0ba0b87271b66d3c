package ingest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// notifier asks inotify what has changed. Libraries read its queue in the background,
// which wakes an idle server at every write and can miss one made just before a call.
// Its methods do nothing on nil.
type notifier struct {
	fd    int
	mutex sync.Mutex
	dirs  map[int32][]string // by watch; links can give a directory several names
	full  bool
}

// newNotifier gives nil if the user has no more of them.
func newNotifier() *notifier {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	return &notifier{fd: fd, dirs: map[int32][]string{}}
}

func (n *notifier) close() {
	if n != nil {
		_ = unix.Close(n.fd)
	}
}

// watch is safe for concurrent use.
func (n *notifier) watch(dir string) {
	if n == nil {
		return
	}
	const mostWatches = 20_000 // the rest of the user's allowance is for their editor
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.full = n.full || len(n.dirs) >= mostWatches; n.full {
		return
	}
	watch, err := unix.InotifyAddWatch(n.fd, dir, unix.IN_ONLYDIR|unix.IN_CREATE|unix.IN_MODIFY|unix.IN_ATTRIB|unix.IN_MOVED_TO|unix.IN_MOVE_SELF)
	n.full = errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.ENOMEM)
	if err == nil && !slices.Contains(n.dirs[int32(watch)], dir) {
		n.dirs[int32(watch)] = append(n.dirs[int32(watch)], dir)
	}
}

// failed reports whether some directory could not be watched.
func (n *notifier) failed() bool { return n != nil && n.full }

// drain gives the paths that changed since the last call, and whether those are all.
func (n *notifier) drain() (paths []string, complete bool) {
	var buffer [4096]byte
	changed := map[string]bool{}
	for {
		size, err := unix.Read(n.fd, buffer[:])
		if err != nil {
			return slices.Collect(maps.Keys(changed)), errors.Is(err, unix.EAGAIN)
		}
		for events := buffer[:size]; len(events) > 0; {
			watch, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			name := string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00"))
			if events = events[end:]; mask&(unix.IN_Q_OVERFLOW|unix.IN_MOVE_SELF|unix.IN_IGNORED) != 0 {
				return nil, false
			}
			for _, dir := range n.dirs[watch] {
				changed[filepath.Join(dir, name)] = true
			}
		}
	}
}
