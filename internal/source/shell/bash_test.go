//go:build unix

package shell_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"nacre/internal/testkit/ptyshell"
)

func TestBashKeepsTheHistoryThatItWouldWithoutUs(t *testing.T) {
	lines := []string{
		"true a", "true a", " true a", "true b", "true a", "(true)", "(true)", "true c", "for i in 1\rdo true\rdone",
		"cat <<E\rx\rE", `echo "$HISTCONTROL/${HISTIGNORE-unset}" >seen`, "history >>seen", "history >>seen",
	}
	for _, rules := range []string{"HISTCONTROL=ignoreboth", "HISTCONTROL=ignorespace:erasedups", "HISTCONTROL= HISTIGNORE='&: *:* c'"} {
		t.Run(rules, func(t *testing.T) {
			each(t, func(t *testing.T, u *user) {
				var results []string
				for _, hook := range []string{"", initLines["bash"]} {
					u.Write(".bash_history", "true a\n")
					u.Write(".bashrc", hook+ptyshell.PromptCode("bash")+u.rc+rules)
					s := u.open()
					u.typeLines(s, lines...)
					s.Send("exit\r")
					_, err := s.Wait()
					u.Check(err)
					results = append(results, u.Read("seen")+u.Read(".bash_history"))
				}
				if results[0] != results[1] {
					t.Errorf("without the hook:\n%s\nwith it:\n%s", results[0], results[1])
				}
			}, "bash")
		})
	}
}

func TestBashRecordsEveryKindOfLineOnce(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.Write(".bash_history", "true | true\n")
		u.writeRC("", "alias no=false; HISTTIMEFORMAT='%F %T '")
		s := u.open()
		u.typeLines(s, "true | true", "no", "no", " no; true hush", "for i in 1 2; do true; done", "(exit 3)", "f() { :; }")
		u.wantShown("0 true | true", "1 no", "1 no", "0 for i in 1 2; do true; done", "3 (exit 3)", "0 f() { :; }")
	}, "bash")
}

func TestBashWithAnyPromptCommand(t *testing.T) {
	const show = `show() { echo "=$?="; }; `
	for name, rc := range map[string][2]string{
		"semicolon":          {show + "PROMPT_COMMAND='show;'", ""},
		"newline":            {show + "PROMPT_COMMAND='show # note\n'", ""},
		"assigned later":     {show, "PROMPT_COMMAND=show"},
		"array later":        {show, "PROMPT_COMMAND=(show)"},
		"prepended":          {show, `PROMPT_COMMAND="show;$PROMPT_COMMAND"`},
		"appended":           {show + "PROMPT_COMMAND=show", `PROMPT_COMMAND="$PROMPT_COMMAND;true x"`},
		"wrapped":            {show, `old=$PROMPT_COMMAND; wrap() { show; eval "$old"; }; PROMPT_COMMAND=wrap`},
		"read-only":          {show + "readonly PROMPT_COMMAND=show", ""},
		"read-only settings": {show + "PROMPT_COMMAND=show", "readonly HISTTIMEFORMAT='%F ' HISTIGNORE"},
		"no promptvars":      {show + "PROMPT_COMMAND='show; PS1=\"<prompt 1.$((++prompts))> \"'", "shopt -u promptvars"},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, u *user) {
				if u.name == "bash-preexec" && (strings.HasPrefix(name, "read-only") || name == "wrapped") ||
					u.old && name == "read-only settings" {
					t.Skip("not supported")
				}
				u.writeRC(rc[0], rc[1])
				output := u.typeLines(u.open(), "sh -c 'exit 5'", " true", "sh -c 'exit 6'", "true")
				u.wantQuiet(output)
				wantPrinted(t, output, "=5=")
				wantPrinted(t, output, "=6=")
				u.wantShown("5 sh -c 'exit 5'", "6 sh -c 'exit 6'", "0 true")
			}, "bash")
		})
	}
}

