package recall

import (
	"strings"
	"sync"
)

// severity is how surely a line tells of something that went wrong.
type severity uint8

const (
	harmless severity = iota
	suspect
	grave
)

type sign struct {
	text string
	severity
}

// signs are looked up by their first two bytes, which keeps the scan of megabytes short.
type signs struct {
	starts [1 << 16]bool
	all    []sign
}

func pairAt(text string, i int) uint16 { return uint16(text[i])<<8 | uint16(text[i+1]) | 0x2020 }

var troubleSigns = sync.OnceValue(func() *signs {
	table := &signs{}
	for level, list := range map[severity]string{
		grave: "error,err!,fail,failed,failure,fatal,panic,panicked,exception,traceback,segmentation fault,not ok,undefined,✗,✖,✘,❌",
		suspect: "errors,failures,failing,denied,refused,not found,no such,cannot,can't,could not,couldn't,unable to,timed out," +
			"assert,assertion,expected,unexpected,aborted,killed,conflict,out of memory,invalid,critical",
	} {
		for text := range strings.SplitSeq(list, ",") {
			table.all, table.starts[pairAt(text, 0)] = append(table.all, sign{text, level}), true
		}
	}
	return table
})

func (t *signs) judge(line string) (worst severity, at int) {
	for i := 0; i+2 < len(line); i++ {
		if !t.starts[pairAt(line, i)] || !startsWord(line, i) {
			continue
		}
		for _, s := range t.all {
			end := i + len(s.text)
			if s.text[2]|0x20 == line[i+2]|0x20 && s.severity > worst && end <= len(line) && strings.EqualFold(line[i:end], s.text) && isMeant(line[:i], line[end:]) {
				worst, at = s.severity, i
			}
		}
	}
	return worst, at
}

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }

// startsWord also takes the Error of TypeError.
func startsWord(line string, i int) bool {
	return i == 0 || !isLetter(line[i-1]) || line[i] == 'E' && line[i-1] >= 'a'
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
