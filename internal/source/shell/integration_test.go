//go:build unix && integration

package shell_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
)

var moreFlavours = []flavour{
	{name: "bash-3.2", shell: "bash", program: "$TEST_BASH_3", needs: "TEST_BASH_3", rc: debianOptions},
	{name: "bash-4.4", shell: "bash", program: "$TEST_BASH_4", rc: debianOptions},
	{name: "bash-preexec", shell: "bash", program: "bash", needs: "TEST_BASH_PREEXEC", rc: debianOptions + `. "$TEST_BASH_PREEXEC"` + "\n"},
	{name: "fish-4", shell: "fish", program: "$TEST_FISH_4"},
}

// neighbours are other tools that hook the prompt, each with a way to see that it still works.
var neighbours = []struct {
	program string
	init    string // its arguments, with %s for the shell
	check   string // a line that prints what follows, once the scenario has run
	prints  string
}{
	{"starship", "init %s", "false", "status=1"},
	{"direnv", "hook %s", "printenv FROM_DIRENV", "loaded\r\n"},
	{"zoxide", "init %s", "zoxide query --list", "/work\r\n"},
	{"fzf", "--%s", "", ""},
	{"atuin", "init %s", "sleep 1; atuin history list --format '={exit} {command}='", "=7 sh -c 'exit 7'="},
}

func TestBesideOtherTools(t *testing.T) {
	for _, tool := range neighbours {
		for _, order := range []string{"before", "after"} {
			t.Run(tool.program+"-"+order, func(t *testing.T) {
				each(t, func(t *testing.T, u *user) {
					ptyshell.Find(t, tool.program)
					if u.old || tool.program == "atuin" && u.shell == "bash" && u.name != "bash-preexec" {
						t.Skip("the other tool needs more of this shell")
					}
					u.Write(".config/atuin/config.toml", "update_check = false\nauto_sync = false\n")
					u.Write(".config/direnv/direnv.toml", fmt.Sprintf("[whitelist]\nprefix = [%q]\n", u.Dir))
					u.Write("work/.envrc", "export FROM_DIRENV=loaded\n")
					u.Write(".config/starship.toml", `format = '$status${custom.count}'
[status]
disabled = false
format = 'status=$status '
[custom.count]
when = true
shell = 'sh'
command = 'echo $$'
format = '<prompt 1.$output> '
`)
					load := tool.program + " " + fmt.Sprintf(tool.init, u.shell)
					load = u.pick(`eval "$(`+load+`)"`, `eval "$(`+load+`)"`, load+" | source")
					if order == "before" {
						u.writeRC(load, "")
					} else {
						u.writeRC("", load)
					}
					s := u.open()
					u.wantQuiet(u.typeLines(s, "cd work", " true hush", "sh -c 'exit 7'", "sh -c 'exit 7'"))
					u.wantShown("0 cd work", "7 sh -c 'exit 7'", "7 sh -c 'exit 7'")
					wantPrinted(t, s.Run(tool.check), tool.prints)
				})
			})
		}
	}
}

func TestTwentyShellsAtOnce(t *testing.T) {
	const shells, commands = 20, 500
	first := newUser(t, flavours[0])
	var typists sync.WaitGroup
	for i := range shells {
		u := newUser(t, flavours[i%3])
		u.Home = first.Home
		if i < 3 {
			u.writeRC("", "")
		}
		s := u.open()
		s.Timeout = 5 * time.Minute
		typists.Go(func() {
			for n := range commands {
				if _, err := s.Terminal.Run(fmt.Sprintf("true %d %d", i, n)); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	typists.Wait()

	// Thousands of recorders may still be waiting for the processor.
	var ended, unended []testkit.Object
	for deadline := time.Now().Add(3 * time.Minute); len(ended) < shells*commands && time.Now().Before(deadline); time.Sleep(2 * time.Second) {
		ended, unended = nil, nil
		for _, run := range first.JSON("export") {
			if run["exit"] == nil {
				unended = append(unended, run)
			} else {
				ended = append(ended, run)
			}
		}
	}
	distinct := map[any]testkit.Object{}
	for _, run := range ended {
		distinct[run["command"]] = run
	}
	if len(ended) != shells*commands || len(distinct) != len(ended) {
		t.Errorf("the hooks gave %d runs of %d commands", len(ended), len(distinct))
	}
	for _, run := range unended {
		t.Errorf("%v doubles %v", run, distinct[run["command"]])
	}
}
