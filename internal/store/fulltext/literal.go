package fulltext

import (
	"bytes"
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

// Words gathers distinct words for a glossary.
type Words map[string]bool

// Add takes the words of a text.
func (w Words) Add(text string) {
	words, _ := appendWords(nil, text)
	for word := range bytes.SplitSeq(words, []byte{' '}) {
		if len(word) > 0 && !w[string(word)] {
			w[string(word)] = true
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
		if isHex(word) != hex {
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

// holding gives the words that hold a part, in which a space stands for a word's edge. It gives up past most of them.
func (g Glossary) holding(part string, most int) (words []string, all bool) {
	found, needle := map[string]bool{}, []byte(part)
	for _, hex := range []bool{false, true} {
		if hex && !isHex(strings.TrimSpace(part)) {
			break
		}
		for list := range g(hex) {
			for at := bytes.Index(list, needle); at >= 0; at = bytes.Index(list, needle) {
				start, end := bytes.LastIndexByte(list[:at+1], ' '), at+1+bytes.IndexByte(list[at+1:], ' ')
				if end <= at {
					break
				}
				if found[string(list[start+1:end])], list = true, list[end:]; len(found) > most {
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
	joined, count := appendWords(nil, text)
	if count == 0 || !utf8.ValidString(text) { // bytes may then match inside a character
		return nil, false
	}
	// What stands before a text's first word, or after its last, settles where that one begins or ends.
	parts := strings.Split(string(joined[1:]), " ")
	_, before := appendWords(nil, "x"+text)
	_, after := appendWords(nil, text+"x")
	for i := range parts {
		if i > 0 || before > count {
			parts[i] = " " + parts[i]
		}
		if i < count-1 || after > count {
			parts[i] += " "
		}
	}
	parts = parts[:min(count, mostWords)]
	most := mostAlone
	if count > 2 {
		most = mostInPhrase
	}
	var choices [][]string // for each word of the phrase
	for _, part := range parts {
		if word := strings.TrimSpace(part); len(word) == len(part)-2 {
			choices = append(choices, []string{word})
		} else if words, all := g.holding(part, most); all && len(words) == 0 {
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
