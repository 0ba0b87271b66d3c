package privacy

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
	"nacre/internal/cmdline/rule"
	"nacre/internal/wordlist"
)

var shellOpeners = table(`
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
`)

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
		has := func(choices string) bool { return rule.Any(choices, args...) }
		switch {
		case program == "ssh": // with a command, it is a wrapper or has a script
			return len(args) > 0 && !has("-N|-T|-V|-G|-Q|-O") && !slices.ContainsFunc(c.Args, func(w cmdline.Word) bool { return w.Script })
		case wordlist.Has("sudo doas run0", program):
			return has("-i|-s|-iu|-su|-Es|-sE|--login|--shell")
		case wordlist.Has("su runuser nix-shell", program):
			return !has("-c|--command*|--run")
		case wordlist.Has("tmux screen zellij", program) && len(args) == 0:
			return true
		case wordlist.Has("docker podman kubectl oc docker-compose lxc incus", program) && has("exec|run|debug"):
			return IsShell(words[len(words)-1:])
		}
		return IsShell(words) || shellOpeners().Covers(program, args)
	})
}

// IsShell reports whether a process with these arguments is a shell that reads commands from its terminal.
func IsShell(words []string) bool {
	if len(words) == 0 || !wordlist.Has(cmdline.Shells, strings.TrimPrefix(cmdline.ProgramName(words[0]), "-")) {
		return false
	}
	for i := 1; i < len(words); i++ {
		switch word := words[i]; {
		case wordlist.Has("--rcfile --init-file -o +o -O +O -C --init-command", word):
			i++
		case !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "+"), rule.Any("--version|--help|--command*", word):
			return false
		case !strings.HasPrefix(word, "--") && strings.Contains(word, "c"):
			return false
		}
	}
	return true
}
