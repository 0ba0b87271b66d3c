//go:build unix

package shell_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"nacre/internal/store/journal"
	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
	"nacre/internal/timeline"
)

func TestRunsAreRecordedWithTheirDetails(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		commit := strings.Repeat("ab", 20)
		u.Write("repo/.git/HEAD", "ref: refs/heads/topic\n")
		u.Write("repo/.git/refs/heads/topic", commit+"\n")
		before := time.Now()
		s := u.open()
		u.wantQuiet(u.typeLines(s, "cd repo", "sleep 0.2; sh -c 'exit 3'", "true | false"))
		output := s.Run("printenv NACRE_SESSION")
		runs := u.want("0 cd repo", "3 sleep 0.2; sh -c 'exit 3'", "1 true | false", "0 printenv NACRE_SESSION")

		host, _ := os.Hostname()
		run := runs[1]
		want := timeline.Details[string]{
			Dir: u.Path("repo"), Project: u.Path("repo"), Branch: "topic", Commit: commit,
			Host: host, Shell: u.shell, Session: runs[0].Details.Session, Author: timeline.User,
		}
		if run.Details != want || runs[0].Details.Dir != u.Dir {
			t.Errorf("details: %+v, after a run in %s", run.Details, runs[0].Details.Dir)
		}
		wantPrinted(t, output, want.Session+"\r\n")
		if run.Started().Before(before) || run.Started().After(time.Now()) || run.Duration.Value < 100 {
			t.Errorf("outcome: %+v", run.Outcome)
		}
		if want := u.Path(u.pick(".bash_history", ".zsh_history", ".local/share/fish/fish_history")); run.HistoryFile != want {
			t.Errorf("history file: %s", run.HistoryFile)
		}
	})
}

func TestTheShellsOwnStateIsUntouched(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		s := u.open()
		u.typeLines(s, "sh -c 'exit 3' | sh -c 'exit 4'")
		wantPrinted(t, s.Run(u.pick(`echo "=$? ${PIPESTATUS[*]}="`, `echo "=$? $pipestatus="`, `echo "=$status $pipestatus="`)), "=4 3 4=")
		if u.shell != "fish" {
			u.typeLines(s, "mkdir made", `cd "$_"`)
			wantPrinted(t, s.Run("pwd"), u.Path("made"))
		}
		lastPid := u.pick("$!", "$!", "$last_pid")
		wantPrinted(t, s.Run(`echo "=`+lastPid+`="`), u.pick("==", "=0=", "=="))
		u.wantQuiet(u.typeLines(s, "jobs", "wait"))
		s.Run(u.pick("sleep 9 & pid=$!", "sleep 9 & pid=$!", "sleep 9 &; set pid $last_pid"))
		wantPrinted(t, s.Run(`test $pid = `+lastPid+` && kill $pid && printf 'sa%s' me`), "same")
	})
}

func TestHiddenLinesLeaveNoText(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		u.Write(".config/nacre/config.toml", "[history]\nignore = ['^echo ignored']\n")
		s := u.open()
		u.typeLines(s, "true", " false hush", " true hush", "", "echo ignored hush", "# hush", "false")
		want := []string{"0 true", "hidden", "hidden", "1 false"}
		if u.name == "bash-preexec" { // it has space-led lines saved
			want = slices.Insert(want, 1, "hidden", "hidden")
		}
		runs := u.want(want...)
		if !slices.ContainsFunc(runs, func(run journal.Event[string]) bool {
			return run.Shape == timeline.ShapeOf("echo ignored hush") && run.Details == timeline.Details[string]{Shell: u.shell}
		}) {
			t.Errorf("no bare tombstone in %+v", runs)
		}
		if files := u.FilesHolding("hush"); files != nil {
			t.Errorf("hidden text is in %s", files)
		}
	})
}

func TestLinesThatOnlyTheHistoryFileHoldsLeaveATombstone(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.writeRC("", u.pick("HISTCONTROL=", "unsetopt hist_ignore_space", ""))
		u.typeLines(u.open(), " echo hush", "echo )", "unset HISTFILE", "echo hush")
		u.want("hidden", "hidden", "0 unset HISTFILE", "hidden")
	}, "bash", "zsh")
}

