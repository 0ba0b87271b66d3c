package recall

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"nacre/internal/index"
	"nacre/internal/match"
	"nacre/internal/scrub"
)

func isWordPart(char rune) bool {
	return unicode.IsLetter(char) || unicode.IsNumber(char) || unicode.IsMark(char)
}

// plainWords splits prose into words that are no mask, and no operator of a query.
func plainWords(prose string) (words []string) {
	for start, end := scrub.FindMask(prose); start >= 0; start, end = scrub.FindMask(prose) {
		prose = prose[:start] + " " + prose[end:]
	}
	for word := range strings.FieldsSeq(strings.ToLower(prose)) {
		word = strings.TrimFunc(word, func(char rune) bool { return !isWordPart(char) })
		if rest, ok := strings.CutPrefix(word, "r/"); ok {
			word = strings.TrimLeft(rest, "r/!^'")
		}
		if word != "" {
			words = append(words, word)
		}
	}
	return words
}

// fillers are the words that questions are made of, whatever they are about.
const fillers = ` a about again ago all am an and any anything are as at back be been before but by can command commands could
did didn't do does doing don't done earlier ever for from get got had has have here history how i i'd i've if in into is it it's its
just last me month my need not of off on once one or our out please ran recently remember remind run should so some something
tell that the their them then there these they thing this those time to today typed up us use used using ve want was way we week
were what what's when where which who why will with would yesterday you your `

// significant gives the stems of the words that say what a question is about.
func significant(words []string) (stems []string) {
	const most = 24
	common := strings.Fields(fillers)
	for _, word := range words {
		if word = strings.ReplaceAll(word, "’", "'"); len(word) > 1 && !slices.Contains(common, word) {
			if word = stem(word); len(stems) < most && !slices.Contains(stems, word) {
				stems = append(stems, word)
			}
		}
	}
	return stems
}

// stem drops an English ending, so that "pruned" starts prune and "stopped" starts stop.
func stem(word string) string {
	const shortest = 3
	for _, ending := range []string{"'s", "ing", "ies", "ied", "ed", "es", "s"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= shortest {
			if last := len(rest) - 1; len(rest) > shortest && rest[last] == rest[last-1] && rest[last] < utf8.RuneSelf {
				return rest[:last]
			}
			return rest
		}
	}
	return word
}

// hasWord reports whether a word of lower-case text starts with stem, or for a stem of two letters, is it.
func hasWord(text, stem string) bool {
	first, _ := utf8.DecodeRuneInString(stem)
	spaced := first < utf8.RuneSelf || !unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	for from := 0; ; from++ {
		at := strings.Index(text[from:], stem)
		if at < 0 {
			return false
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(stem):])
		if !spaced || !isWordPart(before) && (len(stem) > 2 || !isWordPart(after)) {
			return true
		}
	}
}

// withAnyOf ranks commands by the stems that they have. A rare stem counts for more, and habit breaks ties.
func (v *view) withAnyOf(stems []string, s *sieve, count int) (hits []Hit) {
	const habitShare = 0.02
	r := &ranker{sieve: s, newest: min(v.index.Newest(), time.Now().UnixMicro())}
	has, weights := v.having(stems)
	p := &podium{size: count}
	for command := range v.index.Candidates(index.Signature{}) {
		withStems := func(habit float32) float32 {
			score := habitShare * habit
			for rest := has[command.Number]; rest != 0; rest &= rest - 1 {
				score += weights[bits.TrailingZeros32(rest)]
			}
			return score
		}
		if has[command.Number] == 0 || p.worst != nil && withStems(mostHabit) < p.worst.score {
			continue
		}
		if t := r.tally(command); t.runs > 0 {
			p.offer(candidate{tally: t, score: withStems(r.score(t, 0))})
		}
	}
	for _, c := range p.sorted() {
		run, live := v.run(int64(c.latest.Row))
		// A command that matched only where new rules mask it must not confirm the guess.
		if shown := strings.ToLower(run.Command); live && slices.ContainsFunc(stems, func(stem string) bool { return hasWord(shown, stem) }) {
			hits = append(hits, Hit{Run: run, Row: int64(c.latest.Row), Runs: c.runs, Failures: c.failures})
		}
	}
	return hits
}

// having gives each command a bit for each stem that it has, and each stem its weight. It reads each text once.
func (v *view) having(stems []string) (has []uint32, weights []float32) {
	has = make([]uint32, v.index.Commands())
	for i, stem := range stems {
		for command := range v.index.Candidates(signatureOf(stem)) {
			has[command.Number] |= 1 << i
		}
	}
	counts := make([]int, len(stems))
	var lowerer match.Lowerer
	for command := range v.index.Candidates(index.Signature{}) {
		if has[command.Number] == 0 {
			continue
		}
		text := lowerer.Lower(command.Text)
		for rest := has[command.Number]; rest != 0; rest &= rest - 1 {
			if i := bits.TrailingZeros32(rest); hasWord(text, stems[i]) {
				counts[i]++
			} else {
				has[command.Number] &^= 1 << i
			}
		}
	}
	for _, count := range counts {
		weights = append(weights, float32(1+4/math.Log2(float64(3+count))))
	}
	return has, weights
}
