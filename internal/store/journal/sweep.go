package journal

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/safefile"
)

// Sweep removes the half-written files of recorders that were killed at least age ago,
// and the notes of commands that never ran.
func Sweep(dirs config.Dirs, age time.Duration) {
	removeOld(Dir(dirs), safefile.TempPrefix, age)
	removeOld(expectedDir(dirs), "", expectedLife)
}

func removeOld(dir, prefix string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), prefix) && time.Since(info.ModTime()).Abs() >= age {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