func TestTheUsersOwnFilterIsRespected(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.writeRC("", u.pick("HISTIGNORE='&:false*'", "HISTORY_IGNORE='(false*|x)'",
			"function fish_should_add_to_history; not string match -q 'false*' $argv; end"))
		u.typeLines(u.open(), "true", "false hush", "true", "true")
		u.want("0 true", "0 true", "0 true")
	})
}

func TestPrivateFishRecordsNothing(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.typeLines(u.open("--private"), "echo hush")
		u.typeLines(u.open(), "set fish_history ''", "echo hush", "set -e fish_history", "true")
		u.want("0 set fish_history ''", "0 true")
	}, "fish")
}

func TestSecretsAreScrubbed(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		token := "ghp" + "_" + strings.Repeat("aB3xY9", 6)
		u.open().Run("echo " + token)
		testkit.Eventually(t, "the run", func() bool { return len(u.FilesHolding("echo [secret:")) > 0 })
		if files := u.FilesHolding(token); files != nil {
			t.Errorf("the token is in %s", files)
		}
	})
}

func TestRepeatsAreRunsAndEmptyLinesAreNot(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		s := u.open()
		u.typeLines(s, "test -e f", "", "test -e f")
		s.Send("abandoned")
		s.WaitFor("abandoned")
		if u.shell == "fish" { // it only clears the line, which it does not take for a prompt
			s.Send("\x15")
		} else {
			// A line editor can miss the signal while it draws.
			s.Timeout = time.Second
			testkit.Eventually(u.T, "a prompt", func() bool {
				time.Sleep(20 * time.Millisecond)
				s.Send("\x03")
				_, err := s.Terminal.Prompt()
				return err == nil
			})
			s.Timeout = patience
		}
		u.Write("f", "")
		u.typeLines(s, "test -e f")
		u.want("1 test -e f", "1 test -e f", "0 test -e f")
	})
}

func TestInterruptedAndStoppedCommands(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		const line = "sh -c 'echo $0$0; exec sleep 30' up"
		s := u.open()
		for _, key := range []string{"\x03", "\x1a"} {
			s.Send(line + "\r")
			s.WaitFor("upup")
			time.Sleep(10 * time.Millisecond)
			s.Send(key)
			s.Prompt()
		}
		testkit.Eventually(t, "the stop", func() bool { runs := u.events(); return len(runs) == 2 && runs[1].End })
		u.want("130 "+line, "? "+line)
		s.Run("kill -9 %1")
	})
}

func TestCommandsThatNeverEndAreKept(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		s := u.open()
		s.Send("exec true\r")
		_, err := s.Wait()
		u.Check(err)
		u.want("? exec true")

		s = u.open()
		s.Send("echo $PWD; cat\r")
		s.WaitFor(u.Dir + "\r\n")
		u.Check(syscall.Kill(s.Pid(), syscall.SIGKILL))
		u.want("? exec true", "? echo $PWD; cat")
	})
}

func TestLinesTypedAheadKeepTheirStatus(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		const list = " ls /dev/fd >>open"
		for _, options := range []string{"", "unsetopt zle"} {
			u.Check(os.RemoveAll(journal.Dir(u.dirs())))
			u.writeRC("", options)
			s := u.open()
			u.typeLines(s, list)
			s.Send("sleep 0.1; false\r" + list + "\rsleep 0.1; (exit 3)\r\r\r")
			u.want("1 sleep 0.1; false", "3 sleep 0.1; (exit 3)")
		}
		if open := u.Read("open"); open != strings.Repeat(open[:len(open)/4], 4) {
			t.Errorf("a command inherited a descriptor: %q", open)
		}
	}, "zsh")
}

func TestAShellThatEndsBeforeItsPromptIsIdleKeepsTheStatus(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		for _, end := range []string{"kill -HUP $$", `zle -U $'\C-D'`} {
			u.Check(os.RemoveAll(journal.Dir(u.dirs())))
			u.writeRC("", "leave() { [[ ! $last ]] || "+end+" }; zle -N zle-line-init leave")
			u.open().Send("last=1; false\r")
			u.want("1 last=1; false")
		}
	}, "zsh")
}

