//go:build unix

package shell_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
)

const (
	ctrlR, upArrow, leftArrow, escape = "\x12", "\x1b[A", "\x1b[D", "\x1b"
	opened, closed                    = "\x1b[?1049h", "\x1b[?1049l"
)

// remember stores commands, the last as the newest.
func (u *user) remember(commands ...string) {
	var lines strings.Builder
	for _, command := range commands {
		u.Check(json.NewEncoder(&lines).Encode(map[string]string{"command": command}))
	}
	u.Run("import", u.Write("runs.jsonl", lines.String()))
}

// usePicker opens the picker with some keys, waits for it to show a text, and leaves it with others.
func usePicker(session ptyshell.Session, open, shows, leave string) {
	session.Send(open)
	session.WaitFor(opened)
	session.WaitFor(shows)
	session.Send(leave)
	session.WaitFor(closed)
}

func (u *user) wantFile(name, want string) {
	u.T.Helper()
	if got := u.Read(name); got != want {
		u.T.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func TestCtrlRPutsTheExactCommandOnThePrompt(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		const text = "日本 é\n\ttwo  $HOME `x` \"*\" \x1b[1m\x01 %s !x\n"
		u.remember("printf %s >out '"+text+"'", "echo other")
		session := u.open()
		usePicker(session, "printf"+ctrlR, "␛", "\r")
		u.wantQuiet(session.Run("end"))
		u.wantFile("out", text+"end")

		// Leaving keeps the line and the cursor.
		for _, leave := range []string{escape, "\x03"} {
			usePicker(session, "echo >out 日本"+leftArrow+ctrlR, "global", leave)
			session.Run("x")
			u.wantFile("out", "日x本\n")
			u.Write("out", "")
		}
		usePicker(session, "echo >out new"+ctrlR, "no matches", "er\r")
		session.Run("")
		u.wantFile("out", "newer\n")
		if !u.old {
			usePicker(session, ctrlR, "global", "other\r end\r") // typed ahead of the shell
			wantPrinted(t, session.Prompt(), "other end\r\n")
		}
	})
}

func TestAPickerThatWasTypedAheadHoldsNoStatusBack(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.writeRC("", `ahead() { [[ ! $last ]] || zle -U $'\C-R'; last= }; zle -N zle-line-init ahead`)
		session := u.open()
		session.Send("last=1; false\r")
		session.WaitFor(opened)
		session.WaitFor("global")
		ended := func() bool { return len(u.Commands("search", "--json", "--failed")) == 1 }
		testkit.Eventually(u.T, "the run's end", ended)
	}, "zsh")
}

func TestEnterRunsAllButMasks(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.Run("config", "set", "picker.enter_runs", "true")
		u.remember("echo ran >>out", "echo 'é日本\n[secret:token] z' >masked")
		session := u.open()
		usePicker(session, "ran"+ctrlR, ">>out", "\r")
		session.Prompt()
		u.wantFile("out", "ran\n")
		u.wantShown("0 echo ran >>out")

		usePicker(session, "ran"+ctrlR, ">>out", "\t")
		session.Run("2")
		u.wantFile("out2", "ran\n")

		usePicker(session, "masked"+ctrlR, "token", "\r")
		session.Run("here")
		u.wantFile("masked", "é日本\nhere[secret:token] z\n")
	})
}

func TestViModeAndTheUpArrow(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.Run("config", "set", "picker.up_arrow", "true")
		u.remember("echo >two 'first\nsecond, longer row'", "echo older >out", "echo newest >out")
		u.writeRC("", u.pick("set -o vi", "bindkey -v", "fish_vi_key_bindings"))
		session := u.open()
		usePicker(session, upArrow, "newest", escape+"k\r")
		session.Run("")
		u.wantFile("out", "older\n")

		usePicker(session, "second"+ctrlR, "first", "\r")
		if !u.old {
			session.Run(upArrow + "X")
			u.wantFile("two", "firstX\nsecond, longer row\n")
		}
	})
}

func TestCtrlRFallsBack(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		binary := u.Path("bin/nacre")
		u.Write("bin/none", "")
		u.Check(os.Symlink(testkit.Binary(t), binary))
		u.Env = append(u.Env, "PATH="+u.Path("bin")+":/usr/bin:/bin")
		session := u.open()
		session.Run("echo own >>out")
		u.Write(".config/nacre/config.toml", "[picker]\nkeymup = 1\n")
		ownSearch := func() string {
			session.Send(ctrlR)
			output := session.WaitFor(u.pick("i-search", "i-search", "earch:"))
			session.Send("own")
			session.WaitFor("own")
			session.Run(u.pick("", "", "\r"))
			return output
		}
		wantPrinted(t, ownSearch(), "keymup")
		u.Check(os.Remove(binary))
		if output := ownSearch(); !u.old { // which echoes its macro
			u.wantQuiet(output)
		}
		u.wantFile("out", "own\nown\nown\n")
	})
}

func TestTheLineIsInNoArgumentList(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		ps := ptyshell.Find(t, "ps")
		session := u.open()
		line := "typed" + strings.ReplaceAll(u.Dir, "/", "")
		session.Send(line + ctrlR)
		session.WaitFor(opened)
		list := u.Finish(exec.Command(ps, "-Aww", "-o", "args")).Stdout
		if !strings.Contains(list, "search --interactive") || strings.Contains(list, line) {
			t.Errorf("the processes are %s", list)
		}
	})
}

func TestAutosuggestions(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.Run("config", "set", "picker.autosuggest", "true")
		u.remember("ls a/ (b).c old", "ls a/ (b).c new", "ls a/ (b).c [secret:token]", "LS a/ (b).c", "ls a/ bxc")
		session := u.open()
		session.Run(`_zsh_autosuggest_strategy_nacre 'ls a/ (b).'; print -r -- "$ZSH_AUTOSUGGEST_STRATEGY: $suggestion" >out`)
		u.wantFile("out", "nacre history: ls a/ (b).c new\n")
	}, "zsh")
}
