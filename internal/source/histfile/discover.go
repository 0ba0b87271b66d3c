package histfile

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"nacre/internal/config"
)

// Found is a history on this machine. Format is empty if only its content can tell.
type Found struct{ Path, Format string }

// Discover lists the histories in the usual places, each once under its real path.
func Discover() []Found {
	var found []Found
	look := func(path, format string) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return
		}
		path = RealPath(path)
		if !slices.ContainsFunc(found, func(other Found) bool { return other.Path == path }) {
			found = append(found, Found{path, format})
		}
	}
	for _, format := range Formats() {
		if format.usual != nil {
			for _, path := range format.usual() {
				look(path, format.Name)
			}
		}
	}
	if path := config.ExpandHome(os.Getenv("HISTFILE")); filepath.IsAbs(path) {
		look(path, "")
	}
	return found
}

// RealPath gives the one name of a file that links and relative paths lead to.
func RealPath(path string) string {
	if path == Stdin {
		return path
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// filesIn lists the files of a directory whose names end in suffix.
func filesIn(dir, suffix string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// onWindows gives a path under %APPDATA% there, and otherwise unix.
func onWindows(underAppData, unix string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("APPDATA"), underAppData)
	}
	return unix
}
