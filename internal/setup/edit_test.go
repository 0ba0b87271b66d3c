//go:build unix

package setup

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"nacre/internal/testkit"
)

func bareHome(t *testing.T) *testkit.Home { return &testkit.Home{T: t, Dir: t.TempDir()} }

func appendPlus(old []byte) ([]byte, error) { return append(old, '+'), nil }

func TestEditKeepsModeOwnerAndLink(t *testing.T) {
	home := bareHome(t)
	target := home.Write("dotfiles/rc", "mine")
	home.Check(os.Chmod(target, 0o754))
	owner := os.Getuid()
	if os.Chown(target, 1234, 1234) == nil {
		owner = 1234
	}
	home.Check(os.Symlink("dotfiles/rc", home.Path("rc")))

	changed, err := editFile(home.Path("rc"), appendPlus)
	home.Check(err)
	info, err := os.Lstat(target)
	home.Check(err)
	uid := int(info.Sys().(*syscall.Stat_t).Uid)
	if got := home.Read("dotfiles/rc"); !changed || got != "mine+" || info.Mode() != 0o754 || uid != owner {
		t.Errorf("changed %v, content %q, mode %v, owner %d", changed, got, info.Mode(), uid)
	}
}

func TestEditWritesAndRemovesThroughDanglingLinks(t *testing.T) {
	home := bareHome(t)
	home.Check(os.Symlink("dotfiles/deep", home.Path("dir")))
	home.Check(os.Symlink(home.Path("dir/rc"), home.Path("rc")))
	_, err := editFile(home.Path("rc"), appendPlus)
	home.Check(err)
	if got := home.Read("dotfiles/deep/rc"); got != "+" {
		t.Errorf("the target holds %q", got)
	}

	_, err = editFile(home.Path("rc"), func([]byte) ([]byte, error) { return nil, errRemoveFile })
	home.Check(err)
	_, err = os.Readlink(home.Path("rc"))
	home.Check(err)
	if left, _ := os.ReadDir(home.Path("dotfiles/deep")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestEditStartsAgainAfterAnotherWriter(t *testing.T) {
	for writes, want := range map[int]string{2: "a!!+", editAttempts: "a" + strings.Repeat("!", editAttempts)} {
		home := bareHome(t)
		left := writes
		_, err := editFile(home.Write("state", "a"), func(old []byte) ([]byte, error) {
			if left--; left >= 0 {
				home.Append("state", "!")
			}
			return appendPlus(old)
		})
		files, _ := filepath.Glob(home.Path("*"))
		if got := home.Read("state"); got != want || (err != nil) != (writes == editAttempts) || len(files) != 1 {
			t.Errorf("after %d writes: %q, %v, %v", writes, got, err, files)
		}
	}
}

func TestEditNamesWhatStopsIt(t *testing.T) {
	home := bareHome(t)
	home.Check(os.Chmod(home.Write("locked", "mine"), 0o444))
	home.Check(os.Symlink(os.DevNull, home.Path("null")))
	home.Check(os.Symlink("loop", home.Path("loop")))
	for name, want := range map[string]string{
		"locked": "read-only", "null": "not a regular file", "loop": "too many links", "locked/below": "not a directory",
	} {
		_, err := editFile(home.Path(name), appendPlus)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), home.Path(name)) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	changed, err := editFile(home.Path("locked"), func(old []byte) ([]byte, error) { return old, nil })
	if changed || err != nil {
		t.Errorf("a read-only file that needs no change gave %v, %v", changed, err)
	}
}