func TestTextSurvives(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		s := u.open()
		lines := []string{`-n || true`, `true %s %n \\n "日本語" '$(x) *'`, "true 'one\ntwo'"}
		u.typeLines(s, lines...)
		u.want(u.pick("0 ", "0 ", "127 ")+lines[0], "0 "+lines[1], "0 "+lines[2])
	})
}

func TestACommandLongerThanAnArgumentMayBe(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		// Typing it would take line editors seconds.
		long := "true " + strings.Repeat("x", 140<<10)
		u.Write("long", long)
		s := u.open()
		if u.shell == "bash" {
			s.Run(` history -s "$(<long)"`)
			s.Run("!!")
		} else {
			s.Run(u.pick("", ` __nacre_preexec "$(<long)"`, " emit fish_preexec (cat long)"))
		}
		testkit.Eventually(u.T, "the run", func() bool {
			return slices.ContainsFunc(u.events(), func(run journal.Event[string]) bool { return run.Command == long })
		})
	})
}

func TestAPastedBlock(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		if u.old || u.name == "bash-4.4" {
			t.Skip("no bracketed paste")
		}
		const block = "sleep 0.02; false\nsleep 0.02"
		u.open().Run(ptyshell.Paste(block))
		if u.shell == "bash" {
			u.want("1 sleep 0.02; false", "0 sleep 0.02")
		} else {
			u.want("0 " + block)
		}
	})
}

func TestEachShellIsOneSession(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		u.writeRC(initLines[u.shell], "")
		s := u.open()
		source := "source ~/" + rcFiles[u.shell]
		// Sourcing starts the prompt's count again, which must not land on the same number.
		u.typeLines(s, "true", "true", source, "false", u.path, "true", "exec "+u.path, "true")
		runs := u.want("0 true", "0 true", "0 "+source, "1 false", "? "+u.path, "0 true", "? exec "+u.path, "0 true")
		session := func(i int) string { return runs[i].Details.Session }
		if session(0) != session(3) || session(5) == session(0) || session(7) == session(5) || session(7) == session(0) {
			t.Errorf("sessions: %s, %s, %s, %s", session(0), session(3), session(5), session(7))
		}
	})
}

func TestShellsWithoutAPromptSeeNothing(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		if result := u.Finish(u.command("-c", "source ~/"+rcFiles[u.shell]+"; echo hi")); result != (testkit.Result{Stdout: "hi\n"}) {
			t.Errorf("%+v", result)
		}
		s := ptyshell.Open(t, u.command("-ic", "echo hi"))
		_, err := s.Wait()
		u.Check(err)
		u.wantQuiet(s.Output())
		u.open().Run("true")
		u.want("0 true")
	})
}

func TestHostileSettings(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		if u.name == "bash-preexec" {
			t.Skip("they break bash-preexec itself")
		}
		const common = `for name in rm cat date printf history trap true; do eval "function $name { :; }"; alias $name='echo error'; done
IFS=_1a; set -euC; PATH=/nowhere:$PATH; umask 0
`
		u.writeRC(u.pick(common+"set -a", common+"setopt ksh_arrays sh_word_split warn_create_global rc_quotes",
			"function cat; echo error; end; set IFS _1a; umask 0"), "")
		s := u.open()
		u.wantQuiet(u.typeLines(s, "mkdir gone; cd gone; rmdir ../gone", "false && :", "false && :", "", "echo 1a"))
		u.want("0 mkdir gone; cd gone; rmdir ../gone", "1 false && :", "1 false && :", "0 echo 1a")
		paths, _ := journal.List(u.dirs())
		for _, path := range append(paths, journal.Dir(u.dirs()), u.dirs().Data) {
			if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 {
				u.T.Errorf("%s: %v, %v", path, info.Mode(), err)
			}
		}
	})
}

func TestZshOptionsThatChangeHowTheHookIsRead(t *testing.T) {
	for _, options := range []string{"setopt ignore_braces warn_nested_var", "emulate sh", "emulate ksh"} {
		t.Run(options, func(t *testing.T) {
			each(t, func(_ *testing.T, u *user) {
				u.writeRC(options, "")
				u.wantQuiet(u.typeLines(u.open(), "false", "true"))
				u.want("1 false", "0 true")
			}, "zsh")
		})
	}
}

