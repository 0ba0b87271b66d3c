package tui

import (
	"slices"
	"strings"
)

// viWord makes a stretch of punctuation a word of its own.
func viWord(char rune) int {
	if char == '_' {
		return viWord('a')
	}
	return nonBlank(char) + alphanumeric(char)
}

// pressNormal is vi's normal mode. Keys that mean nothing to one line, such as j and k, are left for the list.
func (e *Editor) pressNormal(k Key) bool {
	typed := k.Text
	if same, ok := map[string]string{"left": "h", "backspace": "h", "right": "l", "space": "l", "home": "0", "end": "$", "delete": "x"}[k.Name]; ok && e.pending == "" {
		typed = same
	}
	command := e.pending + typed
	if e.pending = ""; typed == "" {
		return command != "" && k.Name == "esc"
	}
	if long, ok := map[string]string{"x": "dl", "X": "dh", "D": "d$", "C": "c$", "s": "cl", "S": "cc"}[command]; ok {
		command = long
	}
	switch command {
	case "i", "/":
		e.Normal = false
	case "a":
		e.Normal, e.cursor = false, e.cursor+1
	case "I":
		e.Normal, e.cursor = false, 0
	case "A":
		e.Normal, e.cursor = false, len(e.chars)
	case "p", "P":
		if command == "p" {
			e.cursor = min(e.cursor+1, len(e.chars))
		}
		e.Insert(e.killed)
		e.cursor--
	case "dd", "cc":
		e.cursor = 0
		e.kill(len(e.chars))
		e.Normal = command == "dd"
	case "r":
		e.pending = command
	default:
		return e.operate(command)
	}
	return true
}

// operate runs r with its character, or a motion with or without d or c before it.
func (e *Editor) operate(command string) bool {
	operator, motion := "", command
	if slices.Contains([]string{"d", "c", "r"}, command[:1]) {
		operator, motion = command[:1], command[1:]
	}
	if operator == "r" {
		if e.remove(e.cursor+1) != "" {
			e.Insert(motion)
			e.cursor--
		}
		return true
	}
	if slices.Contains([]string{"", "f", "F", "t", "T", "i"}, motion) {
		e.pending = command
		return true
	}
	to, inclusive, ok := e.target(operator, motion)
	switch {
	case !ok:
		return len(command) > 1
	case operator == "":
		e.cursor = to
		return true
	case inclusive:
		to++
	}
	e.kill(to)
	e.Normal = operator == "d"
	return true
}

// target is where a motion leads. An operator takes the character there too if it is inclusive.
func (e *Editor) target(operator, motion string) (to int, inclusive, ok bool) {
	rule := viWord
	if motion != strings.ToLower(motion) {
		rule = nonBlank
	}
	here := e.kindAt(e.cursor, rule)
	switch motion {
	case "h":
		return e.cursor - 1, false, true
	case "l":
		return e.cursor + 1, false, true
	case "0":
		return 0, false, true
	case "^":
		return e.skip(0, 1, 0, rule), false, true
	case "$":
		return len(e.chars), false, true
	case "b", "B":
		return e.wordStart(rule), false, true
	case "e", "E":
		return e.wordEnd(e.cursor+1, rule) - 1, true, true
	case "w", "W":
		if to = e.skip(e.cursor, 1, here, rule); operator != "c" {
			to = e.skip(to, 1, 0, rule)
		}
		return to, false, true
	case "iw", "iW":
		to = e.skip(e.cursor, 1, here, rule)
		e.cursor = min(e.cursor, e.skip(e.cursor, -1, here, rule)+1)
		return to, false, true
	}
	return e.find(motion[0], motion[1:])
}

// find is the motions f, F, t and T.
func (e *Editor) find(how byte, char string) (to int, inclusive, ok bool) {
	step := map[byte]int{'f': 1, 't': 1, 'F': -1, 'T': -1}[how]
	for to = e.cursor + step; step != 0 && to >= 0 && to < len(e.chars); to += step {
		if e.chars[to] == char {
			if how == 't' || how == 'T' {
				to -= step
			}
			return to, step > 0, true
		}
	}
	return 0, false, false
}
