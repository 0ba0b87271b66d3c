//go:build unix

package picker_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
)

// newHome stores runs a minute apart, the last as the newest.
func newHome(t *testing.T, runs ...testkit.Object) *testkit.Home {
	t.Parallel()
	home := testkit.NewHome(t)
	var lines strings.Builder
	for i, run := range runs {
		run["start"] = time.Now().Add(time.Duration(i-len(runs)) * time.Minute)
		if run["cwd"] == "~" {
			run["cwd"] = home.Dir
		}
		home.Check(json.NewEncoder(&lines).Encode(run))
	}
	if len(runs) > 0 {
		home.Run("import", home.Write("runs.jsonl", lines.String()))
	}
	return home
}

// window is the picker in tmux, which tells what is on screen. The choice goes to the file "out".
type window struct {
	*testkit.Home
	socket string
}

func openWindow(home *testkit.Home) window {
	dir, err := os.MkdirTemp("", "") // a socket's path must be short
	home.Check(err)
	w := window{home, filepath.Join(dir, "tmux")}
	w.tmux("-u", "new-session", "-d", "-x", "100", "-y", "24", "nacre search -i >out; echo status $?; exec cat")
	home.T.Cleanup(func() {
		w.tmux("kill-server")
		home.Check(os.RemoveAll(dir))
	})
	w.wantScreen("global")
	return w
}

func (w window) tmux(args ...string) string {
	w.T.Helper()
	cmd := exec.Command(ptyshell.Find(w.T, "tmux"), append([]string{"-S", w.socket}, args...)...)
	cmd.Dir, cmd.Env = w.Dir, append([]string{"SHELL=/bin/sh"}, w.Env...)
	result := w.Finish(cmd)
	if result.Status != 0 {
		w.T.Fatal(result.Stderr)
	}
	return result.Stdout
}

func (w window) press(keys ...string) { w.tmux(append([]string{"send-keys"}, keys...)...) }

// wantScreen waits for a screen that matches a pattern, in which a dot may be a line's end.
func (w window) wantScreen(pattern string) {
	w.T.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		screen := w.tmux("capture-pane", "-p")
		if regexp.MustCompile("(?s)" + pattern).MatchString(screen) {
			return
		}
		if time.Now().After(deadline) {
			w.T.Fatalf("%q is not on the screen:\n%s", pattern, screen)
		}
	}
}

func (w window) wantChoice(command string) {
	w.T.Helper()
	w.wantScreen("^status 0\n*$")
	if got := w.Read("out"); got != command+"\n" {
		w.T.Errorf("chose %q, want %q", got, command)
	}
}

func TestFiltersAndTheInspector(t *testing.T) {
	w := openWindow(newHome(t,
		testkit.Object{"command": "make lint", "exit": 2, "duration_ms": 1500, "cwd": "/srv", "session": "a"},
		testkit.Object{"command": "make test", "exit": 1, "cwd": "~", "session": "a"},
		testkit.Object{"command": "ls", "session": "b"},
		testkit.Object{"command": "make test", "exit": 0, "cwd": "~", "session": "a"},
		testkit.Object{"command": "make docs", "author": "codex"},
	))
	w.wantScreen(`5m +1\.5s ✗2 +make lint +/srv\n.* ls\n>.*make test.* 1/3\n.*2 runs, 1 failed`)
	w.press("C-q")
	w.wantScreen(`codex make docs.*\+agents.* 1/4\n`)
	w.press("C-q", "C-t")
	w.wantScreen(`✗2.*✗1.*global failed.* 1/2\n`)
	w.press("C-t", "C-r", "C-r", "C-r")
	w.wantScreen(`make test.*directory.* 1/1\n`)
	w.press("r/(/")
	w.wantScreen(`! r/\(/`)
	w.press("C-u", "C-o")
	w.wantScreen(`Its session.*make lint.*2 runs, 1 failed.*exit 0.*exit 1`)
	w.press("Down", "Down", "Down", "Down", "Down", "Enter")
	w.wantChoice("make lint")
}

func TestPagingAndResizing(t *testing.T) {
	var runs []testkit.Object
	for i := range 400 {
		runs = append(runs, testkit.Object{"command": fmt.Sprint("echo ", 400-i)})
	}
	w := openWindow(newHome(t, runs...))
	w.press("-N", "299", "Up")
	w.wantScreen(`> +5h echo 300\n`)
	w.tmux("resize-window", "-x", "20", "-y", "5")
	w.wantScreen(`^> echo 300\n  echo 299\n  echo 298\n─ global ─+ 300/\d+\+?\n>\n$`)
	w.press("M-2")
	w.wantChoice("echo 302")
}

func TestForgetAsksAndErases(t *testing.T) {
	home := newHome(t,
		testkit.Object{"command": "echo regrettable"}, testkit.Object{"command": "echo fine"},
		testkit.Object{"command": "echo regrettable", "author": "codex"},
	)
	home.Write(".bash_history", "echo regrettable\n")
	w := openWindow(home)
	w.press("regret", "C-x")
	w.wantScreen(`Forget \d runs\?`)
	w.press("Enter")
	w.wantScreen(`1/1\n> regret\n`)
	w.press("C-x", "y")
	w.wantScreen(`no matches.*still in ~/.bash_history`)
	w.press("C-c")
	w.wantScreen("status 130")
	if files := home.FilesHolding("regrettable"); files != nil {
		t.Errorf("it is still in %q", files)
	}
	if left := home.JSON("export"); len(left) != 1 {
		t.Errorf("these are left: %v", left)
	}
}

func TestItRefreshesDuringAnImport(t *testing.T) {
	home := newHome(t)
	home.Write(".bash_history", "echo the oldest\n"+strings.Repeat("echo "+strings.Repeat("filler ", 30)+"\n", 12_000))
	session := ptyshell.Open(t, home.Command("search", "-i", "oldes"))
	session.WaitFor("pending")
	session.WaitFor("echo the ")
}

func TestNoColorAndSignals(t *testing.T) {
	home := newHome(t, testkit.Object{"command": "false", "exit": 1}, testkit.Object{"command": "true", "exit": 0})
	home.Env = append(home.Env, "NO_COLOR=1")
	session := ptyshell.Open(t, home.Command("search", "-i", "e"))
	session.WaitFor("global")
	home.Check(syscall.Kill(session.Pid(), syscall.SIGTERM))
	if output := session.WaitFor("\x1b[?1049l"); regexp.MustCompile(`[\[;]3\dm`).MatchString(session.Output()) {
		t.Errorf("there is colour in %q", output)
	}
}

func TestADamagedStoreIsOneLine(t *testing.T) {
	home := newHome(t, testkit.Object{"command": "ls"})
	databases, _ := filepath.Glob(home.Path(".local/share/nacre/*.db"))
	for _, path := range databases {
		home.Check(os.WriteFile(path, []byte(strings.Repeat("junk", 4096)), 0o600))
	}
	session := ptyshell.Open(t, home.Command("search", "-i"))
	status, err := session.Wait()
	if output := session.Output(); err != nil || status != 1 || !regexp.MustCompile("^nacre: [^\x1b\n]*\n$").MatchString(output) {
		t.Errorf("exit status %d, %v, after %q", status, err, output)
	}
}