func TestTheBinaryMayGo(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		binary := u.Path("it's a \\bin/nacre")
		u.Write("it's a \\bin/other", "")
		u.Check(os.Symlink(testkit.Binary(t), binary))
		u.Write(rcFiles[u.shell], ptyshell.PromptCode(u.shell)+u.rc)
		u.Env = append(u.Env, "PATH=/usr/bin:/bin")
		install := u.Command("hook", "install", u.shell)
		install.Path, install.Args[0] = binary, binary
		u.Finish(install)

		s := u.open()
		s.Run("true")
		u.want("0 true")
		u.Check(os.Remove(binary))
		u.wantQuiet(u.typeLines(s, "false", "true") + u.typeLines(u.open(), "true"))
	})
}

func TestAHangingRecorderHoldsNothingUp(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		s := u.open()
		// Reading this blocks, as on a network disk that is down.
		stuck := u.Path(".config/nacre/config.toml")
		u.Check(os.MkdirAll(filepath.Dir(stuck), 0o700))
		u.Check(syscall.Mkfifo(stuck, 0o600))
		u.wantQuiet(u.typeLines(s, "true", "wait", "jobs"))
		s.Send("exit\r")
		_, err := s.Wait()
		u.Check(err)

		// The recorders have outlived the terminal; this lets them go.
		testkit.Eventually(u.T, "a recorder", func() bool {
			pipe, err := os.OpenFile(stuck, os.O_WRONLY|syscall.O_NONBLOCK, 0)
			return err == nil && os.Remove(stuck) == nil && pipe.Close() == nil
		})
	})
}

func TestFailureIsNotedUntilRecordingWorks(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		t.Cleanup(func() { journal.ClearFailure(u.dirs()) })
		failing := func(cause journal.Cause) {
			t.Helper()
			testkit.Eventually(t, "cause "+string(cause), func() bool { _, got, _ := journal.Failure(u.dirs()); return got == string(cause) })
		}
		settings := u.Write(".config/nacre/config.toml", "[history]\nignor = ['x']\n")
		s := u.open()
		u.wantQuiet(s.Run("echo hush"))
		failing(journal.BadSettings)
		u.Check(os.Remove(settings))
		s.Run("true")
		u.want("0 true")
		failing("")

		u.Check(os.Rename(journal.Dir(u.dirs()), u.Path("moved")))
		u.Write(".local/share/nacre/journal", "a file, where even root can make no directory")
		u.wantQuiet(s.Run("true"))
		failing(journal.NotWritable)
	}, "zsh")
}

func TestRootIsKept(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		u.Write(rcFiles[u.shell], ptyshell.PromptCode(u.shell)+strings.Replace(initLines[u.shell], "init", "--root 'my root' init", 1))
		u.typeLines(u.open(), "cd /", "true")
		testkit.Eventually(t, "four events", func() bool { files, _ := os.ReadDir(u.Path("my root/journal")); return len(files) >= 4 })
		u.want()
	})
}

func TestKeysAreBoundOnceAtTheFirstPrompt(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		const posix = "__nacre_bind_keys() { echo $late >>bound; }; late=last"
		u.writeRC("", u.pick(posix, posix, "function __nacre_bind_keys; echo $late >>bound; end; set late last"))
		u.typeLines(u.open(), "true", "true")
		if got := u.Read("bound"); got != "last\n" {
			t.Errorf("bound: %q", got)
		}
	})
}

func TestAShellThatTidiesItsLinesNeitherDoublesNorRevealsThem(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		u.writeRC("", u.pick("", "unsetopt hist_ignore_space; setopt hist_reduce_blanks\n", ""))
		s := u.open()
		u.typeLines(s, " true hush", "true   tidy ", "false")
		testkit.Eventually(t, "the last run to end", func() bool { return len(u.JSON("search", "--json", "--failed")) > 0 })
		if got := u.Commands("export"); len(got) != 2 || u.FilesHolding("hush") != nil {
			t.Errorf("got %q", got)
		}
	}, "zsh", "fish")
}
