package fulltext

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"

	"nacre/internal/match"
)

func TestCompletionsMissNoDocumentThatHoldsTheText(t *testing.T) {
	random, table, words := rand.New(rand.NewPCG(3, 3)), newTable(t), Words{}
	pieces := []string{" ", " ", "\n", ".", `"`, "a", "B", "7", "x", "Yz", "É", "é", "文", "✓", "\xff", "Σ", "ς", "\u0301", "İ", "\u212a", "k"}
	var texts []string
	table.write(t, func() {
		for doc := range int64(150) {
			var drawn strings.Builder
			for range 80 {
				drawn.WriteString(pieces[random.IntN(len(pieces))])
			}
			text := scrubbed(drawn.String())
			table.Put(doc, Prepare(text))
			words.Add(text.String())
			texts = append(texts, text.String())
		}
	})
	lists := map[bool][][]byte{false: words.Lists(false), true: words.Lists(true)}
	glossary := Glossary(func(hex bool) iter.Seq[[]byte] { return slices.Values(lists[hex]) })
	const tries = 600
	narrow := 0
	table.write(t, func() {
		for range tries {
			from := texts[random.IntN(len(texts))]
			start := random.IntN(len(from))
			text := from[start:min(len(from), start+1+random.IntN(24))]
			if random.IntN(2) == 0 {
				text = strings.ToLower(text)
			}
			queries, narrowed := glossary.Completions(text)
			if !narrowed {
				continue
			}
			found := map[int64]bool{}
			for _, query := range queries {
				for doc := range table.Matching(query, math.MaxInt64, 0) {
					found[doc] = true
				}
			}
			if len(found) < 5 {
				narrow++
			}
			for doc, whole := range texts {
				if _, holds := match.Plain(text).Literal(whole); holds && !found[int64(doc)] {
					t.Fatalf("%q is in %q, which %q miss", text, whole, queries)
				}
			}
		}
	})
	if narrow < tries/3 {
		t.Errorf("only %d of %d texts led to a few documents", narrow, tries)
	}
}

// A query ignores case by strings.ToLower, which must not move a word's edges or change its entry in the index.
func TestLowerCaseGivesTheSameWords(t *testing.T) {
	for char := range rune(unicode.MaxRune) {
		if lower := unicode.ToLower(char); lower != char {
			got, _ := appendWords(nil, "x"+string(lower)+"x")
			if want, _ := appendWords(nil, "x"+string(char)+"x"); string(got) != string(want) {
				t.Errorf("%U gives %q, and in lower case %q", char, want, got)
			}
		}
	}
}
