package index

import (
	"iter"
	"math/bits"
	"strings"
)

// Signature is a Bloom filter of a text's characters and trigrams, without regard
// to case. The file keeps one bit array for each of its bits, so finding the
// commands that may hold a word is an AND of a few arrays, and reads no text.
type Signature [signatureBits / 64]uint64

const (
	characterBits = 64
	signatureBits = characterBits + 256
)

// AddCharacters asks for a text's characters, in any order.
func (s *Signature) AddCharacters(text string) {
	for _, b := range []byte(strings.ToLower(text)) {
		switch {
		case 'a' <= b && b <= 'z':
			s[0] |= 1 << (b - 'a')
		case '0' <= b && b <= '9':
			s[0] |= 1 << (26 + b - '0')
		default:
			s[0] |= 1 << (36 + b%28)
		}
	}
}

// AddText asks for the text itself.
func (s *Signature) AddText(text string) {
	text = strings.ToLower(text)
	s.AddCharacters(text)
	for i := 2; i < len(text); i++ {
		trigram := uint32(text[i-2])<<16 | uint32(text[i-1])<<8 | uint32(text[i])
		bit := trigram * 0x9E3779B1 >> 24
		s[1+bit/64] |= 1 << (bit % 64)
	}
}

func (s *Signature) ones() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
