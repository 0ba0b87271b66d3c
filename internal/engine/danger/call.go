package danger

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
	"nacre/internal/wordlist"
)

// A call is a program with its arguments.
type call struct {
	program string
	args    []string
	// many reports that another program supplies its operands, as find, xargs and loops do.
	many bool
}

// options are the arguments before "--".
func (c call) options() []string {
	if end := slices.Index(c.args, "--"); end >= 0 {
		return c.args[:end]
	}
	return c.args
}

// A stage is one command of a pipeline.
type stage struct {
	command *cmdline.Command
	// calls holds the command's own, then those that it starts.
	calls []call
	// input is the text on its standard input, as far as the command line shows it.
	input string
	// downloaded reports that its input comes from the network.
	downloaded bool
}

func pipelines(commands []*cmdline.Command) []*stage {
	stages := make([]*stage, len(commands))
	stageOf := map[*cmdline.Command]*stage{}
	inLoop := false
	for i, command := range commands {
		inLoop = inLoop || len(command.Words) > 0 && wordlist.Has("for while until foreach", command.Words[0].Text)
		stages[i] = &stage{command: command, calls: callsOf(command, inLoop)}
		stageOf[command] = stages[i]
	}
	for _, s := range stages {
		for _, r := range s.command.Redirects {
			if r.Op == "<<" || r.Op == "<<<" {
				s.input = r.Target.Text
			}
		}
		next := stageOf[s.command.Pipe]
		if next == nil || len(s.calls) == 0 {
			continue
		}
		switch c := s.calls[0]; c.program {
		case "echo", "printf":
			next.input = strings.NewReplacer(`\n`, "\n", `\r`, "").Replace(strings.Join(c.operands(), " "))
		case "cat", "tee":
			next.input = s.input
		}
		next.downloaded = next.downloaded || s.downloaded || slices.ContainsFunc(s.calls, call.downloads)
	}
	return stages
}

func (c call) operands() []string {
	return slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool { return len(arg) > 1 && arg[0] == '-' })
}

// maxCalls bounds the guesses at what one command starts.
const maxCalls = 32

func callsOf(command *cmdline.Command, inLoop bool) []call {
	if len(command.Args) == 0 {
		return nil
	}
	var args []string
	for _, word := range command.Args {
		args = append(args, word.Text)
	}
	wrappers := command.Words[:len(command.Words)-len(command.Args)]
	many := slices.ContainsFunc(wrappers, func(w cmdline.Word) bool { return cmdline.ProgramName(w.Text) == "xargs" })
	calls := []call{newCall(args, many || inLoop && strings.Contains(strings.Join(args, ""), "$"))}

	// Where a runner's own options end is not known, so any later word may be the program.
	start, many := calls[0].innerCommand()
	for i := start + 1; start >= 0 && i < len(args) && len(calls) < maxCalls; i++ {
		inner := newCall(args[i:], many)
		if inner.program == "echo" {
			break
		}
		if isKnown(inner) {
			calls = append(calls, inner)
		}
	}
	return calls
}

func newCall(words []string, many bool) call {
	c := call{program: cmdline.ProgramName(strings.TrimSuffix(words[0], ".jar")), args: words[1:], many: many}
	// These would pass for the subcommand's flags.
	for c.program == "git" && len(c.args) > 2 && (c.args[0] == "-C" || c.args[0] == "-c") {
		c.args = c.args[2:]
	}
	return c
}

// innerCommand gives the first argument at which a command that c starts could begin, or -1.
func (c call) innerCommand() (start int, many bool) {
	after := func(markers ...string) int {
		if i := slices.IndexFunc(c.args, func(arg string) bool { return slices.Contains(markers, arg) }); i >= 0 {
			return i + 1
		}
		return -1
	}
	switch c.program {
	case "find", "gfind", "fd", "fdfind":
		return after("-exec", "-execdir", "-ok", "-okdir", "-x", "-X", "--exec", "--exec-batch"), true
	case "parallel", "%", "foreach-object":
		return 0, true
	case "npx", "bunx", "pnpx", "uvx", "nsenter", "systemd-run", "runuser", "gosu", "su-exec", "wsl", "strace", "dotenv", "pssh", "parallel-ssh", "pdsh", "clush", "ansible", "salt", "screen", "trap",
		"lftp", "unshare", "cmake", "java", "toolbox", "distrobox":
		return 0, false
	case "python", "python3", "py":
		return after("-m"), false
	case "aws", "az":
		return after("execute-command", "run-command", "ssh"), false
	case "pnpm", "yarn", "bun", "adb", "tmux":
		return max(after("exec", "dlx", "x", "shell"), 0), false
	case "docker", "podman", "nerdctl", "docker-compose", "kubectl", "oc", "k", "lxc", "incus", "pct", "multipass", "vagrant", "minikube", "bundle", "npm", "uv", "poetry",
		"pipenv", "pipx", "conda", "nix", "mise", "direnv", "heroku", "railway", "doppler", "op", "aws-vault", "git", "gcloud", "fly", "flyctl":
		return after("exec", "run", "rsh", "ssh", "foreach", "debug", "unshare", "shell"), false
	}
	return -1, false
}

// scripts gives the text that c hands to a shell and that package cmdline does not follow.
func (c call) scripts(input string) []string {
	if wordlist.Has(shells, c.program) && c.readsCode() || wordlist.Has("at batch ssh", c.program) {
		return []string{input}
	}
	start, _ := c.innerCommand()
	if start < 0 {
		return nil
	}
	var scripts []string
	for _, arg := range c.args[start:] {
		if strings.HasPrefix(arg, "--") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		if strings.Contains(arg, " ") && len(scripts) < maxCalls {
			scripts = append(scripts, arg)
		}
	}
	return scripts
}

func isKnown(c call) bool {
	return c.downloads() || c.interprets() || c.speaksToDatabase() || len(rulesFor(c.program)) > 0
}
