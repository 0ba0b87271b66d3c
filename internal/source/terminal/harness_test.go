//go:build unix

package terminal_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/store/capture"
	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
	"nacre/internal/timeline"
)

var (
	rcFiles   = map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
	initLines = map[string]string{"bash": `eval "$(nacre init bash)"`, "zsh": `eval "$(nacre init zsh)"`, "fish": "nacre init fish | source"}
)

// user is someone who keeps output.
type user struct {
	*testkit.Home
	shell, path string
}

func newUser(t *testing.T, shell string) *user {
	t.Parallel()
	u := &user{Home: testkit.NewHome(t), shell: shell, path: ptyshell.Find(t, shell)}
	u.Write(".config/nacre/config.toml", "[output]\nenabled = true\nmax_run_mb = 1\n[history]\nignore = ['ignoreme']\n")
	// Without these, fish starts a long job to fill them.
	u.Write(".local/share/fish/generated_completions/none", "")
	u.Write(".cache/fish/generated_completions/none", "")
	for name, file := range rcFiles {
		u.Write(file, initLines[name]+"\n"+ptyshell.PromptCode(name))
	}
	return u
}

func eachShell(t *testing.T, scenario func(t *testing.T, u *user)) {
	t.Parallel()
	for shell := range rcFiles {
		t.Run(shell, func(t *testing.T) { scenario(t, newUser(t, shell)) })
	}
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = u.Dir, u.Env
	return cmd
}

func (u *user) open() ptyshell.Session {
	session := ptyshell.Open(u.T, u.command(u.path))
	session.Prompt()
	return session
}

func (u *user) dirs() config.Dirs { return config.Dirs{Data: u.Path(".local/share/nacre")} }

// script writes a script for sh, so that a test reads the same in every shell.
func (u *user) script(name, code string) string {
	u.Write(name, code+"\n")
	return "sh " + name
}

// gate is a line for a script that waits until the test writes the file of that name.
func gate(name string) string { return "\nuntil [ -e " + name + " ]; do sleep 0.02; done\n" }

// run finds the latest run of a command in the panes.
func (u *user) run(command string) (id timeline.ID) {
	u.T.Helper()
	testkit.Eventually(u.T, "a run of "+command, func() bool {
		panes, _ := capture.Panes(u.dirs(), func(capture.FiledPane) bool { return true })
		for _, pane := range panes {
			for _, entry := range capture.Entries(u.dirs(), pane.ID) {
				if entry.Command == command {
					id = entry.Run
				}
			}
		}
		return id != 0
	})
	return id
}

// output waits for a command's capture to be finished.
func (u *user) output(command string) (output capture.Output) {
	u.T.Helper()
	scrubber, err := scrub.New(scrub.Rules{})
	u.Check(err)
	id := u.run(command)
	testkit.Eventually(u.T, "the end of "+command, func() bool {
		output, err = capture.Read(u.dirs(), id, scrubber)
		return err == nil && !output.Running
	})
	return output
}

func (u *user) want(command, text string) {
	u.T.Helper()
	if got := u.output(command); got.Head.Text.String() != text || got.Withheld != "" || got.Interrupted {
		u.T.Errorf("%s: kept %+v, want %q", command, got, text)
	}
}

// pane waits for a pane whose JSON has these fields.
func (u *user) pane(fields ...any) (found testkit.Object) {
	u.T.Helper()
	var panes []testkit.Object
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		panes = u.JSON("panes", "--json")
		for _, pane := range panes {
			matches := true
			for i := 0; i < len(fields); i += 2 {
				matches = matches && fmt.Sprint(pane[fields[i].(string)]) == fmt.Sprint(fields[i+1])
			}
			if matches {
				return pane
			}
		}
	}
	u.T.Fatalf("no pane has %v: %v", fields, panes)
	return nil
}

func (u *user) read(pane testkit.Object, flags ...string) string {
	u.T.Helper()
	return u.Run(append([]string{"panes", "read", pane["id"].(string)}, flags...)...)
}

func (u *user) wantIn(text string, parts ...string) {
	u.T.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			u.T.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func (u *user) wantNowhere(texts ...string) {
	u.T.Helper()
	for _, text := range texts {
		if files := u.FilesHolding(text); files != nil {
			u.T.Errorf("%q is in %v", text, files)
		}
	}
}

func cursorOf(text string) string { return strings.TrimSpace(text[strings.LastIndex(text, "=")+1:]) }

// token makes something that looks like a secret.
func token() string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random, text := rand.New(rand.NewPCG(1, 2)), "gh"+"p_"
	for range 36 {
		text += string(alphabet[random.IntN(len(alphabet))])
	}
	return text
}
