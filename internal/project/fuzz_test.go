package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzIgnores(f *testing.F) {
	f.Add("\uFEFF*.o\r\n!/a/**/[!b]/\n# c\n\\", "a/b/c.o")
	f.Fuzz(func(t *testing.T, text, name string) {
		if !fs.ValidPath(name) {
			return
		}
		// Whatever it makes of the others, the last rule decides.
		parseIgnores("", text).ignore(name, true)
		if !parseIgnores("", text+"\n*").ignore(name, false) || parseIgnores("", text+"\n!*").ignore(name, false) {
			t.Error("an earlier rule decided")
		}
	})
}

func FuzzGitFiles(f *testing.F) {
	commit, dir := strings.Repeat("a", 40), f.TempDir()
	f.Add("ref: refs/heads/main\n", commit+" refs/heads/main\n", "0 "+commit+" A <a@b> 5 +0000\tcommit: x\n")
	f.Fuzz(func(t *testing.T, head, refs, log string) {
		for name, text := range map[string]string{"HEAD": head, "packed-refs": refs, "logs/HEAD": log} {
			path := filepath.Join(dir, ".git", name)
			if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
				t.Fatal("cannot write", path)
			}
		}
		found := Find(dir)
		_, current := found.Head()
		for _, commit := range []string{current, found.Reflog().Between(Moment{5, current}, Moment{9, current}).CommitAt(7)} {
			if strings.Trim(commit, "0123456789abcdef") != "" {
				t.Errorf("%q is no commit", commit)
			}
		}
	})
}
