package mapped

import (
	"sort"
	"strings"
	"unsafe"
)

// Strings is a list of strings in two columns.
type Strings struct {
	ends []uint32
	text []byte
}

// Columns gives its part of a file.
func (s *Strings) Columns() []Column { return []Column{Of(&s.ends), Of(&s.text)} }

// Append adds a string.
func (s *Strings) Append(text string) {
	s.text = append(s.text, text...)
	s.ends = append(s.ends, uint32(len(s.text)))
}

// Len is the number of strings.
func (s *Strings) Len() int { return len(s.ends) }

// At gives a string, which is valid for as long as its file is open.
func (s *Strings) At(i int) string {
	text := Part(s.text, s.ends, i)
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// Find searches a sorted list.
func (s *Strings) Find(text string) (int, bool) {
	return sort.Find(s.Len(), func(i int) int { return strings.Compare(text, s.At(i)) })
}

// Part gives one of the consecutive parts of an array, from the offsets at which they end.
func Part[T any](array []T, ends []uint32, i int) []T {
	if i == 0 {
		return array[:ends[0]]
	}
	return array[ends[i-1]:ends[i]]
}
