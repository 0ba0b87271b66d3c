package cmdline

import (
	"strings"

	"nacre/internal/wordlist"
)

// Shells lists the programs that read a shell's language, from a terminal or after -c.
const Shells = "sh bash zsh fish dash ash ksh mksh csh tcsh nu pwsh powershell elvish xonsh"

func isShell(name string) bool { return wordlist.Has(Shells+" su runuser cmd", name) }

func takesScript(name string) bool { return wordlist.Has("ssh eval watch flock env", name) }

// scripts returns the words of c that a shell will read as commands.
func (c *Command) scripts() []*Word {
	program := c.Program()
	if takesScript(program) {
		w, _ := wrapperNamed(program)
		if rest := w.command(c.Args[1:]); len(rest) > 0 {
			return []*Word{&rest[0]}
		}
	}
	// The shell may be anywhere: docker exec web sh -c, find -exec sh -c.
	var scripts []*Word
	inShell := program == "env"
	for i := 0; i < len(c.Args); i++ {
		switch arg := c.Args[i].Text; {
		case inShell && attachedScript(arg) > 0:
			scripts, inShell = append(scripts, c.Args[i].from(attachedScript(arg))), false
		case inShell && isScriptOption(arg) && i+1 < len(c.Args):
			for i++; i+1 < len(c.Args) && isBareOption(c.Args[i].Text); i++ { // sh -c -e -- script
				if c.Args[i].Text == "-o" && i+2 < len(c.Args) {
					i++
				}
			}
			scripts, inShell = append(scripts, &c.Args[i]), false
		case !inShell:
			inShell = isShell(ProgramName(arg))
		}
	}
	if len(scripts) == 0 && (isShell(program) || program == "ssh") {
		for i, r := range c.Redirects {
			if r.Op == "<<" || r.Op == "<<<" {
				scripts = append(scripts, &c.Redirects[i].Target)
			}
		}
	}
	return scripts
}

func isBareOption(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && !strings.ContainsAny(arg, " \t\n=")
}

func isScriptOption(arg string) bool {
	short := len(arg) > 1 && len(arg) < 7 && arg[0] == '-' && arg[1] != '-' && strings.Contains(arg, "c")
	return short || wordlist.Has("--command -command /c", strings.ToLower(arg))
}

// attachedScript returns where a script starts in the word of its option, or 0.
func attachedScript(arg string) int {
	for _, option := range []string{"--command=", "--split-string=", "-c", "-S"} {
		if script, ok := strings.CutPrefix(arg, option); ok && script != "" && (option[1] == '-' || strings.Contains(script, " ")) {
			return len(option)
		}
	}
	return 0
}
