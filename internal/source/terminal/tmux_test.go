//go:build unix

package terminal_test

import (
	"os"
	"strings"
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
)

// startTmux gives a way to run commands on a server of the user's own.
func (u *user) startTmux(command string) func(args ...string) string {
	program := ptyshell.Find(u.T, "tmux")
	sockets, err := os.MkdirTemp("/tmp", "") // a socket's path must be short
	u.Check(err)
	u.Env = append(u.Env, "TMUX_TMPDIR="+sockets, "SHELL=/bin/sh")
	tmux := func(args ...string) string { return u.Finish(u.command(program, args...)).Stdout }
	u.T.Cleanup(func() {
		tmux("kill-server")
		os.RemoveAll(sockets)
	})
	tmux("-f", u.Write("tmux.conf", "set -g remain-on-exit on\n"), "new-session", "-d", "-x", "60", "-y", "20", command)
	return tmux
}

func (u *user) waitForScreen(tmux func(...string) string, text string) {
	u.T.Helper()
	testkit.Eventually(u.T, text, func() bool { return strings.Contains(tmux("capture-pane", "-p"), text) })
}

func TestInsideTmux(t *testing.T) {
	eachShell(t, func(t *testing.T, u *user) {
		tmux := u.startTmux("exec " + u.path)
		u.waitForScreen(tmux, ".1>")
		command := u.script("server", "printf '%50s %s\\n' x "+token()+"; echo listening"+gate("go")+"printf end")
		tmux("send-keys", command, "Enter")
		pane := u.pane("command", command, "tmux", "%0")
		u.wantIn(u.read(pane, "--wait-for", "listening"), "x [secret:")
		u.wantIn(tmux("display-message", "-p", "#{pane_current_command}"), "!nacre")
		u.wantIn(tmux("capture-pane", "-p"), "!start", "!7717")

		u.read(pane, "--wait-for", "nothing", "--timeout", "1")
		tmux("send-keys", " echo mira''belle", "Enter")
		u.waitForScreen(tmux, "belle")
		u.wantIn(u.read(pane, "--wait-for", "belle", "--timeout", "1"), "Timed out")
		u.Write("go", "")
		u.waitForScreen(tmux, "mirabelle")
		u.wantIn(u.output(command).Head.Text.String(), "listening\nend\n")
		tmux("send-keys", "exit 4", "Enter")
		u.pane("id", pane["id"], "status", "exited")
		u.wantNowhere("belle", token()[20:])
		if panes := u.JSON("panes", "--json"); len(panes) != 1 {
			t.Errorf("panes: %v", panes)
		}
	})
}

func TestTheUsersOwnPipeStays(t *testing.T) {
	u := newUser(t, "bash")
	tmux := u.startTmux(gate("go") + "exec bash")
	tmux("pipe-pane", "cat >"+u.Write("log", ""))
	u.Write("go", "")
	u.waitForScreen(tmux, ".1>")
	tmux("send-keys", "echo log$((1+1))", "Enter")
	testkit.Eventually(t, "the log", func() bool { return strings.Contains(u.Read("log"), "log2") })
	u.wantIn(u.Read("log"), "!7717")
	u.wantIn(u.Try("panes", "read", u.pane("status", "dormant", "tmux", "%0")["id"].(string)).Stderr, "no recorder")
}

func TestAPaneThatLosesItsPipeIsListedOnce(t *testing.T) {
	u := newUser(t, "bash")
	tmux := u.startTmux("exec " + u.path)
	u.waitForScreen(tmux, ".1>")
	u.pane("status", "dormant", "tmux", "%0")
	tmux("pipe-pane", "cat >/dev/null")
	testkit.Eventually(t, "the recorder's end", func() bool { return strings.Contains(u.Try("panes", "read", "%0").Stderr, "no recorder") })
	if panes := u.JSON("panes", "--json"); len(panes) != 1 || panes[0]["status"] != "dormant" {
		t.Errorf("panes: %v", panes)
	}
}

func TestTmuxPanesWithoutTheHook(t *testing.T) {
	u := newUser(t, "bash")
	server := u.script("server", "echo up "+token()+gate("a")+"echo GET /one"+gate("b")+"exit 5") + ` "a b"`
	tmux := u.startTmux(server)
	tmux("new-window", "echo plum; bash --norc")
	tmux("new-window", "cat .env; cat")
	pane := u.pane("kind", "command", "command", server, "cwd", u.Dir)
	first := u.read(pane, "--wait-for", "up ")
	u.wantIn(first, "| up [secret:")
	u.Write("a", "")
	u.wantIn(u.read(pane, "--cursor", cursorOf(first), "--wait-for", "GET"), "| GET /one", "!| up")
	u.wantIn(u.Try("panes", "read", "%1").Stderr, "without nacre's hook")
	u.wantIn(u.Try("panes", "read", "%2").Stderr, "print a secret")

	bare := u.Command("panes", "--json")
	bare.Env = []string{"HOME=" + u.Dir}
	u.wantIn(u.Finish(bare).Stdout, pane["id"].(string))
	u.Write("b", "")
	u.pane("id", pane["id"], "status", "exited", "exit", 5)
	u.wantIn(u.read(pane), "| GET /one\nFor only", "!Pane is dead")
}
