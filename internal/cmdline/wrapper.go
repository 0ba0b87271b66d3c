package cmdline

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs the rest of its arguments as a command.
type wrapper struct {
	valued   string // the options that take the next word
	operands int    // the words between the options and the command
}

func wrapperNamed(name string) (wrapper, bool) {
	switch name {
	case "builtin", "command", "eval", "noglob", "nocorrect", "nohup", "setsid", "busybox", "caffeinate", "unbuffer":
		return wrapper{}, true
	case "sudo", "doas", "run0", "pkexec":
		return wrapper{valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir"}, true
	case "env":
		return wrapper{valued: "-u -C --unset --chdir"}, true
	case "exec":
		return wrapper{valued: "-a"}, true
	case "time":
		return wrapper{valued: "-f -o"}, true
	case "nice", "ionice", "watch":
		return wrapper{valued: "-n -c --interval"}, true
	case "stdbuf":
		return wrapper{valued: "-i -o -e"}, true
	case "xargs":
		return wrapper{valued: "-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter --arg-file"}, true
	case "sshpass":
		return wrapper{valued: "-p -f -d -P"}, true
	case "timeout":
		return wrapper{valued: "-k -s --signal --kill-after", operands: 1}, true
	case "chroot", "flock":
		return wrapper{valued: "-w -E", operands: 1}, true
	case "ssh":
		return wrapper{valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", operands: 1}, true
	}
	return wrapper{}, isKeyword(name)
}

func isKeyword(word string) bool {
	return slices.Contains([]string{"!", "if", "then", "elif", "else", "while", "until", "do", "and", "or", "not", "begin"}, word)
}

// unwrap drops assignments and wrappers. A wrapper with no command stays.
func unwrap(words []Word) []Word {
	for {
		for len(words) > 0 && isAssignment(words[0].Text) {
			words = words[1:]
		}
		if len(words) == 0 {
			return nil
		}
		name := ProgramName(words[0].Text)
		w, ok := wrapperNamed(name)
		if !ok {
			return words
		}
		rest := w.command(words[1:])
		if len(rest) == 0 || takesScript(name) && strings.ContainsAny(rest[0].Text, " \t\n;|&") {
			return words
		}
		words = rest
	}
}

// command returns the wrapper's arguments from its command on.
func (w wrapper) command(args []Word) []Word {
	for i := 0; i < len(args); i++ {
		switch arg := args[i].Text; {
		case len(arg) > 1 && arg[0] == '-':
			if arg[1] != '-' && w.takesValue("-"+arg[len(arg)-1:]) && !w.takesValue(arg[:2]) || w.takesValue(arg) {
				i++
			}
		case w.operands > 0:
			w.operands--
		default:
			return args[i:]
		}
	}
	return nil
}

func (w wrapper) takesValue(option string) bool {
	return strings.Contains(" "+w.valued+" ", " "+option+" ")
}

func takesScript(name string) bool {
	return name == "ssh" || name == "eval" || name == "watch" || name == "flock" || name == "env"
}

func isShell(name string) bool {
	switch name {
	case "sh", "bash", "zsh", "dash", "ash", "ksh", "fish", "nu", "su", "runuser", "pwsh", "powershell", "cmd":
		return true
	}
	return false
}

// scripts returns the words of c that a shell will read as commands.
func (c *Command) scripts() []*Word {
	var scripts []*Word
	program := c.Program()
	if w, _ := wrapperNamed(program); takesScript(program) {
		if rest := w.command(c.Args[1:]); len(rest) > 0 {
			return []*Word{&rest[0]}
		}
	}
	// The shell may be anywhere: docker exec web sh -c, find -exec sh -c.
	inShell := false
	for i := 0; i+1 < len(c.Args); i++ {
		arg := c.Args[i].Text
		if inShell && isScriptOption(arg) {
			scripts, inShell = append(scripts, &c.Args[i+1]), false
			i++
		} else if !inShell {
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

func isScriptOption(arg string) bool {
	short := len(arg) > 1 && len(arg) < 7 && arg[0] == '-' && arg[1] != '-' && strings.Contains(arg, "c")
	return short || slices.Contains([]string{"--command", "-command", "/c"}, strings.ToLower(arg))
}

func isAssignment(word string) bool {
	n := 0
	for n < len(word) && isNameByte(word[n]) {
		n++
	}
	return n > 0 && (strings.HasPrefix(word[n:], "=") || strings.HasPrefix(word[n:], "+="))
}
