package privacy

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
)

const shells = "sh bash zsh fish dash ash ksh mksh csh tcsh nu pwsh elvish xonsh"

// shellOpeners is a table like secretPrinters.
const shellOpeners = `
mosh
telnet
login
newgrp
byobu
script
asciinema rec
tmux|screen|zellij attach*|a|at|new*|-r|-R|-x|-S
docker|podman|kubectl|oc attach
vagrant|minikube|gcloud|fly ssh
poetry|pipenv|hatch|devbox|pixi|multipass|limactl|adb shell
toolbox|distrobox enter
aws start-session
`

// OpensShell reports whether a command line starts a shell for the user to type at.
// Only nacre's hook can tell which of that shell's commands are meant to stay hidden.
func OpensShell(commandLine string) bool {
	commands := cmdline.Parse(commandLine)
	return slices.ContainsFunc(commands, func(c *cmdline.Command) bool {
		fed := slices.ContainsFunc(commands, func(other *cmdline.Command) bool { return other.Pipe == c }) ||
			slices.ContainsFunc(c.Redirects, func(r cmdline.Redirect) bool { return strings.HasPrefix(r.Op, "<") })
		if len(c.Args) == 0 || fed {
			return false
		}
		words := texts(c.Args)
		program, args := cmdline.ProgramName(words[0]), words[1:]
		has := func(choices string) bool {
			return slices.ContainsFunc(args, func(arg string) bool { return isChoice(choices, arg) })
		}
		switch {
		case program == "ssh": // with a command, it is a wrapper or has a script
			return len(args) > 0 && !has("-N|-T|-V|-G|-Q|-O") && !slices.ContainsFunc(c.Args, func(w cmdline.Word) bool { return w.Script })
		case listed("sudo doas run0", program):
			return has("-i|-s|-iu|-su|-Es|-sE|--login|--shell")
		case listed("su runuser nix-shell", program):
			return !has("-c|--command*|--run")
		case listed("tmux screen zellij", program) && len(args) == 0:
			return true
		case listed("docker podman kubectl oc docker-compose lxc incus", program) && has("exec|run|debug"):
			return IsShell(words[len(words)-1:])
		}
		return IsShell(words) || matchesRow(shellOpeners, program, args)
	})
}

// IsShell reports whether a process with these arguments is a shell that reads commands from its terminal.
func IsShell(words []string) bool {
	if len(words) == 0 || !listed(shells, strings.TrimPrefix(cmdline.ProgramName(words[0]), "-")) {
		return false
	}
	for i := 1; i < len(words); i++ {
		switch word := words[i]; {
		case listed("--rcfile --init-file -o +o -O +O -C --init-command", word):
			i++
		case !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "+"), isChoice("--version|--help|--command*", word):
			return false
		case !strings.HasPrefix(word, "--") && strings.Contains(word, "c"):
			return false
		}
	}
	return true
}
