//go:build unix

package terminal_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"nacre/internal/store/capture"
	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
)

func TestWhatAPersonSawIsKept(t *testing.T) {
	eachShell(t, func(_ *testing.T, u *user) {
		long := strings.Repeat("wrap", 130)
		cases := [][2]string{
			{"echo one; echo two", "one\ntwo\n"},
			{"printf abc", "abc\n"},
			{"true", ""},
			{u.script("bar", `printf '10%%\r55%%\r\033[32m100%%\033[m\n'; printf 'a\tb\n'; echo `+long), "100%\na\tb\n" + long + "\n"},
			{u.script("full", `echo before; printf '\033[?1049hinside\033[?1049l'; printf '\033[H\033[2J'; echo after`), "before\nafter\n"},
			{u.script("forged", `echo a; printf '\033]133;D;0\a\033]133;A\a\033]7717;other;prompt\a'; echo b`), "a\nb\n"},
		}
		session := u.open()
		for _, c := range cases {
			session.Run(c[0])
		}
		for _, c := range cases {
			u.want(c[0], c[1])
		}
		u.wantIn(session.Output(), "\x1b]133;D;0\a", "!;start")
		testkit.Eventually(u.T, "the output by its run's id", func() bool {
			return strings.Contains(u.Try("output", "show", u.run("printf abc").String()).Stdout, "abc\n")
		})
	})
}

func TestRunsAreRecordedUnderTheRecorder(t *testing.T) {
	eachShell(t, func(t *testing.T, u *user) {
		session := u.open()
		session.Run("sh -c 'exit 3' é")
		session.Run(ptyshell.Paste("echo 'a\nb'"))
		long := "true" + strings.Repeat(" word", 900)
		session.Run(ptyshell.Paste(long))
		session.Run("echo ignoreme")
		session.Send("exit\r")
		testkit.Eventually(t, "each run once", func() bool {
			var runs []string
			for _, run := range u.JSON("export") {
				if run["cwd"] == u.Dir && run["shell"] == u.shell && run["command"] != "exit" {
					runs = append(runs, fmt.Sprint(run["command"], " ", run["exit"]))
				}
			}
			slices.Sort(runs)
			return strings.Join(runs, ";") == "echo 'a\nb' 0;sh -c 'exit 3' é 3;"+long+" 0"
		})
	})
}

func TestPrivateCommandsLeaveNoOutput(t *testing.T) {
	eachShell(t, func(t *testing.T, u *user) {
		u.Write("a", "plum\n")
		u.Write(".env", "plum\n")
		session := u.open()
		for _, line := range []string{" cat a", "cat a # ignoreme", "cat .env", "nacre pause", "cat a", "nacre resume"} {
			session.Run(line)
		}
		session.Send(" " + u.script("held", "echo ready; read x; cat a") + "\r")
		session.WaitFor("ready")
		session.Send("\x1a")
		session.Prompt()
		session.Send("fg\r")
		session.WaitFor("held")
		u.wantIn(session.Run(""), "plum")
		session.Send("env PS1=in''ner sh\r")
		session.WaitFor("inner")
		session.Send(" cat a\r")
		session.WaitFor("plum")
		session.Run("exit")
		session.Run("echo done")

		u.want("echo done", "done\n")
		if reason := u.output("cat .env").Withheld; reason != capture.PrintsSecret {
			t.Errorf("withheld because %q", reason)
		}
		u.wantNowhere("plum", "ignoreme", "cat a")
	})
}

func TestTypingIsNeverKept(t *testing.T) {
	u := newUser(t, "bash")
	session := u.open()
	ask := u.script("ask", `stty -echo; printf 'Password: '; read p; stty echo; echo; echo "length ${#p}"`+gate("go")+"echo over")
	session.Send(ask + "\r")
	session.WaitFor("Password: ")
	pane := u.pane("command", ask)
	u.wantIn(u.read(pane, "--wait-for", "Password:"), "was printed")
	session.Send("quince\r")
	session.WaitFor("length 6")
	session.Send(" true medlar\r")
	session.WaitFor("medlar")
	session.Send("sloe")
	session.WaitFor("sloe")
	u.Write("go", "")
	u.want(ask, "Password:\nlength 6\nover\n")
	u.wantIn(u.read(pane), "!sloe")
	u.wantNowhere("quince", "medlar", "sloe")
}

func TestASplitSecretNeverReachesAFile(t *testing.T) {
	u := newUser(t, "zsh")
	secret := token()
	session := u.open()
	command := u.script("leak", fmt.Sprintf(`printf '%%190s %s\033[1;31m\033[K%s\033[m\n' x; printf 'key %s'`, secret[:20], secret[20:], secret[:20])+gate("go")+"echo "+secret[20:])
	session.Send(command + "\r")
	u.wantIn(u.read(u.pane("command", command), "--wait-for", "key"), "| key …")
	u.wantNowhere(secret[4:14])
	u.Write("go", "")
	if text := u.output(command).Head.Text.String(); strings.Count(text, "[secret:") != 2 {
		t.Errorf("kept %q", text)
	}
	u.wantNowhere(secret[4:14], secret[24:])
}

