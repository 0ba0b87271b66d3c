package meaning

import (
	"slices"
	"strings"
)

// question is a query, made ready to search with.
type question struct {
	text  string   // with its spelling corrected
	terms []string // distinct
	// strange counts the words that neither history nor the model has seen, and that resemble none in history.
	strange, words int
}

func (ix *Index) read(text string) question {
	const mostCorrected = 16
	var q question
	stems, tried := stemmer{}, 0
	q.text = mapWords(text, func(typed string) string {
		word := strings.ToLower(typed)
		if isStopWord(word) {
			return typed
		}
		if q.words++; ix.frequency(stems.stem(word)) == 0 && !ix.isLanguage(word, stems) {
			meant := ""
			if tried++; tried <= mostCorrected {
				meant = ix.respell(word, stems)
			}
			if meant == "" {
				q.strange++
			} else {
				typed, word = meant, meant
			}
		}
		if term := stems.stem(word); !slices.Contains(q.terms, term) {
			q.terms = append(q.terms, term)
		}
		return typed
	})
	return q
}

// isNonsense spares the model text that it would place somewhere, however little it means.
func (q *question) isNonsense() bool { return q.words == 0 || 2*q.strange > q.words }

// isLanguage reports whether the model knows a word, or the word that it is a form of.
// Other scripts pass, as the model reads them by the letter.
func (ix *Index) isLanguage(word string, stems stemmer) bool {
	if strings.ContainsFunc(word, func(char rune) bool { return char > 0x7f }) {
		return true
	}
	if ix.model == nil {
		return false
	}
	const shortestStem = 3
	stem := stems.stem(word)
	return ix.model.Knows(word) || len(stem) >= shortestStem && (ix.model.Knows(stem) || ix.model.Knows(stem+"e"))
}

// frequency is the number of documents that have a term.
func (ix *Index) frequency(term string) int {
	count := len(ix.words.postingsOf(term))
	for i := range ix.recent {
		if _, found := slices.BinarySearch(ix.recent[i].terms, term); found {
			count++
		}
	}
	return count
}

// respell gives the commonest word of history that is one slip of the fingers away, if there is one.
func (ix *Index) respell(word string, stems stemmer) (meant string) {
	const longest, shortestEdited = 24, 4
	if len(word) > longest || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" {
		return ""
	}
	most := 0
	try := func(candidate string) {
		stem := stems.stem(candidate)
		count := 2 * ix.frequency(stem)
		if count > 0 && stem == candidate {
			count++ // of the words that share a stem, it is the likeliest to be one
		}
		if count > most {
			meant, most = candidate, count
		}
	}
	for i := 0; i+1 < len(word) && len(word) > 2; i++ {
		try(word[:i] + word[i+1:i+2] + word[i:i+1] + word[i+2:])
	}
	// A short word is one edit from too many others, and the first letter is seldom the wrong one.
	for i := 1; i <= len(word) && len(word) >= shortestEdited; i++ {
		after := word[min(i+1, len(word)):]
		try(word[:i] + after)
		for letter := 'a'; letter <= 'z'; letter++ {
			try(word[:i] + string(letter) + word[i:])
			if len(word) > shortestEdited {
				try(word[:i] + string(letter) + after)
			}
		}
	}
	return meant
}
