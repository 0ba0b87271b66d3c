package journal

import (
	"os"
	"path/filepath"
	"time"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/timeline"
)

// expectedLife outlasts any command that an agent waits for, and the wait for its approval.
const expectedLife = 12 * time.Hour

func expectedDir(dirs config.Dirs) string { return filepath.Join(dirs.Data, "expected") }

// Expect notes where and when an agent asked for a command. That may yet be refused, so no reader sees it.
func Expect(dirs config.Dirs, event Event[scrub.Text]) error {
	removeOld(expectedDir(dirs), "", expectedLife)
	return write(filepath.Join(expectedDir(dirs), event.Run.String()), event)
}

// TakeExpected gives back such a note, once.
func TakeExpected(dirs config.Dirs, run timeline.ID) (event Event[string], found bool) {
	filed, err := Read(filepath.Join(expectedDir(dirs), run.String()))
	return filed.Event, err == nil && os.Remove(filed.Path) == nil
}

// DropExpected removes the notes that name a directory, which may be one that was just forgotten.
func DropExpected(dirs config.Dirs) {
	entries, _ := os.ReadDir(expectedDir(dirs))
	for _, entry := range entries {
		if note, err := Read(filepath.Join(expectedDir(dirs), entry.Name())); err == nil && !note.Hidden {
			_ = os.Remove(note.Path)
		}
	}
}
