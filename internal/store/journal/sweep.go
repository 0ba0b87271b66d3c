package journal

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/safefile"
)

// Sweep removes the half-written files of recorders that were killed at least age ago.
func Sweep(dirs config.Dirs, age time.Duration) {
	entries, _ := os.ReadDir(Dir(dirs))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), safefile.TempPrefix) && time.Since(info.ModTime()) >= age {
			_ = os.Remove(filepath.Join(Dir(dirs), entry.Name()))
		}
	}
}
