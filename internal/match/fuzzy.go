package match

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/junegunn/fzf/src/algo"
	"github.com/junegunn/fzf/src/util"
)

var initMatcher = sync.OnceFunc(func() { algo.Init("history") })

// fuzzyPoints is what a perfect fuzzy match is worth. It outweighs recency, since
// among fuzzy matches the looser ones are seldom what was meant.
const fuzzyPoints = 24

// MayBeFuzzy is a quick test that [Query.Fuzzy] will succeed: each loose term's
// characters are there in order, not too far apart, and the other terms hold.
func (q *Query) MayBeFuzzy(command string) bool {
	s := q.subject(command)
	for i := range q.terms {
		t := &q.terms[i]
		if !t.exact {
			if !t.scatteredIn(s.forTerm(t)) {
				return false
			}
		} else if start, _, _ := t.find(s.forTerm(t)); (start >= 0) == t.negated {
			return false
		}
	}
	return true
}

// scatteredIn limits the spread, as any long command holds any few letters in order somewhere.
func (t *term) scatteredIn(text string) bool {
	reach := 6*len(t.text) + 24
	for {
		first := strings.IndexByte(text, t.text[0])
		if first < 0 {
			return false
		}
		end := first + 1
		for _, b := range []byte(t.text[1:]) {
			next := strings.IndexByte(text[end:], b)
			if next < 0 {
				return false
			}
			end += next + 1
		}
		if end-first <= reach {
			return true
		}
		text = text[max(first+1, end-reach):] // no later start can end sooner
	}
}

// Fuzzy scores a command that MayBeFuzzy with fzf's matcher.
func (q *Query) Fuzzy(command string) (points float32, ok bool) {
	var score, perfect float32
	for i := range q.terms {
		if t := &q.terms[i]; !t.exact {
			result, _ := q.fuzzyMatch(t, command, false)
			if result.Start < 0 {
				return 0, false
			}
			const perCharacter, forFirst = 24, 8 // fzf's score for a whole word
			// fzf rates initials as highly as a word with a letter missing, which is likelier here.
			tightness := float32(len(t.runes)) / float32(max(result.End-result.Start, len(t.runes)))
			score += float32(result.Score) * (1 + tightness) / 2
			perfect += float32(perCharacter*len(t.runes) + forFirst)
		}
	}
	return fuzzyPoints * score / max(perfect, 1), true
}

func (q *Query) fuzzyMatch(t *term, command string, withPositions bool) (algo.Result, *[]int) {
	if q.slab == nil {
		initMatcher()
		q.slab = util.MakeSlab(16<<10, 2<<10) // past this size fzf takes its linear algorithm
	}
	chars := util.ToChars([]byte(command))
	return algo.FuzzyMatchV2(!t.ignoreCase, false, true, &chars, t.runes, withPositions, q.slab)
}

// Positions gives the numbers of the characters of a command that match, in order, for highlighting.
func (q *Query) Positions(command string) []int {
	var positions []int
	s := q.subject(command)
	for i := range q.terms {
		t := &q.terms[i]
		if t.negated {
			continue
		}
		text := s.forTerm(t)
		if start, end, _ := t.find(text); start >= 0 {
			first := utf8.RuneCountInString(text[:start])
			for n := range utf8.RuneCountInString(text[start:end]) {
				positions = append(positions, first+n)
			}
		} else if !t.exact {
			if _, found := q.fuzzyMatch(t, command, true); found != nil {
				positions = append(positions, *found...)
			}
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}
