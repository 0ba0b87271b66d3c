package failure

import (
	"strings"
	"sync"
)

// Severity is how surely a line tells of something that went wrong.
type Severity uint8

// The severities.
const (
	Harmless Severity = iota
	Suspect
	Grave
)

type sign struct {
	text string
	Severity
}

// signs are looked up by their first three bytes, which keeps the scan of megabytes short.
type signs struct {
	starts [1 << 15]bool
	all    []sign
}

// roll keeps the low five bits of the last three bytes, which ignores case.
func roll(key uint, b byte) uint { return (key<<5 | uint(b&31)) & (1<<15 - 1) }

var troubleSigns = sync.OnceValue(func() *signs {
	table := &signs{}
	for level, list := range map[Severity]string{
		Grave: "error,err!,fail,failed,failure,fatal,panic,panicked,exception,traceback,segmentation fault,not ok,undefined,✗,✖,✘,❌",
		Suspect: "errors,failures,failing,denied,refused,not found,no such,cannot,can't,could not,couldn't,unable to,timed out," +
			"assert,assertion,expected,unexpected,aborted,killed,conflict,out of memory,invalid,critical",
	} {
		for text := range strings.SplitSeq(list, ",") {
			table.all, table.starts[roll(roll(roll(0, text[0]), text[1]), text[2])] = append(table.all, sign{text, level}), true
		}
	}
	return table
})

// Judge looks for words such as "error" and "denied", and gives where the worst one starts.
func Judge(line string) (worst Severity, at int) {
	t := troubleSigns()
	for i := t.next(line, 0); i >= 0 && worst < Grave; i = t.next(line, i+1) {
		if level := t.judgeAt(line, i); level > worst {
			worst, at = level, i
		}
	}
	return worst, at
}

// next gives the first place from i on where a sign may start, or -1.
func (t *signs) next(line string, i int) int {
	starts := &t.starts
	for key := uint(0); i < len(line); i++ {
		if key = roll(key, line[i]); starts[key] { // no sign starts with a zero, so three bytes have been read
			return i - 2
		}
	}
	return -1
}

func (t *signs) judgeAt(line string, i int) Severity {
	if !startsWord(line, i) {
		return Harmless
	}
	for _, s := range t.all {
		end := i + len(s.text)
		if s.text[0]|0x20 == line[i]|0x20 && end <= len(line) && strings.EqualFold(line[i:end], s.text) && isMeant(line[:i], line[end:]) {
			return s.Severity
		}
	}
	return Harmless
}

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }

// startsWord also takes the Error of TypeError.
func startsWord(line string, i int) bool {
	return i == 0 || !isLetter(line[i-1]) || line[i] == 'E' && line[i+1] >= 'a'
}

// isMeant is false for part of a name or a path, and for a count of none.
func isMeant(before, after string) bool {
	startsWith := func(text, set string) bool { return text != "" && strings.IndexByte(set, text[0]) >= 0 }
	switch {
	case after != "" && isLetter(after[0]), startsWith(after, "_/"), startsWith(after, ".-") && len(after) > 1 && isLetter(after[1]):
		return false
	case before != "" && startsWith(before[len(before)-1:], "_/-."), before == "0 ":
		return false
	}
	for _, none := range []string{" 0 ", "no ", "No ", "without "} {
		if strings.HasSuffix(before, none) {
			return false
		}
	}
	count := strings.TrimLeft(after, `:=" `)
	return !startsWith(after, `:="`) || !strings.HasPrefix(count, "null") && !strings.HasPrefix(count, "false") &&
		(!startsWith(count, "0") || len(count) > 1 && !startsWith(count[1:], " ,;)}"))
}

func isDigit(b byte) bool { return b-'0' < 10 }

// Alike reports whether two lines differ only in their numbers.
func Alike(a, b string) bool {
	for a != "" && b != "" {
		switch {
		case isDigit(a[0]) && isDigit(b[0]):
			a, b = afterDigits(a), afterDigits(b)
		case a[0] == b[0]:
			a, b = a[1:], b[1:]
		default:
			return false
		}
	}
	return a == b
}

func afterDigits(text string) string {
	for text != "" && isDigit(text[0]) {
		text = text[1:]
	}
	return text
}

// Shape is a line without its numbers and the space around it.
func Shape(line string) string {
	return strings.Map(func(char rune) rune {
		if '0' <= char && char <= '9' {
			return -1
		}
		return char
	}, strings.TrimSpace(line))
}
