package transcript

import (
	"path/filepath"
	"strings"
)

// Omp reads the files under oh-my-pi's sessions directory, which are in pi's format.
func Omp() Format {
	log := jsonLines(func(log *lineLog) lineParser { return &pi{lineLog: log, name: ompName} })
	return Format{kinds: []kind{{"*/*.jsonl", log}, {"*/*Z_*/*.jsonl", log}, {"*/*Z_*/*/*.jsonl", log}}}
}

// isOmpPath tells oh-my-pi's older files, which have no title record, from pi's, whose folders are named --like-this--.
func isOmpPath(file string) bool {
	folder := filepath.Base(filepath.Dir(file))
	return containsAny(filepath.ToSlash(file), "/.omp/", "/omp/sessions/", "/omp/profiles/") ||
		strings.HasPrefix(folder, "-") && !strings.HasPrefix(folder, "--") || ompParent(file) != ""
}

// ompParent gives the session whose folder a subagent's file is in.
func ompParent(file string) string {
	for _, dir := range []string{filepath.Dir(file), filepath.Dir(filepath.Dir(file))} {
		if dated, _ := filepath.Match("[0-9]*T*Z_*", filepath.Base(dir)); dated {
			return piID(dir)
		}
	}
	return ""
}