func TestBashChildInheritsNothingThatBreaks(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.writeRC("export PROMPT_COMMAND=true PS0=", "")
		u.Write("bare", ptyshell.PromptCode("bash"))
		if u.name != "bash-preexec" { // its own entries break
			u.wantQuiet(u.typeLines(u.open(), `"$BASH" --rcfile bare`, "true", "exit"))
		}
	}, "bash")
}

func TestBashReplacesAnotherVersionsEntryInPS0(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.Write("upgrade", `__nacre_ps0=${__nacre_ps0/__nacre_start start/__nacre_start  start}`)
		u.wantQuiet(u.typeLines(u.open(), "source upgrade", "false", "true", "(exit 3)"))
		u.want("0 source upgrade", "1 false", "0 true", "3 (exit 3)")
	}, "bash")
}

func TestBashSharingHistoryTakesNoOtherTerminalsCommand(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.writeRC("", `HISTIGNORE='true*'; PROMPT_COMMAND="${PROMPT_COMMAND:+$PROMPT_COMMAND;}history -a; history -c; history -r"`)
		const other = "true; echo elsewhere >>.bash_history"
		u.typeLines(u.open(), "false", other, "", other, "true", "false", "false")
		u.want("1 false", "1 false", "1 false")
	}, "bash")
}

func TestBashKeepsOtherTrapsAndKeys(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		u.writeRC(`trap 'echo "$? $BASH_COMMAND" >>trapped' DEBUG; PS0=before`, `shopt -s extdebug
key() { echo pressed; }; bind -x '"\C-t": key'
words() { COMPREPLY=(completed); }; complete -F words true`)
		s := u.open()
		s.Run("false")
		s.Send("\x14")
		s.WaitFor("pressed")
		output := s.Run("true \t")
		if !u.old {
			wantPrinted(t, output, "before")
		}
		wantPrinted(t, u.Read("trapped"), "1 true completed")
		u.typeLines(s, "trap - DEBUG", "false", "false")
		u.want("1 false", "0 true completed ", "0 trap - DEBUG", "1 false", "1 false")
	}, "bash")
}

func TestBashTellsARepeatFromAHiddenTwin(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		if u.old {
			t.Skip("they look alike")
		}
		u.typeLines(u.open(), "(false)", "(false)", " (false)", "true", " true", "[[ ab =~ (b) ]]", `test "$BASH_REMATCH" = b`)
		u.wantShown("1 (false)", "1 (false)", "0 true", "0 [[ ab =~ (b) ]]", `0 test "$BASH_REMATCH" = b`)
	}, "bash")
}

func TestBashWithReadOnlyRulesStillRecordsARepeat(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		if u.name == "bash-preexec" {
			t.Skip("it refuses to load")
		}
		u.writeRC("", "readonly HISTCONTROL")
		const line = "cd / && false>/dev/null"
		u.typeLines(u.open(), line, line, " cd / && true hush", " true hush")
		u.want("1 "+line, "1 "+line)
	}, "bash")
}

func TestBashLoopsRunWithoutTheTrap(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		if u.name == "bash-preexec" {
			t.Skip("the trap is its own")
		}
		const loop = "for i in {1..99}; do :; done; trap -p DEBUG >traps"
		u.typeLines(u.open(), loop, "false", "false")
		u.want("0 "+loop, "1 false", "1 false")
		if traps := u.Read("traps"); traps != "" {
			t.Errorf("traps: %s", traps)
		}
	}, "bash")
}

func TestBashHookInASourcedFile(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.writeRC("", "unset PROMPT_COMMAND")
		u.Write("profile", ". ~/.bashrc")
		if u.name == "bash-preexec" {
			u.writeRC("", "")
		}
		u.typeLines(u.open("--rcfile", "profile"), " true", "false", "false")
		u.wantShown("1 false", "1 false")
	}, "bash")
}

func TestBashFilesPassShellcheck(t *testing.T) {
	files, _ := filepath.Glob("*.bash")
	if output, err := exec.Command(ptyshell.Find(t, "shellcheck"), files...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
