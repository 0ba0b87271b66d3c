//go:build unix

package terminal_test

import (
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
)

func TestAShellIsAPaneWithCaptureOff(t *testing.T) {
	eachShell(t, func(t *testing.T, u *user) {
		u.Write(".config/nacre/config.toml", "")
		u.Write("work/.git/HEAD", "ref: refs/heads/main\n")
		u.script("work/sub/claude", "cat")
		session := u.open()
		pane := u.pane("status", "dormant", "kind", "terminal", "cwd", u.Dir, "command", nil)
		session.Run("cd work/sub")
		session.Send("sh claude\r")
		u.pane("id", pane["id"], "status", "running", "kind", "agent", "command", "sh claude", "project", u.Path("work"))
		u.wantIn(u.Try("panes", "read", pane["id"].(string)).Stderr, "nacre config enable output")
		session.Send("\x04")
		u.pane("status", "dormant")
		session.Send(" sh claude\r")
		u.pane("status", "running", "kind", "terminal", "command", nil)
		u.Check(syscall.Kill(session.Pid(), syscall.SIGKILL))
		u.pane("status", "exited")
		if len(u.JSON("panes", "--json")) != 1 {
			t.Error("one shell is several panes")
		}
	})
}

func TestCursorAndWaiting(t *testing.T) {
	u := newUser(t, "zsh")
	session := u.open()
	server := u.script("server", "echo booting; seq 20000"+gate("a")+"echo GET /one"+gate("b")+"exit 3")
	session.Send(server + "\r")
	pane := u.pane("command", server, "status", "working")
	first := u.read(pane, "--wait-for", "20000", "--lines", "2")
	u.wantIn(first, "| 19999\n| 20000\n", "!| 19998", "ranges=[[1,19999]]")
	u.wantIn(u.read(pane, "--wait-for", "booting"), "was printed")
	u.wantIn(u.read(pane, "--cursor", cursorOf(first), "--wait-for", "booting", "--timeout", "0"), "Timed out", "Nothing new")
	u.Write("a", "")
	second := u.read(pane, "--cursor", cursorOf(first), "--wait-for", "GET")
	u.wantIn(second, "| GET /one", "!20000", "!not shown")
	u.Write("b", "")
	u.wantIn(u.read(pane, "--cursor", cursorOf(second), "--wait-for", "server"), "has ended", "Nothing new", "status=dormant")
	u.wantIn(u.read(pane), "exit=3")
	u.wantIn(u.Try("panes", "read", pane["id"].(string), "--cursor", "x").Stderr, "leave it out")

	bare := u.Command("--root", u.dirs().Data, "panes", "--json")
	bare.Env = []string{}
	u.wantIn(u.Finish(bare).Stdout, pane["id"].(string))
}

func TestAFullScreenProgramIsShownOnlyWhenAskedFor(t *testing.T) {
	u := newUser(t, "bash")
	ptyshell.Find(t, "less")
	u.Write("page", "greengage\n"+strings.Repeat("x", 190)+" "+token()+"\n")
	session := u.open()
	session.Send("less page\r")
	pane := u.pane("command", "less page")
	testkit.Eventually(t, "the screen", func() bool { return strings.Contains(u.read(pane), "| greengage") })
	u.wantIn(u.read(pane), "[secret:", "!"+token()[20:])
	u.wantNowhere("greengage")
	session.Send("q")
	u.want("less page", "")
}

func TestForgettingARunningCommand(t *testing.T) {
	u := newUser(t, "bash")
	session := u.open()
	command := u.script("chatty", "echo bullace"+gate("go")+"echo bullace")
	session.Send(command + "\r")
	pane := u.pane("command", command)
	u.read(pane, "--wait-for", "bullace")
	testkit.Eventually(t, "the run", func() bool { return u.Run("search", "chatty") != "" })
	u.Run("forget", "--yes", "--query", "chatty")
	u.Write("go", "")
	session.Prompt()
	session.Run("echo next")
	u.want("echo next", "next\n")
	u.wantNowhere("bullace", "chatty")
}

func TestRun(t *testing.T) {
	u := newUser(t, "bash")
	cmd := u.Command("run", "sh", "-c", "cat; echo err >&2; exit 3")
	cmd.Stdin = strings.NewReader("in\n")
	if result := u.Finish(cmd); result != (testkit.Result{Stdout: "in\n", Stderr: "err\n", Status: 3}) {
		t.Errorf("%+v", result)
	}
	run := u.JSON("search", "--json", "cat")[0]
	u.wantIn(u.Run("output", "show", run["id"].(string)), " in\n", " err\n")
	if run["exit"] != 3.0 || run["command"] != "sh -c 'cat; echo err >&2; exit 3'" {
		t.Errorf("recorded %v", run)
	}
	u.pane("kind", "command", "status", "exited", "exit", 3)
	for want, args := range map[int][]string{127: {"no-such-program"}, 126: {"/"}, 143: {"sh", "-c", "kill $$"}, 2: {}} {
		if result := u.Try(append([]string{"run", "--"}, args...)...); result.Status != want {
			t.Errorf("%q: %+v", args, result)
		}
	}

	session := ptyshell.Open(t, u.Command("run", "--", "sh", "-c", "test -t 1 && echo terminal"))
	if status, err := session.Wait(); status != 0 {
		t.Errorf("exit status %d, %v", status, err)
	}
	u.want("sh -c 'test -t 1 && echo terminal'", "terminal\n")
}

func TestAHugeOutputKeepsBothEnds(t *testing.T) {
	u := newUser(t, "bash")
	u.Run("run", "seq", "1000000")
	got := u.output("seq 1000000")
	head, tail := got.Head.Text.String(), got.Tail.Text.String()
	lines := strings.Count(head, "\n")
	if size := len(head) + len(tail); size > 1<<20 || size < 1e6 || lines+got.MissingLines+1 != got.Tail.First ||
		got.Tail.First+strings.Count(tail, "\n") != 1000001 || !strings.HasPrefix(head, "1\n2\n") || !strings.HasSuffix(tail, "\n1000000\n") {
		t.Errorf("%d lines, %d missing, %d from line %d", lines, got.MissingLines, strings.Count(tail, "\n"), got.Tail.First)
	}
}

func TestPortsAreListed(t *testing.T) {
	u := newUser(t, "bash")
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	u.Check(err)
	defer listener.Close()
	socket, err := listener.File()
	u.Check(err)
	defer socket.Close()
	cmd := u.Command("run", "cat")
	cmd.ExtraFiles = []*os.File{socket}
	input, err := cmd.StdinPipe()
	u.Check(err)
	u.Check(cmd.Start())
	u.pane("command", "cat", "ports", []int{listener.Addr().(*net.TCPAddr).Port})
	input.Close()
	u.Check(cmd.Wait())
}
