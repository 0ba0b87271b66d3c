package setup

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"nacre/internal/config"
	"nacre/internal/project"
	"nacre/internal/safefile"
)

// Self gives the running binary's absolute path. If it was reached through a
// link, such as a package manager's, that is the path: it outlasts an upgrade.
func Self() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", err
	}
	reached, _ := exec.LookPath(os.Args[0]) // on ErrDot it still gives the path
	if reached, err := filepath.Abs(reached); err == nil && sameFile(reached, running) && (!IsTemporary(reached) || IsTemporary(running)) {
		return reached, nil
	}
	return running, nil
}

// IsTemporary says that a binary will not stay: it is in the temporary
// directory, as with go run, or in Go's build cache.
func IsTemporary(binary string) bool {
	const cacheKeyLength = 64
	home := realPath(config.Home())
	for _, path := range []string{filepath.Join(realPath(filepath.Dir(binary)), filepath.Base(binary)), realPath(binary)} {
		dirs := strings.Split(filepath.Dir(path), string(filepath.Separator))
		if key, cached := strings.CutSuffix(dirs[len(dirs)-1], "-d"); cached && len(key) == cacheKeyLength ||
			slices.ContainsFunc(dirs, func(dir string) bool { return strings.TrimRight(dir, "0123456789") == "go-build" }) {
			return true
		}
		for _, temp := range []string{realPath(os.TempDir()), realPath("/tmp")} {
			// A home that is itself in there lasts as long as the files that name the binary.
			if project.Within(path, temp) && (!project.Within(home, temp) || !project.Within(path, home)) {
				return true
			}
		}
	}
	return false
}

// LastingPath is where [InstallSelf] puts its copy.
func LastingPath() string {
	if runtime.GOOS == "windows" {
		return config.Home(".local/bin/nacre.exe")
	}
	return config.Home(".local/bin/nacre")
}

// InstallSelf copies a binary to [LastingPath], and says whether that changed
// anything. It replaces only a copy of its own making.
func InstallSelf(binary string) (changed bool, err error) {
	content, err := os.ReadFile(binary)
	if err != nil {
		return false, err
	}
	path := LastingPath()
	if old, _ := os.ReadFile(path); bytes.Equal(old, content) {
		return false, nil
	}
	err = withLedger(func(l *ledger) error {
		if !missing(path) && !l.created(path) {
			return fmt.Errorf("%s is another build, which setup did not put there; run that one, or remove it first", path)
		}
		l.expect(path)
		return safefile.WriteWith(path, func(file *os.File) error {
			_, err := file.Write(content)
			return errors.Join(err, file.Chmod(0o755), file.Sync())
		})
	})
	return err == nil, err
}

// UninstallSelf removes the copy that [InstallSelf] made, and says whether there was one.
func UninstallSelf() (removed bool, err error) {
	err = withLedger(func(l *ledger) error {
		if path := LastingPath(); l.created(path) && !missing(path) {
			err := os.Remove(path)
			removed = err == nil
			return err
		}
		return nil
	})
	return removed, err
}
