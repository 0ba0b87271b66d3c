package project

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestIgnoreRules(t *testing.T) {
	rules := slices.Concat(parseIgnores("", "\uFEFF*.tmp\r\n!keep.tmp\n/out\nbuild/\ndocs/**/*.html\n**/gen/x\n# a\n"), parseIgnores("sub/", "/local"))
	for want, names := range map[bool]string{
		true:  "a.tmp sub/a.tmp out sub/build/ docs/a.html docs/a/b/c.html gen/x a/gen/gen/x sub/local",
		false: "keep.tmp sub/out build sub/docs/a.html docs/a/b.md gen/y sub/a/local",
	} {
		for name := range strings.FieldsSeq(names) {
			applying := rules[:len(rules)-1]
			if strings.HasPrefix(name, "sub/") {
				applying = rules
			}
			if path, isDir := strings.CutSuffix(name, "/"); applying.ignore(path, isDir) != want {
				t.Errorf("%s is not ignored=%v", name, want)
			}
		}
	}
}

func TestChangesAreEditsAndRemovalsThatGitWouldSee(t *testing.T) {
	top, then := t.TempDir(), time.Now().Add(-time.Hour)
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	write := func(names ...string) {
		for _, name := range names {
			check(os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
			check(os.WriteFile(filepath.Join(top, name), []byte("out/\n"), 0o600))
		}
	}
	write(".git/HEAD", ".gitignore", "a/same.go", "a/edited.go", "b/removed.go", "b/same.go")
	check(filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error { return os.Chtimes(path, then, then) }))
	write("a/edited.go", "a/new.go", "a/new.o", "out/built", ".git/index")
	check(os.Remove(filepath.Join(top, "b/removed.go")))
	changes, complete := Find(top).Changes(then.Add(time.Minute), then)
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	if slices.Sort(paths); !complete || !slices.Equal(paths, []string{"a/edited.go", "a/new.go", "b/"}) {
		t.Errorf("got %q, complete: %v", paths, complete)
	}
}

func TestALargeWorktreeIsCheckedOnlyUntilTheDeadline(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	const files = leastEntries + 200
	for i := range files {
		if err := os.WriteFile(filepath.Join(top, fmt.Sprint(i)), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if changes, complete := Find(top).Changes(time.Time{}, time.Now().Add(-time.Second)); complete || len(changes) == 0 || len(changes) > leastEntries {
		t.Errorf("out of time: %d changes, complete: %v", len(changes), complete)
	}
	if changes, complete := Find(top).Changes(time.Time{}, time.Now().Add(time.Hour)); !complete || len(changes) < files {
		t.Errorf("in time: %d changes, complete: %v", len(changes), complete)
	}
}

func TestARemovedFileIsNamedThoughALogFollowedIt(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	for _, version := range []string{"2", "3", "4"} {
		top, long := t.TempDir(), strings.Repeat("n", 200)
		script := exec.Command("sh", "-ec", `git init -q; mkdir lib old; touch helper.py kept.py sparse.py lib/$1 lib/z old/a old/b
			git add .; git update-index --index-version $0
			[ $0 = 2 ] || { git update-index --skip-worktree sparse.py; rm sparse.py; }
			rm -r helper.py old lib/z; find . -type f -exec touch -t 200001010000 {} +; touch debug.log lib/a.o`, version, long)
		script.Dir, script.Env = top, []string{"HOME=" + top, "PATH=" + os.Getenv("PATH")}
		if out, err := script.CombinedOutput(); err != nil {
			t.Fatal(err, string(out))
		}
		changes, _ := Find(top).Changes(time.Now().Add(-time.Hour), time.Now())
		var paths []string
		for _, change := range changes {
			paths = append(paths, change.Path)
		}
		if slices.Sort(paths); !slices.Equal(paths, []string{"helper.py", "lib/z", "old/"}) {
			t.Errorf("index version %s: got %q", version, paths)
		}
	}
}
