package bert

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// longestWord is where the reference tokenizer gives up and calls a word unknown.
const longestWord = 100

// Tokens gives the WordPiece ids of a text, between the start and end marks, cut to what the model reads.
func (m *Model) Tokens(text string) []uint32 {
	shape := m.shape()
	ids := []uint32{shape.start}
	for word := range strings.FieldsSeq(shape.spaced(text)) {
		if ids = m.appendPieces(ids, word); len(ids) >= int(shape.mostTokens) {
			break
		}
	}
	return append(ids[:min(len(ids), int(shape.mostTokens)-1)], shape.end)
}

// Knows reports whether a word is in the vocabulary in one piece.
func (m *Model) Knows(word string) bool {
	_, found := m.pieces.Find(word)
	return found
}

// spaced normalises a text, and sets apart each character that is a word by itself.
func (s *shape) spaced(text string) string {
	if s.stripAccents {
		text = norm.NFD.String(text)
	}
	var out strings.Builder
	for _, char := range text {
		switch {
		case char == '\t', char == '\n', char == '\r':
			out.WriteByte(' ')
		case char == utf8.RuneError, unicode.In(char, unicode.Cc, unicode.Cf, unicode.Co), s.stripAccents && unicode.Is(unicode.Mn, char):
		case unicode.IsPunct(char), char < utf8.RuneSelf && unicode.IsSymbol(char), isIdeograph(char):
			out.WriteString(" " + string(char) + " ")
		case s.lowerCase:
			out.WriteRune(unicode.ToLower(char))
		default:
			out.WriteRune(char)
		}
	}
	return out.String()
}

// isIdeograph covers the blocks that BERT was trained to split, which are not quite Unicode's Han.
func isIdeograph(char rune) bool {
	for _, block := range [...][2]rune{{0x3400, 0x4DBF}, {0x4E00, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x2A6DF}, {0x2A700, 0x2CEAF}, {0x2F800, 0x2FA1F}} {
		if block[0] <= char && char <= block[1] {
			return true
		}
	}
	return false
}

// appendPieces takes the longest piece at each step. If any part has none, the whole word is unknown.
func (m *Model) appendPieces(ids []uint32, word string) []uint32 {
	before := len(ids)
	if utf8.RuneCountInString(word) > longestWord {
		return append(ids, m.shape().unknown)
	}
	for mark := ""; word != ""; mark = "##" {
		rest, end := mark+word, len(word)
		for ; end > 0; end-- {
			if i, found := m.pieces.Find(rest[:len(mark)+end]); found {
				ids = append(ids, m.pieceIDs[i])
				break
			}
		}
		if end == 0 {
			return append(ids[:before], m.shape().unknown)
		}
		word = word[end:]
	}
	return ids
}
