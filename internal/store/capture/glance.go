package capture

import (
	"os"
	"path/filepath"
	"time"

	"nacre/internal/config"
	"nacre/internal/timeline"
)

// Glance is what can be told of a capture without reading its lines.
type Glance struct {
	Bytes   int // of text
	Changed time.Time
}

// GlanceAt gives the zero Glance for a capture that is gone.
func GlanceAt(dirs config.Dirs, run timeline.ID) (glance Glance) {
	dir := runDir(dirs, run)
	var s state
	_ = load(filepath.Join(dir, stateName), &s) // without it, only the last few lines go uncounted
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		info, err := file.Info()
		if err != nil {
			continue
		}
		if filepath.Ext(file.Name()) == ".txt" {
			glance.Bytes += int(info.Size())
		}
		if info.ModTime().After(glance.Changed) {
			glance.Changed = info.ModTime()
		}
	}
	if glance.Bytes += len(s.Screen.Text); s.Withheld != "" {
		glance.Bytes = 0
	}
	return glance
}
