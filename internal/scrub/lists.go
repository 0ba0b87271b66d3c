package scrub

import (
	"strings"
	"sync"

	"nacre/internal/wordlist"
)

// words is a short list, separated by white space.
type words string

func (w words) has(word string) bool { return wordlist.Has(string(w), word) }

func (w words) hasFold(word string) bool { return len(word) < 32 && w.has(strings.ToLower(word)) }

// within reports whether any of the words occurs in s.
func (w words) within(s string) bool {
	for word := range strings.FieldsSeq(string(w)) {
		if strings.Contains(s, word) {
			return true
		}
	}
	return false
}

// A set is a longer list of words, indexed on first use.
type set struct {
	list  string
	once  sync.Once
	index map[string]struct{}
}

func (s *set) has(word string) bool {
	s.once.Do(func() {
		s.index = make(map[string]struct{}, len(s.list)/5)
		for word := range strings.FieldsSeq(s.list) {
			s.index[word] = struct{}{}
		}
	})
	_, found := s.index[word]
	return found
}

func (s *set) hasFold(word string) bool { return len(word) < 32 && s.has(strings.ToLower(word)) }
