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

func FuzzIndex(f *testing.F) {
	for _, version := range "\x02\x04" {
		f.Add([]byte("DIRC\x00\x00\x00" + string(version) + "\x00\x00\x00\x02" + strings.Repeat("\x00", 61) + "\x01a\x00\x80\x00"))
	}
	f.Fuzz(func(t *testing.T, index []byte) {
		for _, path := range parseIndex(index).missing("", nil) {
			if path == "" || strings.Contains(path, "\x00") {
				t.Errorf("%q is no path", path)
			}
		}
	})
}
