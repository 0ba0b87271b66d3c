package meaning

import (
	"context"
	"math"
	"slices"

	"nacre/internal/llm"
	"nacre/internal/store"
)

// A command's score is its vector's cosine with the query's, counted from what the model
// gives unrelated texts, plus its BM25 score as a share of what the query's words could earn.
const (
	keywordPoints = 0.5
	// A query is about history if some command reaches onTopic. Then those that reach floor match it.
	onTopic, floor = 0.29, 0.2
	// standIn turns keywords into the cosine that they would likely go with, for a command that has no vector yet.
	standIn = 1.5
)

// Request says what to score commands by.
type Request struct {
	Text              string
	Vectors, Keywords bool
}

// Match is a command that has to do with the query.
type Match struct {
	Command  store.TextID
	Checksum uint32
	Score    float32
}

// Result is the matches, in no order.
type Result struct {
	Matches []Match
	Pending int // commands that have no vector yet
	// Failure is why vectors could not be used. The matches are then by keywords alone.
	Failure error
	Poorer  error // why there are no descriptions
}

// scores is memory that searches reuse.
type scores struct {
	bySlot, byDocument []float32
}

func cleared(array []float32, size int) []float32 { return append(array[:0], make([]float32, size)...) }

// Search scores every command. Shown gives one as today's rules scrub it.
func (ix *Index) Search(ctx context.Context, tx *store.Tx, shown func(store.TextID) string, with Embedder, request Request) (result Result, err error) {
	err = guarded(func() error {
		if err := ix.refresh(tx); err != nil {
			return err
		}
		if request.Vectors && ix.UsesServer() { // before a correction can disguise a secret
			request.Text = with.Scrubber.Output(with.Scrubber.Command(request.Text).String()).String()
		}
		q := ix.read(request.Text)
		// A server's vocabulary is unknown, which leaves nonsense to the scores.
		nonsense := q.isNonsense() && (!ix.UsesServer() || q.words == 0)
		var query []float32
		result.Poorer = ix.MissingPages()
		if result.Failure = ix.MissingModel(); result.Failure == nil && request.Vectors && !nonsense {
			var vectors [][]float32
			if vectors, result.Failure = ix.embed(ctx, with, llm.Query, q.text); result.Failure == nil {
				query = vectors[0]
			}
		}
		if err := ix.scoreVectors(query); err != nil {
			return err
		}
		ix.scores.byDocument = cleared(ix.scores.byDocument, len(ix.words.entries)+len(ix.recent))
		if request.Keywords && !nonsense {
			ix.scoreKeywords(q.terms)
		}
		ix.collect(&result, query != nil)
		// A command that new rules mask must not confirm a guess by letting others through.
		if !slices.ContainsFunc(result.Matches, func(m Match) bool { return m.Score >= onTopic && Checksum(shown(m.Command)) == m.Checksum }) {
			result.Matches = nil
		}
		return nil
	})
	return result, err
}

func (ix *Index) scoreKeywords(terms []string) {
	byDocument, rarities := ix.scores.byDocument, make([]float32, len(terms))
	var total float32
	for i, term := range terms {
		with := float64(ix.frequency(term))
		rarities[i] = float32(math.Log(1 + (float64(len(byDocument))-with+0.5)/(with+0.5)))
		total += rarities[i]
	}
	for i, term := range terms {
		share := rarities[i] / total / math.MaxUint8
		for _, posting := range ix.words.postingsOf(term) {
			byDocument[posting>>weightBits] += share * float32(uint8(posting))
		}
		for j := range ix.recent {
			all := ix.recent[j].terms
			if first, found := slices.BinarySearch(all, term); found {
				past, _ := slices.BinarySearch(all, term+"\x00")
				byDocument[len(ix.words.entries)+j] += share * float32(ix.words.weight(uint8(min(past-first, math.MaxUint8)), len(all)))
			}
		}
	}
}

func (ix *Index) collect(result *Result, withVectors bool) {
	result.Pending = ix.unread
	entryOf := func(i int) *entry {
		if inFile := len(ix.words.entries); i >= inFile {
			return &ix.recent[i-inFile].entry
		}
		return &ix.words.entries[i]
	}
	scores, matches := ix.scores.byDocument, 0
	for i, keywords := range scores {
		cosine := ix.scores.bySlot[entryOf(i).slot]
		if cosine == noVector {
			result.Pending++
		}
		if cosine == noVector || !withVectors {
			cosine = standIn * keywords
		}
		if scores[i] = cosine + keywordPoints*keywords; scores[i] >= floor {
			matches++
		}
	}
	result.Matches = slices.Grow(result.Matches, matches) // they can be most of the commands
	for i, score := range scores {
		if score >= floor {
			result.Matches = append(result.Matches, Match{store.TextID(entryOf(i).id), entryOf(i).checksum, score})
		}
	}
}
