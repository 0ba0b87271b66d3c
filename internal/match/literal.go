package match

import (
	"strings"
	"unicode/utf8"
)

// What a match is worth, in the points that ranking adds to recency and the rest.
const (
	wordStartPoints = 2.5 // averaged over the terms
	wordEndPoints   = 0.75
	phrasePoints    = 1.0 // several terms, together as typed
	leadPoints      = 0.5 // the command begins with the first term
	wholePoints     = 2.0 // the command is the query
)

// Best is the most that any match in a command of this length can be worth.
func (q *Query) Best(length int) float32 {
	var best float32
	if q.wanted > 0 {
		best = wordStartPoints + wordEndPoints + leadPoints
	}
	if q.wanted > 1 {
		best += phrasePoints
	}
	if length == len(q.phrase.text) {
		best += wholePoints
	}
	return best
}

// BestFrom is the most for any command of this length or more.
func (q *Query) BestFrom(length int) float32 { return q.Best(max(length, len(q.phrase.text))) }

// subject is a command in the forms that terms are compared with. It is valid until its query's next one.
type subject struct {
	typed, lower string
	lowerer      *Lowerer
}

func (q *Query) subject(command string) subject { return subject{typed: command, lowerer: &q.lowerer} }

func (s *subject) forTerm(t *term) string {
	if !t.ignoreCase {
		return s.typed
	}
	if s.lower == "" {
		s.lower = s.lowerer.Lower(s.typed)
	}
	return s.lower
}

// Literal reports whether a command has every term, and how well.
func (q *Query) Literal(command string) (points float32, ok bool) {
	s := q.subject(command)
	leading := true
	for i := range q.terms {
		t := &q.terms[i]
		start, _, worth := t.find(s.forTerm(t))
		if (start >= 0) == t.negated {
			return 0, false
		}
		if !t.negated {
			if points += worth / float32(q.wanted); leading && start == 0 {
				points += leadPoints
			}
			leading = false
		}
	}
	text := s.forTerm(&q.phrase)
	if q.wanted > 1 && strings.Contains(text, q.phrase.text) {
		points += phrasePoints
	}
	if text == q.phrase.text {
		points += wholePoints
	}
	return points, true
}

// find gives the term's best occurrence and its worth; start is -1 if there is none.
func (t *term) find(text string) (start, end int, worth float32) {
	switch {
	case t.regexp != nil:
		if start, end = t.regexp.find(text); start >= 0 {
			return start, end, worthAt(text, start, end)
		}
	case t.atEnd:
		trimmed := strings.TrimRight(text, " \t\n")
		if start = len(trimmed) - len(t.text); strings.HasSuffix(trimmed, t.text) && (!t.atStart || start == 0) {
			return start, len(trimmed), worthAt(text, start, len(trimmed))
		}
	case t.atStart:
		if strings.HasPrefix(text, t.text) {
			return 0, len(t.text), worthAt(text, 0, len(t.text))
		}
	default:
		return bestOccurrence(text, t.text)
	}
	return -1, -1, 0
}

func bestOccurrence(text, needle string) (start, end int, worth float32) {
	start = -1
	const mostTried = 16
	for from, tried := 0, 0; tried < mostTried && worth < wordStartPoints+wordEndPoints; tried++ {
		i := strings.Index(text[from:], needle)
		if i < 0 {
			break
		}
		if here := worthAt(text, from+i, from+i+len(needle)); start < 0 || here > worth {
			start, worth = from+i, here
		}
		from += i + 1
	}
	return start, start + len(needle), worth
}

func worthAt(text string, start, end int) (worth float32) {
	breaksAt := func(i int) bool { return i == 0 || i == len(text) || !inWord(text[i-1]) || !inWord(text[i]) }
	if breaksAt(start) {
		worth += wordStartPoints
	}
	if breaksAt(end) {
		worth += wordEndPoints
	}
	return worth
}

func inWord(b byte) bool { return b|0x20-'a' < 26 || b-'0' < 10 || b >= utf8.RuneSelf }
