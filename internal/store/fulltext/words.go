// Package fulltext keeps long text in compressed chunks under a contentless FTS5
// index, and finds terms in it, or in text that is not stored.
//
// A word is a run of letters, digits and marks, or one Chinese or Japanese
// character, and case is ignored. This package does the splitting and hands FTS5
// only the words, so both count them alike: a match's position in the index leads
// straight to its chunk, and no search reads a whole document.
package fulltext

import (
	"bytes"
	"encoding/binary"
	"slices"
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
	before := len(out)
	for text != "" {
		// Words of other scripts go the slow way, with the ASCII that may be part of them.
		plain := asciiPrefix(text)
		end := plain
		for end < len(text) && (text[end] >= utf8.RuneSelf || isAlphanumeric(text[end])) {
			end++
		}
		for plain < len(text) && plain > 0 && isAlphanumeric(text[plain-1]) {
			plain--
		}
		out, text = appendAnyWords(appendASCIIWords(out, text[:plain]), text[plain:end]), text[end:]
	}
	return out, bytes.Count(out[before:], []byte{' '})
}

func asciiPrefix(text string) (n int) {
	for n+8 <= len(text) && binary.LittleEndian.Uint64([]byte(text[n:n+8]))&0x8080808080808080 == 0 {
		n += 8
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return n
}

// asciiWords has each letter and digit in lower case, and a space for the rest.
const asciiWords = "                                                0123456789      " +
	" abcdefghijklmnopqrstuvwxyz      abcdefghijklmnopqrstuvwxyz     "

// appendASCIIWords has no branch for each byte, since the ends of words cannot be predicted.
func appendASCIIWords(out []byte, text string) []byte {
	n, inWord := len(out)+1, 0
	out = append(slices.Grow(out, len(text)+1), ' ')[:n+len(text)]
	for i := range len(text) {
		char := asciiWords[text[i]&0x7f]
		out[n] = char
		isPart := (int(char) + 0x5f) >> 7 // 0 for a space, and else 1
		n, inWord = n+(isPart|inWord), isPart
	}
	return out[:n-1+inWord]
}

func appendAnyWords(out []byte, text string) []byte {
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		out = appendLower(append(out, ' '), text[start:end])
	}
	return out
}

func appendLower(out []byte, word string) []byte {
	for _, char := range word {
		if char < utf8.RuneSelf {
			out = append(out, byte(char)|0x20) // digits have that bit already
		} else {
			out = utf8.AppendRune(out, unicode.ToLower(unicode.ToUpper(char)))
		}
	}
	return out
}
