package fulltext

import (
	"math"
	"strings"
)

// Text is a document, stored or not. Its lines count from 1.
type Text interface {
	// Lines gives those from first to last that exist, with their newlines.
	Lines(first, last int) string
	// Find gives up to most matches of the rarest term, and one of each other term.
	Find(terms Terms, most int) Found
}

// Whole gives all of a text.
func Whole(text Text) string { return text.Lines(1, math.MaxInt) }

// Found is where terms are in a document.
type Found struct {
	Spots   []Spot // in order
	Matches int    // of the rarest term, up to MostCounted
	All     bool   // every term is present
}

// Spot is the start of a match: a line, and a byte of it.
type Spot struct{ Line, Byte int }

// CountLines counts a last line that has no newline too.
func CountLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(text[:len(text)-1], "\n") + 1
}

// chunk is some whole lines of a document, with the numbers of its first line and word.
type chunk struct {
	line, word int
	text       string
}

func (c chunk) lines(first, last int) string {
	skip := func(from, count int) int {
		for ; count > 0; count-- {
			end := strings.IndexByte(c.text[from:], '\n')
			if end < 0 {
				return len(c.text)
			}
			from += end + 1
		}
		return from
	}
	if first = max(first, c.line); first == c.line && last-first >= len(c.text) {
		return c.text
	}
	start := skip(0, first-c.line)
	return c.text[start:skip(start, last-first+1)]
}

// spots finds the first of some words, which are in order, as far as they are in the chunk.
func (c chunk) spots(words []int) (spots []Spot) {
	word, line, counted := c.word, c.line, 0
	for start, end := nextWord(c.text, 0); start < end && len(spots) < len(words); start, end = nextWord(c.text, end) {
		if word == words[len(spots)] {
			line, counted = line+strings.Count(c.text[counted:start], "\n"), start
			spots = append(spots, Spot{line, start - 1 - strings.LastIndexByte(c.text[:start], '\n')})
		}
		word++
	}
	return spots
}

// Plain is a document in memory.
type Plain string

// Lines implements [Text].
func (p Plain) Lines(first, last int) string {
	return chunk{line: 1, text: string(p)}.lines(first, last)
}

// Find implements [Text].
func (p Plain) Find(terms Terms, most int) Found {
	chunks, text := cut(string(p))
	found := terms.placesIn(text)
	all := found.complete()
	words, matches := found.pick(most)
	var spots []Spot
	for i, c := range chunks {
		if len(spots) < len(words) && (i+1 == len(chunks) || words[len(spots)] < chunks[i+1].word) {
			spots = append(spots, c.spots(words[len(spots):])...)
		}
	}
	return Found{spots, matches, all}
}
