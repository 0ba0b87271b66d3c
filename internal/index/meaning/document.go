package meaning

import (
	"hash/crc32"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"

	porter "github.com/blevesearch/go-porterstemmer"

	"nacre/internal/index/tldr"
	"nacre/internal/store"
	"nacre/internal/visible"
)

// document is a command with its description.
type document struct {
	entry
	brief, full string   // what is embedded: the command, and that with its description
	key         uint64   // of full
	terms       []string // sorted
}

// Only the start of a long command is read. It says what the command is for, and time grows with length.
const (
	longestRead     = 2000
	longestEmbedded = 160
	longestAbout    = 200
)

const captionsEmbedded = 2

// Checksum tells whether a command is still the text that was indexed.
func Checksum(command string) uint32 { return crc32.ChecksumIEEE([]byte(command)) }

func describe(pages *tldr.Pages, stems stemmer, id store.TextID, command string) document {
	d := document{entry: entry{id: uint32(id), checksum: Checksum(command)}}
	command = visible.Cut(command, longestRead)
	var purposes, about, further []string
	for _, step := range pages.Describe(command) {
		embedded := min(len(step.Captions), captionsEmbedded)
		purposes, further = append(purposes, step.Purposes...), append(further, step.Captions[embedded:]...)
		if step.Summary != "" {
			about = append(append(about, step.Summary), step.Captions[:embedded]...)
		}
	}
	d.brief = strings.Join(append(slices.Clip(purposes), visible.Cut(withoutIDs(command), longestEmbedded)), ": ")
	d.full = d.brief
	for i, separator := 0, " # "; i < len(about) && (i == 0 || len(d.full)-len(d.brief)+len(about[i]) <= longestAbout); i, separator = i+1, ". " {
		d.full += separator + about[i]
	}
	d.key = digest(d.full)
	for word := range wordsOf(strings.Join(slices.Concat([]string{command}, purposes, about, further), " ")) {
		if !isStopWord(word) {
			d.terms = append(d.terms, stems.stem(word))
		}
	}
	slices.Sort(d.terms)
	return d
}

// counts yields each term, and how often it is there.
func (d *document) counts() iter.Seq2[string, uint8] {
	return func(yield func(string, uint8) bool) {
		for start, end := 0, 1; start < len(d.terms); end++ {
			if end == len(d.terms) || d.terms[end] != d.terms[start] {
				if !yield(d.terms[start], uint8(min(end-start, math.MaxUint8))) {
					return
				}
				start = end
			}
		}
	}
}

func inWord(char rune) bool {
	return unicode.IsLetter(char) || unicode.IsNumber(char) || unicode.IsMark(char)
}

func wordsOf(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(text), func(char rune) bool { return !inWord(char) })
}

// mapWords rewrites each word of a text, and keeps what is between them.
func mapWords(text string, change func(string) string) string {
	var out strings.Builder
	for text != "" {
		start := strings.IndexFunc(text+"x", inWord)
		end := start + strings.IndexFunc(text[start:]+" ", func(char rune) bool { return !inWord(char) })
		if out.WriteString(text[:start]); start < end {
			out.WriteString(change(text[start:end]))
		}
		text = text[end:]
	}
	return out.String()
}

// withoutIDs drops hashes and long numbers. They mean nothing to a model, and commands that differ in no more share a vector.
func withoutIDs(command string) string {
	return mapWords(command, func(word string) string {
		digits := len(word) - len(strings.Map(func(char rune) rune {
			if unicode.IsDigit(char) {
				return -1
			}
			return char
		}, word))
		if digits >= 5 || digits >= 2 && len(word) >= 7 && strings.Trim(word, "0123456789abcdef") == "" {
			return ""
		}
		return word
	})
}

func isStopWord(word string) bool {
	switch word {
	case "a", "an", "the", "and", "or", "but", "if", "of", "to", "in", "on", "at", "for", "from", "by", "with", "into", "as",
		"is", "are", "was", "were", "be", "been", "do", "does", "did", "have", "has", "had", "can", "could", "should", "would", "will",
		"i", "me", "my", "we", "our", "you", "your", "it", "its", "this", "that", "these", "those", "there",
		"what", "when", "where", "why", "how", "just", "so", "than", "then", "some", "something", "someone", "thing":
		return true
	}
	return false
}

// stemmer remembers the stems that it has worked out.
type stemmer map[string]string

func (s stemmer) stem(word string) string {
	const longestStemmed = 24
	if len(word) > longestStemmed || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" {
		return word
	}
	stem, known := s[word]
	if !known {
		stem = porter.StemString(word)
		s[word] = stem
	}
	return stem
}