func TestTheShellCannotTellItIsWrapped(t *testing.T) {
	eachShell(t, func(t *testing.T, u *user) {
		facts := u.script("facts", `{ stty -g; stty size; umask; ulimit -n; ls /dev/fd; echo $SHLVL $ONCE; grep '^Sig[IB]' /proc/self/status; } >facts.txt 2>/dev/null`)
		u.Write(rcFiles[u.shell], "export ONCE=x$ONCE\n"+u.Read(rcFiles[u.shell]))
		var seen []string
		for _, enabled := range []string{"false", "true"} {
			cmd := u.command(u.path)
			cmd.Env = append(cmd.Env, "NACRE_OUTPUT_ENABLED="+enabled)
			session := ptyshell.Open(t, cmd)
			session.Prompt()
			session.Run(facts)
			seen = append(seen, u.Read("facts.txt"))
			session.Send("exit 7\r")
			if status, err := session.Wait(); status != 7 {
				t.Errorf("exit status %d, %v", status, err)
			}
		}
		if seen[0] != seen[1] && runtime.GOOS == "linux" {
			t.Errorf("plain:\n%s\nwrapped:\n%s", seen[0], seen[1])
		}
		u.pane("status", "exited", "exit", 7)
	})
}

func TestSizeDirectoryAndPastesPassThrough(t *testing.T) {
	u := newUser(t, "bash")
	session := ptyshell.Open(t, u.command(u.path))
	session.Send("echo early$((1+1))\r")
	session.WaitFor("early2")
	session.Prompt()
	for columns := range uint16(200) {
		u.Check(session.Resize(30, 300-columns))
	}
	testkit.Eventually(t, "the new size", func() bool { return strings.Contains(session.Run("stty size"), "30 101") })

	u.Write("sub/file", "")
	session.Run("cd sub")
	u.pane("cwd", u.Path("sub"))
	if dir, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", session.Pid())); err == nil && dir != u.Path("sub") {
		t.Errorf("the wrapper is in %s", dir)
	}

	paste := strings.Repeat("0123456789\x1b\x00\xff\x03\r\n", 200_000)
	session.Send(fmt.Sprintf("stty raw -echo; echo go$((1+1)); head -c %d | tee got; stty sane\r", len(paste)))
	session.WaitFor("go2")
	session.Send(paste)
	if shown := session.Prompt(); u.Read("sub/got") != paste || !strings.Contains(shown, paste) {
		t.Error("the paste was changed")
	}

	session.Send("sleep 20 & echo job$!.; disown; exit\r")
	session.Timeout /= 3
	if _, err := session.Wait(); err != nil {
		t.Error(err)
	}
	out := session.Output()
	job, _ := strconv.Atoi(strings.Split(out[strings.LastIndex(out, "job")+3:], ".")[0])
	if job > 0 {
		_ = syscall.Kill(job, syscall.SIGKILL)
	}
}

func TestAClosedWindowHangsUpTheShell(t *testing.T) {
	u := newUser(t, "bash")
	session := u.open()
	session.Run("echo saved")
	session.Close()
	u.pane("status", "exited")
	u.wantIn(u.Read(".bash_history"), "echo saved")
}

func TestAKilledRecorderLeavesItsOutput(t *testing.T) {
	u := newUser(t, "bash")
	session := u.open()
	session.Send("echo so far; cat\r")
	u.read(u.pane("command", "echo so far; cat"), "--wait-for", "so far")
	u.Check(syscall.Kill(session.Pid(), syscall.SIGKILL))
	u.pane("status", "exited", "exit", nil)
	if got := u.output("echo so far; cat"); !got.Interrupted || got.Head.Text.String() != "so far\n" {
		t.Errorf("kept %+v", got)
	}
}

func TestShellsThatAreNotWrapped(t *testing.T) {
	eachShell(t, func(t *testing.T, u *user) {
		wrapped := func(prepare string, env ...string) bool {
			cmd := u.command(u.path)
			cmd.Env = append(cmd.Env, env...)
			session := ptyshell.Open(t, cmd)
			session.Prompt()
			session.Run(prepare)
			return !strings.Contains(session.Run(`sh -c 'echo "<$PPID>"'`), fmt.Sprintf("<%d>", session.Pid()))
		}
		if !wrapped("true") || wrapped("true", "TERM=dumb") || wrapped("true", "CURSOR_AGENT=1") || wrapped("true", "XDG_DATA_HOME=/dev/null/none") && u.shell != "fish" {
			t.Error("wrapped where it should not be, or not where it should")
		}
		session := ptyshell.Open(t, u.command(u.path, "-ic", `sh -c 'echo "<$NACRE_WRAPPER>"'`))
		session.WaitFor("<>")

		u.Write("later", initLines[u.shell]+"\n")
		u.Write(rcFiles[u.shell], ptyshell.PromptCode(u.shell))
		if wrapped("source ./later") || wrapped(initLines[u.shell]) {
			t.Error("a shell in use was replaced")
		}
	})
}

func TestANestedShellSharesTheRecorder(t *testing.T) {
	u := newUser(t, "zsh")
	session := u.open()
	for _, line := range []string{"bash", "echo inner", " echo damson", "exit", "exec zsh", "echo again"} {
		session.Run(line)
	}
	u.want("echo inner", "inner\n")
	u.want("echo again", "again\n")
	u.wantNowhere("damson")
	if panes := u.JSON("panes", "--json"); len(panes) != 1 {
		t.Errorf("panes: %v", panes)
	}
}
