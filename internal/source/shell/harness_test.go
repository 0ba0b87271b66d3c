//go:build unix

package shell_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"nacre/internal/config"
	"nacre/internal/store/journal"
	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
	"nacre/internal/timeline"
)

// flavour is a shell and the way that someone has set it up.
type flavour struct {
	name    string
	shell   string // bash, zsh or fish
	program string // a name on PATH, or $VARIABLE for one that holds a path
	rc      string // follows the hook
	needs   string // a variable naming something that no package registry has; without it, even CI skips
	old     bool   // a bash with no PS0 and no bracketed paste
}

const debianOptions = "HISTCONTROL=ignoreboth\nshopt -s histappend\n"

var flavours = append([]flavour{
	{name: "bash", shell: "bash", program: "bash", rc: debianOptions},
	{name: "zsh", shell: "zsh", program: "zsh", rc: `HISTFILE=~/.zsh_history HISTSIZE=50000 SAVEHIST=10000
setopt extended_history hist_expire_dups_first hist_ignore_dups hist_ignore_space hist_verify share_history
setopt auto_cd auto_pushd interactive_comments long_list_jobs multios prompt_subst
`},
	{name: "fish", shell: "fish", program: "fish"},
}, moreFlavours...)

var (
	rcFiles   = map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
	initLines = map[string]string{
		"bash": `eval "$(nacre init bash)"` + "\n", "zsh": `eval "$(nacre init zsh)"` + "\n", "fish": "nacre init fish | source\n",
	}
)

// user is someone with a home and a shell.
type user struct {
	*testkit.Home
	flavour
	path string
}

// each runs a scenario in every flavour of the given shells, or of all.
func each(t *testing.T, scenario func(t *testing.T, u *user), shells ...string) {
	t.Parallel()
	for _, f := range flavours {
		if len(shells) == 0 || slices.Contains(shells, f.shell) {
			t.Run(f.name, func(t *testing.T) {
				t.Parallel()
				scenario(t, newUser(t, f))
			})
		}
	}
}

func newUser(t *testing.T, f flavour) *user {
	if f.needs != "" && os.Getenv(f.needs) == "" {
		t.Skipf("%s is not set", f.needs)
	}
	u := &user{Home: testkit.NewHome(t), flavour: f, path: ptyshell.Find(t, cmp.Or(os.ExpandEnv(f.program), f.program))}
	if f.needs != "" {
		u.Env = append(u.Env, f.needs+"="+os.Getenv(f.needs))
	}
	if f.shell == "bash" { // as on macOS
		u.old = u.Finish(&exec.Cmd{Path: u.path, Args: []string{"bash", "-c", "((BASH_VERSINFO < 4))"}, Env: u.Env}).Status == 0
	}
	// Without these, fish starts a long job to fill them.
	u.Write(".local/share/fish/generated_completions/none", "")
	u.Write(".cache/fish/generated_completions/none", "")
	u.writeRC("", "")
	return u
}

// writeRC puts lines before and after the hook and the flavour's own.
func (u *user) writeRC(before, after string) {
	u.Write(rcFiles[u.shell], ptyshell.PromptCode(u.shell)+before+"\n"+initLines[u.shell]+u.rc+after+"\n")
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(u.path, args...)
	cmd.Dir, cmd.Env = u.Dir, u.Env
	return cmd
}

// open starts the shell, which must print nothing but its prompt.
func (u *user) open(args ...string) ptyshell.Session {
	u.T.Helper()
	session := ptyshell.Open(u.T, u.command(args...))
	session.Timeout = patience
	u.wantQuiet(session.Prompt())
	return session
}

var complaint = regexp.MustCompile(`(?i)nacre|error|not found|unbound|not set|denied|no such|readonly|read-only|\[1\]|done\s\s|globally`)

func (u *user) wantQuiet(output string) {
	u.T.Helper()
	if complaint.MatchString(output) {
		u.T.Errorf("the shell printed %q", output)
	}
}

// typeLines runs each line, and gives what was printed.
func (u *user) typeLines(session ptyshell.Session, lines ...string) string {
	u.T.Helper()
	var output strings.Builder
	for _, line := range lines {
		output.WriteString(session.Run(line))
		time.Sleep(6 * time.Millisecond) // a shell without a clock has only file times to order its runs by
	}
	return output.String()
}

// pick gives the text for this shell.
func (u *user) pick(bash, zsh, fish string) string {
	return map[string]string{"bash": bash, "zsh": zsh, "fish": fish}[u.shell]
}

func (u *user) dirs() config.Dirs { return config.Dirs{Data: u.Path(".local/share/nacre")} }

// events reads the journal with each run's two events merged, oldest first.
func (u *user) events() []journal.Event[string] {
	paths, err := journal.List(u.dirs())
	u.Check(err)
	var events []journal.Event[string]
	for _, path := range paths {
		if filepath.Ext(path) != ".start" {
			continue
		}
		start, err := journal.Read(path)
		u.Check(err)
		end, _ := journal.Read(strings.TrimSuffix(path, "start") + "end")
		start.End, start.Exit, start.Duration = end.End, end.Exit, end.Duration
		if end.Ended.Known {
			start.Duration = timeline.Some(end.Ended.Value - start.Start.Value)
		}
		events = append(events, start.Event)
	}
	slices.SortFunc(events, func(a, b journal.Event[string]) int { return cmp.Compare(a.Start.Value, b.Start.Value) })
	return events
}

// want waits for exactly these runs, each written "STATUS COMMAND" with ? for an
// unknown status, or "hidden" for a tombstone.
func (u *user) want(runs ...string) []journal.Event[string] {
	u.T.Helper()
	return u.await(runs, u.events)
}

// wantShown is want without the tombstones.
func (u *user) wantShown(runs ...string) {
	u.T.Helper()
	u.await(runs, func() []journal.Event[string] {
		return slices.DeleteFunc(u.events(), func(event journal.Event[string]) bool { return event.Hidden })
	})
}

func (u *user) await(runs []string, read func() []journal.Event[string]) []journal.Event[string] {
	u.T.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		events := read()
		var got []string
		for _, event := range events {
			switch {
			case event.Hidden:
				got = append(got, "hidden")
			case event.Exit.Known:
				got = append(got, fmt.Sprint(event.Exit.Value, " ", event.Command))
			default:
				got = append(got, "? "+event.Command)
			}
		}
		// An old bash has the start of some lines to the second only.
		if slices.Equal(got, runs) || u.old && slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(runs))) {
			return events
		}
		if time.Now().After(deadline) {
			u.T.Fatalf("recorded %.200q\n    want %.200q", got, runs)
		}
	}
}

const patience = 20 * time.Second

func wantPrinted(t *testing.T, output, text string) {
	t.Helper()
	if !strings.Contains(output, text) {
		t.Errorf("%q is not in %q", text, output)
	}
}
