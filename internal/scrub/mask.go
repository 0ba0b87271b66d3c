package scrub

import (
	"slices"
	"strings"
)

const (
	maskPrefix = "[secret:"
	maxKind    = 32
	// maxPasses bounds the search for text that scrubbing leaves alone.
	maxPasses = 8
)

// FindMask returns the bounds of the first mask in scrubbed text, or -1, -1.
func FindMask(text string) (start, end int) {
	for {
		n := strings.Index(text[end:], maskPrefix)
		if n < 0 {
			return -1, -1
		}
		start = end + n
		kind := start + len(maskPrefix)
		end = skip(text, kind, lower|digit|underscore)
		if end > kind && end-kind <= maxKind && at(text, end) == ']' {
			return start, end + 1
		}
	}
}

func withoutMasks(text string) string {
	start, end := FindMask(text)
	if start < 0 {
		return text
	}
	var rest strings.Builder
	for ; start >= 0; start, end = FindMask(text) {
		rest.WriteString(text[:start])
		text = text[end:]
	}
	return rest.String() + text
}

// A span is a secret. One with no kind continues the span before it, beyond a
// quote or a colour code, and is removed without a mask of its own.
type span struct {
	start, end int
	kind       string
}

// A finder collects the secrets of one text.
type finder struct {
	*Scrubber
	spans  []span
	memory memory
	// inShell is set while reading a command's raw text, where only the parsed
	// words can tell how far an unquoted value goes.
	inShell bool
	// inMessage is set while reading the words of a command such as git commit.
	inMessage bool
}

// add records text[start:end] as a secret, unless the user excepted it.
func (f *finder) add(text string, start, end int, kind string) {
	if start >= end {
		return
	}
	for _, re := range f.exceptions {
		if m := re.FindStringIndex(text[start:end]); m != nil && m[1]-m[0] == end-start {
			return
		}
	}
	f.spans = append(f.spans, span{start, end, kind})
}

// shift moves the spans found since there were n of them.
func (f *finder) shift(n, by int) {
	for i := n; i < len(f.spans); i++ {
		f.spans[i].start += by
		f.spans[i].end += by
	}
}

// settle masks what find finds until it finds no more, since a mask can change
// how its neighbours read. Only the last pass leaves a trace in the memory, so
// later lines read the same when they are scrubbed again.
func (f *finder) settle(text string, find func(*finder, string)) string {
	before := f.memory
	for range maxPasses {
		f.spans, f.memory = f.spans[:0], before
		find(f, text)
		if len(f.spans) == 0 {
			break
		}
		masked := render(text, f.spans)
		if masked == text {
			break
		}
		text = masked
	}
	return text
}

// render replaces spans with masks, and leaves existing masks as they are.
func render(text string, spans []span) string {
	var out strings.Builder
	done := 0
	maskStart, maskEnd := FindMask(text)
	for _, s := range merge(spans) {
		for s.start = max(s.start, done); s.start < s.end; s.start = done {
			for maskStart >= 0 && maskEnd <= s.start {
				from := maskEnd
				if maskStart, maskEnd = FindMask(text[from:]); maskStart >= 0 {
					maskStart, maskEnd = maskStart+from, maskEnd+from
				}
			}
			if maskStart >= 0 && maskStart <= s.start {
				out.WriteString(text[done:maskEnd])
				done = maskEnd
				continue
			}
			out.WriteString(text[done:s.start])
			if s.kind != "" {
				out.WriteString(maskPrefix + s.kind + "]")
			}
			if done = s.end; maskStart >= 0 {
				done = min(done, maskStart)
			}
		}
	}
	out.WriteString(text[done:])
	return out.String()
}

// merge sorts spans and joins those that overlap. The first found names the rest.
func merge(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	var merged []span
	for _, s := range spans {
		if n := len(merged) - 1; n >= 0 && s.start <= merged[n].end {
			merged[n].end = max(merged[n].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func (f *finder) userPatterns(text string) {
	for _, re := range f.patterns {
		for _, m := range re.FindAllStringSubmatchIndex(text, -1) {
			start, end := firstGroup(m)
			f.add(text, start, end, "custom")
		}
	}
}

// firstGroup returns the first group that took part in a match, or the match.
func firstGroup(match []int) (start, end int) {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return match[i], match[i+1]
		}
	}
	return match[0], match[1]
}
