package fulltext

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// Glossary yields lists of words, as [Words.Lists] makes them, that between them
// have every word of a table that is, or is not, all hexadecimal digits.
type Glossary func(hex bool) iter.Seq[[]byte]

func isHex(word string) bool {
	for i := range len(word) {
		if word[i]-'0' > 9 && word[i]-'a' > 5 {
			return false
		}
	}
	return true
}

// flank is the punctuation at a byte of a text, if any. A glossary keeps it with the word
// that it touches, since thousands of hashes end in "db" and hardly any in "db.".
func flank(text string, i int) string {
	if i < 0 || i >= len(text) || text[i] <= ' ' || text[i] >= utf8.RuneSelf || isAlphanumeric(text[i]) {
		return ""
	}
	return text[i : i+1]
}

// bare takes the flanks off a word.
func bare(entry string) string {
	return strings.TrimFunc(entry, func(char rune) bool { return char < utf8.RuneSelf && !isAlphanumeric(byte(char)) })
}

// Words gathers a glossary's entries: words as the index has them, with their flanks.
type Words map[string]bool

// Add takes the words of a text.
func (w Words) Add(text string) {
	var entry []byte
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		entry = append(appendLower(append(entry[:0], flank(text, start-1)...), text[start:end]), flank(text, end)...)
		if !w[string(entry)] {
			w[string(entry)] = true
		}
	}
}

// Omit drops those that a list has.
func (w Words) Omit(list []byte) {
	for word := range bytes.SplitSeq(list, []byte{' '}) {
		delete(w, string(word))
	}
}

// Lists gives the words that are, or are not, all hexadecimal digits, each between spaces.
func (w Words) Lists(hex bool) (lists [][]byte) {
	const listSize = 128 << 10
	for word := range w {
		if isHex(bare(word)) != hex {
			continue
		}
		if len(lists) == 0 || len(lists[len(lists)-1]) >= listSize {
			lists = append(lists, []byte{' '})
		}
		last := &lists[len(lists)-1]
		*last = append(append(*last, word...), ' ')
	}
	return lists
}

// holding gives the words that hold a part, in which a space stands for an edge with no flank.
// It gives up past most of them.
func (g Glossary) holding(part string, most int) (words []string, all bool) {
	found, needle := map[string]bool{}, []byte(part)
	for _, hex := range []bool{false, true} {
		if hex && !isHex(bare(part)) {
			break
		}
		for list := range g(hex) {
			for at := bytes.Index(list, needle); at >= 0; at = bytes.Index(list, needle) {
				start, end := bytes.LastIndexByte(list[:at+1], ' '), at+1+bytes.IndexByte(list[at+1:], ' ')
				if end <= at {
					break
				}
				if found[bare(string(list[start+1:end]))], list = true, list[end:]; len(found) > most {
					return nil, false
				}
			}
		}
	}
	return slices.Collect(maps.Keys(found)), true
}

// Completions gives queries of which a document matches at least one if it holds a
// text, in any case. The text may begin and end in the middle of a word. It reports
// false if the text has no word, or may be part of too many.
func (g Glossary) Completions(text string) (queries []Terms, narrowed bool) {
	const mostAlone, mostInPhrase, mostWords = 4000, 64, 32
	if !utf8.ValidString(text) { // bytes may then match inside a character
		return nil, false
	}
	_, count := appendWords(nil, text)
	most := mostAlone
	if count > 2 {
		most = mostInPhrase
	}
	edge := func(i int) string {
		if i < 0 || i >= len(text) {
			return "" // the word may go on
		}
		return cmp.Or(flank(text, i), " ")
	}
	var choices [][]string // for each word of the phrase
	for start, end := nextWord(text, 0); start < end && len(choices) < mostWords; start, end = nextWord(text, end) {
		if word := string(appendLower(nil, text[start:end])); start > 0 && end < len(text) {
			choices = append(choices, []string{word})
		} else if words, all := g.holding(edge(start-1)+word+edge(end), most); all && len(words) == 0 {
			return nil, true
		} else if all {
			choices = append(choices, words)
		}
	}
	switch last := len(choices) - 1; {
	case last < 0:
		return nil, false
	case last == 0 || len(choices[0])*len(choices[last]) <= mostInPhrase:
	case len(choices[0]) > len(choices[last]):
		choices = choices[1:]
	default:
		choices = choices[:last]
	}
	return phrasesOf(choices), true
}

func phrasesOf(choices [][]string) (queries []Terms) {
	if len(choices) == 0 {
		return []Terms{{[]string{""}}}
	}
	for _, rest := range phrasesOf(choices[1:]) {
		for _, word := range choices[0] {
			queries = append(queries, Terms{[]string{" " + word + rest.phrases[0]}})
		}
	}
	return queries
}
