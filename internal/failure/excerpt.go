package failure

import (
	"cmp"
	"slices"
	"strings"

	"nacre/internal/visible"
)

// Excerpt keeps, in their order, the lines of an output that may tell why it
// failed: the most telling with their context, the first and the last.
func Excerpt(output string) string {
	const short, longestLine, first, last, mostErrors, explained = 30, 700, 2, 8, 12, 3
	if holdsAny(output, "\x1b", "␛") { // the second is how nacre shows the first
		output = pattern().escape.ReplaceAllString(output, "")
	}
	texts := strings.Split(strings.Trim(output, "\uFEFF\r\n"), "\n")
	for i, text := range texts {
		if len(text) > longestLine { // between words, since half a name is another name
			text = visible.Cut(text, longestLine)
			text = text[:cmp.Or(strings.LastIndexByte(text, ' ')+1, len(text))]
		}
		texts[i] = strings.TrimRight(text, " \r")
	}
	if len(texts) <= short {
		return strings.Join(texts, "\n") + "\n"
	}
	var kept []int
	keep := func(from, to int) {
		for i := max(from, 0); i <= min(to, len(texts)-1); i++ {
			kept = append(kept, i)
		}
	}
	keep(0, first-1)
	keep(len(texts)-last, len(texts))
	for n, i := range mostTelling(texts, mostErrors) {
		if keep(i-1, i+1); n < explained {
			keep(i, i+7)
		}
	}
	slices.Sort(kept)
	var excerpt strings.Builder
	for _, i := range slices.Compact(kept) {
		excerpt.WriteString(texts[i] + "\n")
	}
	return excerpt.String()
}

// mostTelling ranks the lines near either end that a quick look picks out.
func mostTelling(texts []string, most int) []int {
	const fromEachEnd = 40
	ranks := map[int]rank{}
	var found []int
	scan := func(i, step int) {
		for count := 0; i >= 0 && i < len(texts) && count < fromEachEnd; i += step {
			if _, met := ranks[i]; met {
				return
			}
			if !mayTell(texts[i]) || slices.ContainsFunc(found, func(other int) bool { return Alike(texts[i], texts[other]) }) {
				continue
			}
			ranks[i], found, count = classify(texts, i).rank, append(found, i), count+1
		}
	}
	scan(0, +1)
	scan(len(texts)-1, -1)
	slices.SortFunc(found, func(a, b int) int {
		if ranks[a] == logged && ranks[b] == logged {
			return b - a
		}
		return cmp.Or(cmp.Compare(ranks[b], ranks[a]), a-b)
	})
	// An assertion is known by its test, however many errors come first.
	if test := slices.IndexFunc(found, func(i int) bool { return ranks[i] == testName }); test >= most {
		found[most-1] = found[test]
	}
	return found[:min(most, len(found))]
}

func mayTell(text string) bool {
	if strings.Contains(text, "warning") {
		return false
	}
	if severity, _ := Judge(text); severity > Harmless {
		return true
	}
	place, rest, _ := strings.Cut(text, ":")
	return rest != "" && isDigit(rest[0]) && strings.Contains(place, ".") && !strings.Contains(place, " ") ||
		strings.Contains(text, "*** ") || strings.HasPrefix(text, "E  ") || strings.Contains(text, "● ")
}
