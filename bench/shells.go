package main

import (
	"fmt"
	"log"
	"os/exec"
	"slices"
	"time"

	"nacre/internal/testkit/ptyshell"
)

// pause is the least that a person leaves between keys or commands. It also lets
// the last contender's background work end before the next is timed.
const pause = 80 * time.Millisecond

type shell struct {
	name, rcFile string
	hookLine     string // given the program
	path         string
}

func findShells() (found []shell) {
	for _, sh := range []shell{
		{name: "bash", rcFile: ".bashrc", hookLine: `eval "$(%s init bash)"`},
		{name: "zsh", rcFile: ".zshrc", hookLine: `eval "$(%s init zsh)"`},
		{name: "fish", rcFile: ".config/fish/config.fish", hookLine: `%s init fish | source`},
	} {
		var err error
		if sh.path, err = exec.LookPath(sh.name); err != nil {
			log.Printf("%s is not on PATH, so it is left out", sh.name)
			continue
		}
		found = append(found, sh)
	}
	return found
}

// configure writes the shell's rc file, with the contender's hook if it has one.
func (h *home) configure(sh shell) error {
	// Without this directory, a new fish parses every manual page in the background.
	if err := h.add(".local/share/fish/generated_completions/none", nil); err != nil {
		return err
	}
	rc := ptyshell.PromptCode(sh.name)
	if h.hooks {
		rc += fmt.Sprintf(sh.hookLine+"\n", h.program)
	}
	return h.add(sh.rcFile, []byte(rc))
}

// open starts a shell on a terminal and waits for its first prompt.
func (h *home) open(sh shell) (*ptyshell.Terminal, error) {
	line := append(slices.Clip(h.launcher), sh.path, "-i")
	cmd := exec.Command(line[0], line[1:]...)
	if h.wrapper != nil {
		cmd = exec.Command(h.path, h.wrapper...)
	}
	cmd.Dir, cmd.Env = h.dir, append([]string{"SHELL=" + sh.path}, h.environ...)
	terminal, err := ptyshell.Start(cmd)
	if err != nil {
		return nil, err
	}
	terminal.Timeout = 10 * time.Second
	if _, err := terminal.Prompt(); err != nil {
		terminal.Close()
		return nil, err
	}
	return terminal, nil
}
