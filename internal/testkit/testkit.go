// Package testkit runs the built binary as a user would, in a home of its own.
package testkit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// build goes through "go tool", which keeps the linked binary in Go's cache, so
// that every test package shares one build.
var build = sync.OnceValues(func() (string, error) {
	// Go's test cache notes the directories that a test lists, and so learns that results depend on all the source.
	if module, err := exec.Command("go", "env", "GOMOD").Output(); err == nil {
		_ = filepath.WalkDir(filepath.Dir(strings.TrimSpace(string(module))), func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == ".git" {
				return fs.SkipDir
			}
			return err
		})
	}
	// Two packages that both missed the cache would write the binary while one of them runs it.
	turn := flock.New(filepath.Join(os.TempDir(), fmt.Sprint("nacre-test-build-", os.Getuid())))
	if err := turn.Lock(); err != nil {
		return "", err
	}
	defer turn.Close()
	out, err := exec.Command("go", "tool", "-n", "nacre").Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", errors.New(string(failed.Stderr))
	}
	return strings.TrimSpace(string(out)), err
})

// Binary gives the path of nacre, built from the current source. It must not be changed.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatalf("building nacre: %v", err)
	}
	return path
}

// Home is a throwaway home directory and the whole environment that goes with it.
type Home struct {
	T   testing.TB
	Dir string
	Env []string
}

// NewHome makes an empty home, with nacre first on its PATH.
func NewHome(t testing.TB) *Home {
	t.Helper()
	parent, err := os.MkdirTemp("", "home") //nolint:usetesting // t.TempDir fails a test if a detached recorder writes after it
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	dir := filepath.Join(parent, "user")
	if err == nil {
		err = os.Mkdir(dir, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Dir(Binary(t)) + string(filepath.ListSeparator) + os.Getenv("PATH")
	home := &Home{T: t, Dir: dir, Env: []string{"HOME=" + dir, "PATH=" + path, "TZ=UTC", "LANG=C.UTF-8", "TMUX_TMPDIR=" + dir}}
	t.Cleanup(func() { remove(parent) })
	return home
}

// remove outlasts a detached recorder or maintainer that is still writing.
func remove(dir string) {
	for range 100 {
		if os.RemoveAll(dir) == nil {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// Path joins parts onto the home directory.
func (h *Home) Path(parts ...string) string {
	return filepath.Join(append([]string{h.Dir}, parts...)...)
}

// Write replaces a file's content, and gives its path.
func (h *Home) Write(name, content string) string { return h.write(name, content, os.O_TRUNC) }

// Append adds to a file, and gives its path.
func (h *Home) Append(name, content string) string { return h.write(name, content, os.O_APPEND) }

func (h *Home) write(name, content string, mode int) string {
	h.T.Helper()
	path := h.Path(name)
	h.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	h.Check(err)
	_, err = file.WriteString(content)
	h.Check(errors.Join(err, file.Close()))
	return path
}

// Read gives a file's content.
func (h *Home) Read(name string) string {
	h.T.Helper()
	data, err := os.ReadFile(h.Path(name))
	h.Check(err)
	return string(data)
}

// Check ends the test if err is not nil.
func (h *Home) Check(err error) {
	h.T.Helper()
	if err != nil {
		h.T.Fatal(err)
	}
}

// Command prepares nacre to run in the home directory.
func (h *Home) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary(h.T), args...)
	cmd.Dir, cmd.Env = h.Dir, h.Env
	return cmd
}

// Result is what a finished command printed, and its exit status.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Finish runs a prepared command to its end.
func (h *Home) Finish(cmd *exec.Cmd) Result {
	h.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		h.T.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Try runs nacre, which may fail.
func (h *Home) Try(args ...string) Result {
	h.T.Helper()
	return h.Finish(h.Command(args...))
}

// Run runs nacre, which must succeed, and gives its standard output.
func (h *Home) Run(args ...string) string {
	h.T.Helper()
	result := h.Try(args...)
	if result.Status != 0 {
		h.T.Fatalf("nacre %q: exit status %d\n%s", args, result.Status, result.Stderr)
	}
	return result.Stdout
}

// Object is one line of nacre's JSON output.
type Object = map[string]any

// JSON runs nacre and decodes each line that it prints.
func (h *Home) JSON(args ...string) []Object {
	h.T.Helper()
	var objects []Object
	for line := range strings.Lines(h.Run(args...)) {
		var object Object
		h.Check(json.Unmarshal([]byte(line), &object))
		objects = append(objects, object)
	}
	return objects
}

// FilesHolding lists the files in nacre's data and cache directories that contain text.
func (h *Home) FilesHolding(text string) []string {
	var found []string
	for _, dir := range []string{".local/share/nacre", ".cache/nacre"} {
		_ = filepath.WalkDir(h.Path(dir), func(path string, _ fs.DirEntry, _ error) error {
			if data, err := os.ReadFile(path); err == nil && bytes.Contains(data, []byte(text)) {
				found = append(found, path)
			}
			return nil
		})
	}
	return found
}

// Eventually polls until done gives true, and ends the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
