package cmdline

import (
	"strings"

	"nacre/internal/wordlist"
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
		return wrapper{valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot --role --type --other-user --close-from --command-timeout"}, true
	case "env":
		return wrapper{valued: "-u -C --unset --chdir"}, true
	case "exec":
		return wrapper{valued: "-a"}, true
	case "time":
		return wrapper{valued: "-f -o --format --output"}, true
	case "nice", "ionice":
		return wrapper{valued: "-n -c --adjustment --class --classdata"}, true
	case "watch":
		return wrapper{valued: "-n -q --interval --equexit"}, true
	case "stdbuf":
		return wrapper{valued: "-i -o -e --input --output --error"}, true
	case "xargs":
		return wrapper{valued: "-a -d -E -I -J -L -n -P -R -S -s --max-chars --max-args --max-procs --delimiter --arg-file"}, true
	case "sshpass":
		return wrapper{valued: "-p -f -d -P"}, true
	case "timeout":
		return wrapper{valued: "-k -s --signal --kill-after", operands: 1}, true
	case "chroot", "flock":
		return wrapper{valued: "-w -E --timeout --wait --conflict-exit-code --userspec --groups", operands: 1}, true
	case "ssh":
		return wrapper{valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w", operands: 1}, true
	}
	return wrapper{}, isKeyword(name)
}

func isKeyword(word string) bool {
	return wordlist.Has("! if then elif else while until do coproc and or not begin", word)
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
			if w.takesNext(arg) {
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

// takesNext is false for -uroot, in which the first letter that takes a value has it at hand.
func (w wrapper) takesNext(option string) bool {
	for i := 1; i < len(option) && option[1] != '-'; i++ {
		if wordlist.Has(w.valued, "-"+option[i:i+1]) {
			return i == len(option)-1
		}
	}
	return wordlist.Has(w.valued, option)
}

func isAssignment(word string) bool {
	n := 0
	for n < len(word) && isNameByte(word[n]) {
		n++
	}
	return n > 0 && (strings.HasPrefix(word[n:], "=") || strings.HasPrefix(word[n:], "+="))
}
