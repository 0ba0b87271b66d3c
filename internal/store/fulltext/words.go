// Package fulltext keeps long text in compressed chunks under a contentless FTS5
// index, and finds terms in it, or in text that is not stored.
//
// A word is a run of letters, digits and marks, or one Chinese or Japanese
// character, and case is ignored. This package does the splitting and hands FTS5
// only the words, so both count them alike: a match's position in the index leads
// straight to its chunk, and no search reads a whole document.
package fulltext

import (
	"unicode"
	"unicode/utf8"
)

type class uint8

const (
	separator class = iota
	joining
	alone // of a script that puts no spaces between words
)

func isAlphanumeric(b byte) bool { return (b|0x20)-'a' < 26 || b-'0' < 10 }

// classAt judges a character that is not ASCII.
func classAt(text string, i int) (kind class, size int) {
	char, size := utf8.DecodeRuneInString(text[i:])
	switch {
	case !unicode.In(char, unicode.L, unicode.N, unicode.M), unicode.Is(unicode.Variation_Selector, char):
		return separator, size
	case char == 'ー', unicode.In(char, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return alone, size
	}
	return joining, size
}

// nextWord gives the bounds of the first word from i on; they are equal if there is none.
func nextWord(text string, i int) (start, end int) {
	for start = i; i < len(text); {
		if isAlphanumeric(text[i]) {
			i++
			continue
		}
		kind, size := separator, 1
		if text[i] >= utf8.RuneSelf {
			kind, size = classAt(text, i)
		}
		switch {
		case kind == joining:
			i += size
		case i > start:
			return start, i
		case kind == alone:
			return i, i + size
		default:
			i += size
			start = i
		}
	}
	return start, i
}

// appendWords adds each word of text in lower case, with a space before it, and counts them.
func appendWords(out []byte, text string) (_ []byte, count int) {
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		out = append(out, ' ')
		for _, char := range text[start:end] {
			if char < utf8.RuneSelf {
				out = append(out, byte(char)|0x20) // digits have that bit already
			} else {
				out = utf8.AppendRune(out, unicode.ToLower(unicode.ToUpper(char)))
			}
		}
		count++
	}
	return out, count
}
