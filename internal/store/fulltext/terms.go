package fulltext

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"nacre/internal/visible"
)

// Terms is a query. A term matches whole words, together and in order, whatever
// punctuation or white space lies between them.
type Terms struct{ phrases []string } // as appendWords writes them

// ParseTerms takes terms as a user wrote them. Nothing in them is an operator.
func ParseTerms(terms []string) (Terms, error) {
	const mostWords = 200
	var parsed Terms
	total := 0
	for _, term := range terms {
		if strings.TrimSpace(term) == "" {
			continue
		}
		phrase, count := appendWords(nil, term)
		if count == 0 {
			return parsed, fmt.Errorf("the term %q has no letter or digit, and only words can be searched for; leave it out", visible.Cut(term, 80))
		}
		if total += count; total > mostWords {
			return parsed, fmt.Errorf("the terms have over %d words; keep the most telling ones", mostWords)
		}
		if !slices.Contains(parsed.phrases, string(phrase)) {
			parsed.phrases = append(parsed.phrases, string(phrase))
		}
	}
	if total == 0 {
		return parsed, errors.New("there is nothing to search for; give at least one term")
	}
	return parsed, nil
}

// All is the FTS5 query for documents that hold every term. A word never holds a quote.
func (t Terms) All() string { return `"` + strings.Join(t.phrases, `" AND "`) + `"` }

// places are, for each term, the numbers of the words at which it starts.
type places [][]int

// MostCounted is where counting a term's matches in one document stops.
const MostCounted = 1000

func (t Terms) placesIn(words []byte) places {
	words = append(words, ' ')
	found := make(places, len(t.phrases))
	for i, phrase := range t.phrases {
		needle := []byte(phrase + " ")
		for rest, word := words, 0; len(found[i]) < MostCounted; word++ {
			at := bytes.Index(rest, needle)
			if at < 0 {
				break
			}
			word += bytes.Count(rest[:at], []byte{' '})
			found[i], rest = append(found[i], word), rest[at+1:]
		}
	}
	return found
}

func (p places) complete() bool {
	return len(p) > 0 && !slices.ContainsFunc(p, func(words []int) bool { return len(words) == 0 })
}

// pick gives the words worth showing, in order: the first few matches of the
// rarest term, and of each other term the match nearest to the first of those.
func (p places) pick(most int) (words []int, matches int) {
	p = slices.DeleteFunc(p, func(words []int) bool { return len(words) == 0 })
	if len(p) == 0 {
		return nil, 0
	}
	slices.SortStableFunc(p, func(a, b []int) int { return len(a) - len(b) })
	words = slices.Clone(p[0][:min(most, len(p[0]))])
	distance := func(word int) int { return max(word-p[0][0], p[0][0]-word) }
	for _, other := range p[1:] {
		words = append(words, slices.MinFunc(other, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) }))
	}
	slices.Sort(words)
	return slices.Compact(words), len(p[0])
}
