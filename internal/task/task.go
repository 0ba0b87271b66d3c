// Package task says what a command line is for: which part of it does the work,
// whether it only looks around, and whether it builds, tests, lints or starts a project.
package task

import (
	"path/filepath"
	"slices"
	"strings"

	"nacre/internal/cmdline"
	"nacre/internal/config"
	"nacre/internal/wordlist"
)

// Task is a command line without its trimmings, so "cd app && make 2>&1 | tail" is "make".
type Task struct {
	// Calls are the programs that do the work, each with its arguments.
	Calls [][]string
	// Prefixes are the words before those programs: assignments, and wrappers such as sudo.
	Prefixes []string
	// Idle says that it changes nothing and checks nothing, like ls or git status. Calls then has all of it.
	Idle bool
	// Masked says that the exit status may be that of a trimming.
	Masked bool

	moves []string // where it goes before it starts work
}

// Parse takes any text.
func Parse(command string) (t Task) {
	var all [][]string
	trimmed := false
	for _, c := range cmdline.Parse(command) {
		hasScript := slices.ContainsFunc(c.Args, func(word cmdline.Word) bool { return word.Script })
		prefixes := c.Words[:len(c.Words)-len(c.Args)]
		if slices.ContainsFunc(prefixes, func(word cmdline.Word) bool { return word.Text == "ssh" }) || hasScript && wordlist.Has("ssh docker podman kubectl", c.Program()) {
			return Task{Calls: [][]string{{"elsewhere", command}}} // work on another machine is no rerun of the same work here
		} else if len(c.Args) == 0 || hasScript {
			continue
		}
		call := make([]string, len(c.Args))
		for i, word := range c.Args {
			call[i] = word.Text
		}
		if all, trimmed = append(all, call), isIdle(c, call); !trimmed {
			t.Calls = append(t.Calls, call)
			for _, word := range prefixes {
				t.Prefixes = append(t.Prefixes, word.Text)
			}
		} else if call[0] == "cd" && len(call) == 2 && t.Calls == nil {
			t.moves = append(t.moves, call[1])
		}
	}
	if t.Idle = t.Calls == nil; t.Idle {
		t.Calls, t.moves = all, nil
	}
	t.Masked = !t.Idle && trimmed && strings.ContainsAny(command, "|;\n")
	return t
}

// Key is the same for two tasks that do the same work.
func (t Task) Key() string {
	calls := make([]string, len(t.Calls))
	for i, call := range t.Calls {
		calls[i] = strings.Join(call, " ")
	}
	return strings.Join(calls, " && ")
}

// Dir gives where the work is done, if the command line starts in dir.
func (t Task) Dir(dir string) string {
	for _, move := range t.moves {
		if move = config.ExpandHome(move); filepath.IsAbs(move) {
			dir = filepath.Clean(move)
		} else if dir != "" && !strings.ContainsAny(move, "~$") {
			dir = filepath.Join(dir, move)
		}
	}
	return dir
}

// Does reports whether t does all the work of another task.
func (t Task) Does(other Task) bool { return t.covers(other, slices.Equal[[]string]) }

// Amends reports whether t is another task with options added, another number, or a
// slip corrected in a word that its error blamed.
func (t Task) Amends(other Task, blamed func(word string) bool) bool {
	return t.covers(other, func(now, before []string) bool {
		if len(now) != len(before) {
			return addsOptions(now, before)
		}
		changes := 0
		for i, word := range before {
			if word == now[i] {
				continue
			}
			changes++
			if !differInNumber(word, now[i]) && (!blamed(word) || !isSlip(word, now[i])) {
				return false
			}
		}
		return changes <= 1
	})
}

func (t Task) covers(other Task, same func(now, before []string) bool) bool {
	for _, before := range other.Calls {
		if !slices.ContainsFunc(t.Calls, func(now []string) bool { return same(now, before) }) {
			return false
		}
	}
	return len(other.Calls) > 0
}

// addsOptions is false for an option that makes a command do less.
func addsOptions(now, before []string) bool {
	var added []string
	for _, word := range now {
		if len(before) > 0 && word == before[0] {
			before = before[1:]
		} else {
			added = append(added, word)
		}
	}
	return len(before) == 0 && strings.HasPrefix(added[0], "-") && !slices.ContainsFunc(added, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return wordlist.Has("-h --help --version -V -n --dry-run -run -k -t --list -list --collect-only --abort --", name)
	})
}

// differInNumber is true of two ports.
func differInNumber(a, b string) bool {
	const digits = "0123456789"
	stem := strings.TrimRight(a, digits)
	return stem == strings.TrimRight(b, digits) && len(a)-len(stem) >= 2 && len(b) > len(stem) && (stem == "" || strings.ContainsAny(stem[len(stem)-1:], ":="))
}

// isSlip allows for a character that is missing or extra, or two that are swapped.
func isSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a)+len(b) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
