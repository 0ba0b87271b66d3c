//go:build unix

package setup

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"nacre/internal/testkit"
)

func TestSelfIsTheLinkThatWasFollowed(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write("brew/bin/other", "")
	link := home.Path("brew/bin/nacre")
	home.Check(os.Symlink(testkit.Binary(t), link))
	for script, want := range map[string]string{
		"PATH=$HOME/brew/bin; nacre": link,
		"brew/bin/nacre":             link,
		"cd brew/bin; PATH=. nacre":  link,
		"exec -a sh brew/bin/nacre":  "/nacre",
	} {
		cmd := exec.Command("bash", "-c", script+" mcp install --print")
		cmd.Dir, cmd.Env = home.Dir, home.Env
		wantText(t, home.Finish(cmd).Stdout, want+`"`)
	}
}

func TestIsTemporary(t *testing.T) {
	home := enterHome(t)
	t.Setenv("TMPDIR", home.Path("temp"))
	for path, want := range map[string]bool{
		"/usr/local/bin/nacre":                          false,
		"/opt/go-builder/nacre":                         false,
		LastingPath():                                   false,
		home.Path("temp/nacre"):                         true,
		"/tmp/download/nacre":                           true,
		"/scratch/go-build123/b001/exe/nacre":           true,
		"/c/ab/" + strings.Repeat("a", 64) + "-d/nacre": true,
		testkit.Binary(t):                               true,
	} {
		if IsTemporary(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestInstallSelfTouchesOnlyItsOwnCopy(t *testing.T) {
	home := enterHome(t)
	first, second := home.Write("first", "1"), home.Write("second", "2")
	before := homeTree(home)
	for i, binary := range []string{first, second, second} {
		if changed, err := InstallSelf(binary); err != nil || changed != (i < 2) {
			t.Fatalf("install %d: %v, %v", i, changed, err)
		}
	}
	_, err := exec.LookPath(LastingPath())
	home.Check(err)
	wantText(t, home.Read(".local/bin/nacre"), "2")
	_, err = UninstallSelf()
	home.Check(err)
	wantTree(t, home, before)

	home.Write(".local/bin/nacre", "the user's")
	before = homeTree(home)
	_, refusal := InstallSelf(first)
	if removed, err := UninstallSelf(); refusal == nil || removed || err != nil {
		t.Errorf("install: %v; uninstall: %v, %v", refusal, removed, err)
	}
	wantTree(t, home, before)
}
