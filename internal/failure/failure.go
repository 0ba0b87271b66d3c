// Package failure finds the error in what a command printed, and tells whether
// another output has the same one.
//
// [Excerpt] keeps the few lines of an output that may matter, [Read] picks the
// error from them, and [Error.Likeness] compares. It knows kinds of line (a
// diagnostic, a stack frame, a runner's closing words) and kinds of word (a name,
// a number, a place), not any one tool. It reads English only.
package failure

import (
	"slices"
	"strings"
)

// Error is what an output or a pasted text says went wrong.
type Error struct {
	lines []line
	key   []*line // the headline, and the lines that it needs to be told from others of its kind
}

// Read picks the error from an excerpt.
func Read(excerpt string) *Error {
	texts := strings.Split(strings.TrimRight(excerpt, "\n"), "\n")
	e := &Error{lines: make([]line, len(texts))}
	for i := range texts {
		e.lines[i] = classify(texts, i)
	}
	head := e.headline()
	if head < 0 {
		return e
	}
	e.key = append([]*line{&e.lines[head]}, e.details(head)...)
	isTest := func(l line) bool { return l.rank == testName }
	switch first := e.key[0]; {
	case first.rank == plain && holdsAny(excerpt, "usage:", "Usage:"): // the complaint comes before the help
		e.addKey(slices.IndexFunc(e.lines, func(l line) bool { return l.rank == plain }))
	case first.rank == plain && !first.named && head > 0 && e.lines[head-1].rank == plain:
		e.addKey(head - 1)
	case first.rank == testName && len(e.key) == 1 && head > 0 && e.lines[head-1].located:
		e.addKey(head - 1)
	case first.isAssertion(): // says little without its test
		e.addKey(slices.IndexFunc(e.lines, isTest))
	}
	if len(e.key) > 1 && e.key[0].rank == testName && e.key[1].isSystemError() {
		e.key = e.key[1:] // any test may meet that
	}
	return e
}

func (e *Error) addKey(i int) {
	if i >= 0 && !slices.Contains(e.key, &e.lines[i]) {
		e.key = append(e.key, &e.lines[i])
	}
}

// headline is the first of the most telling lines, since it tends to cause the rest. In a log it is the last.
func (e *Error) headline() int {
	best, top := -1, noise
	for i, l := range e.lines {
		if l.rank > top || l.rank == top && (top == plain || top == logged) {
			best, top = i, l.rank
		}
	}
	return best
}

// details reads on from a headline until something is named.
func (e *Error) details(head int) (found []*line) {
	const reach, most = 8, 3
	first := &e.lines[head]
	last := first
	for i := head + 1; i < min(len(e.lines), head+reach) && len(found) < most; i++ {
		next, opens := &e.lines[i], strings.HasSuffix(last.message, ":")
		if last.named && !opens && last.rank != testName || next.rank == diagnostic && next.located || next.rank == testName && first.rank != testName {
			break
		}
		if next.rank <= closing {
			continue
		}
		if !opens && !next.continues(first) {
			break
		}
		found, last = append(found, next), next
	}
	return found
}

// Found is false if the text has no line that could be an error.
func (e *Error) Found() bool { return len(e.key) > 0 }

// Certain reports whether the text tells of a failure by itself, without an exit status.
func (e *Error) Certain() bool {
	return slices.ContainsFunc(e.lines, func(l line) bool {
		severity, _ := Judge(l.message)
		return l.rank >= testName || l.rank == closing && (severity == Grave || strings.HasPrefix(l.message, "exit status "))
	})
}

// FromTool reports whether the output starts with a program's complaint, and so is not a list of differences or matches that quotes one.
func (e *Error) FromTool() bool {
	return e.Found() && e.Certain() && e.key[0] == &e.lines[0]
}

// Vague reports whether the error is only a runner's closing words. Those follow
// any error, and so match only where they are all there is.
func (e *Error) Vague() bool {
	return e.Found() && e.key[0].rank == closing && (e.key[0].generic || strings.HasPrefix(e.key[0].message, "*** "))
}

// Lines gives the error as it was printed, its headline first.
func (e *Error) Lines() (lines []string) {
	for _, l := range e.key {
		lines = append(lines, strings.TrimSpace(l.text))
	}
	return lines
}

// Mentions reports whether the error names a word of a command.
func (e *Error) Mentions(word string) bool {
	return slices.ContainsFunc(e.key, func(l *line) bool { return strings.Contains(l.message, word) })
}

// Searches gives sets of words to try in turn. An output with the same error has every word of one of them.
func (e *Error) Searches() (searches [][]string) {
	const most = 16
	var all, names []string
	for _, l := range e.key {
		all, names = append(all, l.words...), append(names, l.names...)
	}
	for _, words := range [][]string{all, names} {
		slices.SortFunc(words, longestFirst)
		if words = slices.Compact(words); len(words) > 0 {
			searches = append(searches, words[:min(most, len(words))])
		}
	}
	return slices.CompactFunc(searches, slices.Equal)
}

// Likeness is zero unless other has this error, and 1 if that is also all that it says.
func (e *Error) Likeness(other *Error) float64 {
	if !e.Found() || !other.Found() {
		return 0
	}
	if e.Vague() && !other.Vague() {
		return 0
	}
	fragment, likeness := len(e.lines) == 1, 1.0
	for _, l := range e.key {
		best, at := other.closest(l, fragment)
		if best == 0 {
			return 0
		}
		if likeness = min(likeness, best); l == e.key[0] && !slices.Contains(other.key, at) {
			likeness *= 0.8
		}
	}
	shared, conflict := e.compareRest(other)
	if head := e.key[0]; conflict && !head.located && (!head.named || head.rank < diagnostic) {
		return 0
	}
	return likeness * (0.8 + 0.2*shared)
}

func (e *Error) closest(l *line, fragment bool) (best float64, at *line) {
	for i := range e.lines {
		if likeness := l.likeness(&e.lines[i], fragment); likeness > best {
			best, at = likeness, &e.lines[i]
		}
	}
	return best, at
}

// compareRest gives the share of this text's errors that other has too, and
// whether other has one of the rest with another name in it.
func (e *Error) compareRest(other *Error) (shared float64, conflict bool) {
	count := 0.0
	for i := range e.lines {
		l := &e.lines[i]
		if l.rank < suspect {
			continue
		}
		count++
		if likeness, _ := other.closest(l, false); likeness > 0 {
			shared++
			continue
		}
		conflict = conflict || l.rank != testName && slices.ContainsFunc(other.lines, func(o line) bool { return o.rank == l.rank && l.differsInName(&o.phrase) })
	}
	return (shared + 1) / (count + 1), conflict
}
