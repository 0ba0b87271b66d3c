package tui

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"nacre/internal/match"
	"nacre/internal/timeline"
)

// Editor is a line of input, with readline's keys or vi's.
type Editor struct {
	chars  []string // as a reader counts them: a letter with its accents is one
	cursor int
	killed string
	undo   []snapshot

	Limit   int  // in bytes; zero is a query's
	Refused bool // what the last key typed or pasted would have passed the limit, so none of it was taken

	Vi, Normal bool
	pending    string // the start of a vi command, such as "d" or "cf"
}

type snapshot struct {
	text   string
	cursor int
}

// Text is the whole line.
func (e *Editor) Text() string { return strings.Join(e.chars, "") }

// Halves gives the text before the cursor, and the rest.
func (e *Editor) Halves() (before, after string) {
	return strings.Join(e.chars[:e.cursor], ""), strings.Join(e.chars[e.cursor:], "")
}

// Insert turns line ends and tabs into spaces, which is all that they are to a query.
func (e *Editor) Insert(text string) {
	text = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ").Replace(timeline.ValidText(text))
	if e.Refused = len(e.Text())+len(text) > cmp.Or(e.Limit, match.MaxQueryBytes); e.Refused {
		return
	}
	before := slices.Collect(Characters(strings.Join(e.chars[:e.cursor], "") + text))
	e.chars, e.cursor = slices.Concat(before, e.chars[e.cursor:]), len(before)
}

// remove takes out what lies between the cursor and another place, and gives it.
func (e *Editor) remove(to int) string {
	to = max(0, min(to, len(e.chars)))
	from, to := min(e.cursor, to), max(e.cursor, to)
	removed := strings.Join(e.chars[from:to], "")
	e.chars, e.cursor = slices.Concat(e.chars[:from], e.chars[to:]), from
	return removed
}

func (e *Editor) kill(to int) bool {
	removed := e.remove(to)
	if removed != "" {
		e.killed = removed
	}
	return removed != ""
}

// Press reports whether the key was one for editing.
func (e *Editor) Press(k Key) (used bool) {
	before := snapshot{e.Text(), e.cursor}
	e.Refused = false
	switch {
	case len(e.undo) > 0 && (k.Name == "ctrl+z" || e.Normal && e.pending == "" && k.Name == "u"):
		last := e.undo[len(e.undo)-1]
		e.chars, e.cursor, e.undo = slices.Collect(Characters(last.text)), last.cursor, e.undo[:len(e.undo)-1]
		before, used = last, true
	case e.Normal && k.Name != "":
		used = e.pressNormal(k)
	case e.Vi && k.Name == "esc":
		e.Normal, e.cursor, used = true, e.cursor-1, true
	case e.Vi && k.AfterEscape != nil:
	default:
		used = e.pressEmacs(k)
	}
	last := len(e.chars)
	if e.Normal {
		last--
	}
	e.cursor = max(0, min(e.cursor, last))
	if before.text != e.Text() {
		const mostUndone = 100
		e.undo = append(e.undo[max(0, len(e.undo)-mostUndone):], before)
	}
	return used
}

func (e *Editor) pressEmacs(k Key) bool {
	switch k.Name {
	case "left", "ctrl+b":
		e.cursor--
	case "right", "ctrl+f":
		e.cursor++
	case "home", "ctrl+a":
		e.cursor = 0
	case "end", "ctrl+e":
		e.cursor = len(e.chars)
	case "alt+b", "alt+left", "ctrl+left":
		e.cursor = e.wordStart(alphanumeric)
	case "alt+f", "alt+right", "ctrl+right":
		e.cursor = e.wordEnd(e.cursor, alphanumeric)
	case "backspace", "ctrl+h":
		e.remove(e.cursor - 1)
	case "delete", "ctrl+d":
		used := len(e.chars) > 0
		e.remove(e.cursor + 1)
		return used
	case "ctrl+w":
		e.kill(e.wordStart(nonBlank))
	case "alt+backspace", "ctrl+backspace":
		e.kill(e.wordStart(alphanumeric))
	case "alt+d", "ctrl+delete":
		e.kill(e.wordEnd(e.cursor, alphanumeric))
	case "ctrl+u":
		e.kill(0)
	case "ctrl+k":
		return e.kill(len(e.chars))
	case "ctrl+y":
		e.Insert(e.killed)
		return e.killed != ""
	default:
		e.Insert(k.Text)
		return k.Text != ""
	}
	return true
}

// A wordRule sorts characters into kinds. A word is a stretch of one kind, and kind 0 lies between words.
type wordRule func(char rune) int

func nonBlank(char rune) int {
	if unicode.IsSpace(char) {
		return 0
	}
	return 1
}

func alphanumeric(char rune) int {
	if unicode.IsLetter(char) || unicode.IsDigit(char) {
		return 1
	}
	return 0
}

// kindAt is -1 outside the text.
func (e *Editor) kindAt(i int, rule wordRule) int {
	if i < 0 || i >= len(e.chars) {
		return -1
	}
	char, _ := utf8.DecodeRuneInString(e.chars[i])
	return rule(char)
}

// skip steps over the characters of one kind.
func (e *Editor) skip(i, step, kind int, rule wordRule) int {
	for kind >= 0 && e.kindAt(i, rule) == kind {
		i += step
	}
	return i
}

func (e *Editor) wordStart(rule wordRule) int {
	i := e.skip(e.cursor-1, -1, 0, rule)
	return e.skip(i, -1, e.kindAt(i, rule), rule) + 1
}

// wordEnd is the place just after the word at or after i.
func (e *Editor) wordEnd(i int, rule wordRule) int {
	i = e.skip(i, 1, 0, rule)
	return e.skip(i, 1, e.kindAt(i, rule), rule)
}
