package scrub

import (
	"sort"
	"strings"
)

// A stretch is text between colour codes.
type stretch struct{ plain, start, end int }

// throughColour runs find on text without its colour codes, which then stay
// even in the middle of a secret.
func (f *finder) throughColour(text string, find func(*finder, string)) {
	if strings.IndexByte(text, '\x1b') < 0 {
		find(f, text)
		return
	}
	var plain strings.Builder
	plain.Grow(len(text))
	var stretches []stretch
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && (text[end] != '\x1b' || codeEnd(text, end) == end) {
			end++
		}
		if end > start {
			stretches = append(stretches, stretch{plain.Len(), start, end})
			plain.WriteString(text[start:end])
		}
		start = codeEnd(text, end)
	}
	n := len(f.spans)
	find(f, plain.String())
	found := merge(f.spans[n:])
	f.spans = f.spans[:n]
	for _, s := range found {
		first := sort.Search(len(stretches), func(i int) bool { return stretches[i].plain > s.start }) - 1
		for _, t := range stretches[first:] {
			if t.plain >= s.end {
				break
			}
			f.spans = append(f.spans, span{t.start + max(s.start-t.plain, 0), min(t.end, t.start+s.end-t.plain), s.kind})
			s.kind = ""
		}
	}
}

// codeEnd returns the end of the control sequence at i, or i. The text of a
// title or a link is not part of one: it can hold a secret.
func codeEnd(text string, i int) int {
	if at(text, i) != '\x1b' {
		return i
	}
	if at(text, i+1) == '(' && at(text, i+2) == 'B' {
		return i + 3
	}
	if at(text, i+1) != '[' {
		return i
	}
	end := i + 2
	for c := at(text, end); '0' <= c && c <= '?'; c = at(text, end) {
		end++
	}
	if !letter.has(at(text, end)) || strings.HasPrefix(text[i+1:], maskPrefix) {
		return i
	}
	return end + 1
}
