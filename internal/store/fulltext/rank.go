package fulltext

import (
	"iter"
	"math"
	"slices"
)

// Each gives every term as a query of its own.
func (t Terms) Each() []Terms {
	each := make([]Terms, len(t.phrases))
	for i := range each {
		each[i] = Terms{t.phrases[i : i+1]}
	}
	return each
}

// Scored is Matching with how well each document matches: from 1, and more the
// more often its terms occur and the closer together.
func (t Table) Scored(terms Terms, high, low int64) iter.Seq2[int64, float64] {
	return func(yield func(int64, float64) bool) {
		for row := range t.DB.Query(t.sql("SELECT rowid, places(NAME_words) FROM NAME_words (?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC"), terms.All(), low, high) {
			if !yield(row.Int(0), decodePlaces(row.Bytes(1), len(terms.phrases)).score()) {
				return
			}
		}
	}
}

func (p places) score() float64 {
	var often, near float64
	for i, words := range p {
		often += 1 - 1/float64(max(len(words), 1))
		if i > 0 {
			near += 1 / math.Sqrt(float64(max(1, leastGap(p[i-1], words))))
		}
	}
	return 1 + often/float64(len(p)) + 2*near/float64(max(1, len(p)-1))
}

func leastGap(a, b []int) int {
	least := math.MaxInt32
	for _, word := range a {
		next, _ := slices.BinarySearch(b, word)
		for _, other := range b[max(next-1, 0):min(next+1, len(b))] {
			least = min(least, max(word-other, other-word))
		}
	}
	return least
}
