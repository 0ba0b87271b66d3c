package task

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
	"nacre/internal/wordlist"
)

// onlookers only read, unless their output goes to a file.
const onlookers = "ls ll la l eza exa tree cd pushd popd z pwd clear reset exit logout history cat bat less more head tail wc sort uniq cut tr column nl " +
	"grep egrep rg ag ack fd awk jq yq diff cmp file stat du df free uptime date cal whoami id hostname uname which whereis type man tldr help " +
	"echo printf true false : test [ [[ sleep wait ps pgrep top htop tasks lsof ss netstat env printenv realpath readlink basename dirname journalctl " +
	"fi done for esac end nacre atuin"

// isIdle reports whether a command neither changes anything nor checks a project.
func isIdle(c *cmdline.Command, call []string) bool {
	program, args := c.Program(), call[1:]
	has := func(options string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return wordlist.Has(options, arg) })
	}
	verb := ""
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || !wordlist.Has("-C -c -n", args[i-1])) {
			verb = arg
			break
		}
	}
	switch {
	case wordlist.Has(onlookers, program):
		return !writesFile(c)
	case len(args) == 1 && wordlist.Has("--version -version version -V --help help", args[0]):
		return true
	case program == "tee": // a copy of a pipe is a trimming
		return len(c.Redirects) == 0 && len(c.Words) == len(c.Args) && (strings.HasSuffix(verb, ".log") || strings.HasPrefix(verb, "/tmp/"))
	case program == "sed":
		return !writesFile(c) && !slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "--in-place") || strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "i")
		})
	case wordlist.Has("npm pnpm yarn bun composer", program) && wordlist.Has("run run-script", verb):
		return !slices.ContainsFunc(args, func(arg string) bool { return arg != verb && !strings.HasPrefix(arg, "-") }) // lists the scripts
	case program == "find":
		return !has("-delete -exec -execdir")
	case program == "git" && wordlist.Has("branch remote tag", verb):
		return args[len(args)-1] == verb || has("-a -r -v -vv -l --list --show-current")
	case program == "git":
		return wordlist.Has("status diff log show blame grep reflog rev-parse ls-files describe shortlog", verb) || has("--list --get") || verb == "stash" && has("list show")
	case wordlist.Has("docker podman kubectl systemctl npm pnpm yarn pip pip3 brew go cargo", program):
		return wordlist.Has("ps images logs get describe status ls list show freeze view info outdated tree doc", verb) && (verb != "get" || program == "kubectl") ||
			verb == "env" && !has("-w -u") || verb == "compose" && has("ps logs")
	}
	return false
}

func writesFile(c *cmdline.Command) bool {
	return slices.ContainsFunc(c.Redirects, func(r cmdline.Redirect) bool {
		return strings.Contains(r.Op, ">") && !strings.HasSuffix(r.Op, "&") && !strings.HasPrefix(r.Target.Text, "/dev/")
	})
}

// IsMachineWide reports whether the task may matter to a project that it was not run in.
func (t Task) IsMachineWide() bool {
	return !t.Idle && slices.ContainsFunc(t.Calls, func(call []string) bool {
		program := cmdline.ProgramName(call[0])
		return wordlist.Has("kill pkill killall fuser systemctl service launchctl docker podman colima apt apt-get dnf yum pacman apk brew rustup pipx ssh-add", program) ||
			wordlist.Has("pip pip3 gem", program) && slices.Contains(call, "install") || slices.Contains(call, "--global") || program == "npm" && slices.Contains(call, "-g")
	})
}

// ChangesShell reports whether the task may alter the environment of the commands that follow it.
func (t Task) ChangesShell() bool {
	return slices.ContainsFunc(t.Calls, func(call []string) bool {
		return wordlist.Has("export unset set source . eval alias ulimit umask deactivate nvm conda pyenv rbenv sdk", call[0])
	})
}

// Answers reports whether an exit status is a look's way of saying no, as grep's is when it finds nothing.
func (t Task) Answers(exit int64) bool {
	const no, unitInactive, pipeClosed = 1, 3, 141
	return t.Idle && slices.ContainsFunc(t.Calls, func(call []string) bool {
		program := cmdline.ProgramName(call[0])
		return exit == pipeClosed || exit == unitInactive && program == "systemctl" ||
			exit == no && wordlist.Has("grep egrep rg ag ack diff cmp test [ [[ false which type pgrep ps lsof printenv git jq yq npm pnpm yarn exit", program)
	})
}

// Misspells reports whether the task's program is another's, or one that everybody has, with two letters swapped.
func (t Task) Misspells(others []Task) bool {
	programs := strings.Fields(onlookers + " git make")
	for _, other := range others {
		for _, call := range other.Calls {
			programs = append(programs, call[0])
		}
	}
	return len(t.Calls) > 0 && slices.ContainsFunc(programs, func(program string) bool {
		return len(program) == len(t.Calls[0][0]) && isSlip(program, t.Calls[0][0])
	})
}

// RunsGit reports whether the task has that git command.
func (t Task) RunsGit(verb string) bool {
	return slices.ContainsFunc(t.Calls, func(call []string) bool {
		return cmdline.ProgramName(call[0]) == "git" && (slices.Contains(call, verb) || verb == "checkout" && slices.Contains(call, "switch"))
	})
}
