package journal

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"nacre/internal/background"
	"nacre/internal/config"
	"nacre/internal/safefile"
)

// A Cause is why runs are being lost. It is a fixed phrase, never a user's text.
type Cause string

// The causes. Each is under 60 bytes: see [NoteFailure].
const (
	DiskFull    Cause = "the disk is full"
	NotWritable Cause = "the data directory cannot be written to"
	BadSettings Cause = "the settings do not load"
	BadPauses   Cause = "pauses.json does not load"
)

// CauseOf explains an error from [Add].
func CauseOf(err error) Cause {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return DiskFull
	}
	return NotWritable
}

// Conclude follows a recorder's attempt to file a run. Nobody sees its error, so a loss is noted
// for [Failure]. Now and then it counts the journal, and has a long one folded.
func Conclude(dirs config.Dirs, cause Cause, err error) error {
	const checkEvery, backlog = 32, 300
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) { // the store is being deleted, which is no fault
			NoteFailure(dirs, cause)
		}
		return err
	}
	ClearFailure(dirs)
	if rand.IntN(checkEvery) == 0 {
		if waiting, _ := List(dirs); len(waiting) >= backlog {
			return background.Maintain(dirs)
		}
	}
	return nil
}

// failureNotes are the places for the note, each likely to be writable when the
// ones before it are not. None follows TMPDIR, which readers may not be given.
func failureNotes(dirs config.Dirs) [3]string {
	store := sha256.Sum256([]byte(dirs.Data))
	name := fmt.Sprintf("nacre-failing-%x", store[:8])
	return [...]string{filepath.Join(dirs.Data, "failing"), "/tmp/" + name, "/dev/shm/" + name}
}

// NoteFailure records that a run was lost, unless an earlier loss is still noted.
// The note is a symbolic link to the cause: making one is atomic, and a short one
// needs no block of a full disk.
func NoteFailure(dirs config.Dirs, cause Cause) {
	if _, _, failing := Failure(dirs); failing {
		return
	}
	_ = os.MkdirAll(dirs.Data, safefile.DirMode) // if not, another place serves
	for _, note := range failureNotes(dirs) {
		if os.Symlink(string(cause), note) == nil {
			return
		}
	}
}

// ClearFailure records that recording works.
func ClearFailure(dirs config.Dirs) {
	for _, note := range failureNotes(dirs) {
		_ = os.Remove(note) // there is seldom one
	}
}

// Failure tells whether runs are being lost, since when, and why the first was.
func Failure(dirs config.Dirs) (since time.Time, cause string, failing bool) {
	for _, note := range failureNotes(dirs) {
		info, err := os.Lstat(note)
		if err != nil {
			continue
		}
		// Anyone can make a link in a shared directory, so only our own phrases are passed on.
		switch cause, _ := os.Readlink(note); Cause(cause) {
		case DiskFull, NotWritable, BadSettings, BadPauses:
			return info.ModTime(), cause, true
		}
	}
	return time.Time{}, "", false
}
