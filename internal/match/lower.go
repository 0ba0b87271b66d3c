package match

import (
	"encoding/binary"
	"strings"
	"unsafe"
)

// Lowerer is [strings.ToLower] for a search, which may lower every command. It does ASCII eight bytes at a time.
type Lowerer struct{ buffer []byte }

const ones, highBits = 0x0101010101010101, 0x8080808080808080

// capitals sets the high bit of each capital, in a word of ASCII.
func capitals(word uint64) uint64 {
	return (word + ones*(0x80-'A')) &^ (word + ones*(0x7f-'Z')) & highBits
}

// Lower gives a text that is valid until the next call.
func (l *Lowerer) Lower(text string) string {
	if len(text) < 8 {
		return strings.ToLower(text)
	}
	last := len(text) - 8 // the last word may overlap the one before
	var all, upper uint64
	for i := 0; i < len(text); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[min(i, last):]))
		all, upper = all|word, upper|capitals(word)
	}
	switch {
	case all&highBits != 0:
		return strings.ToLower(text)
	case upper == 0:
		return text
	}
	l.buffer = append(l.buffer[:0], text...)
	for i := 0; i < len(text); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[min(i, last):]))
		binary.LittleEndian.PutUint64(l.buffer[min(i, last):], word|capitals(word)>>2)
	}
	return unsafe.String(&l.buffer[0], len(text))
}
