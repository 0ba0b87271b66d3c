package scrub

import (
	"slices"
	"strings"
)

const (
	maskPrefix = "[secret:"
	maxKind    = 32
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

// withoutColonsInMasks keeps a mask from reading as user:password.
func withoutColonsInMasks(s string) string {
	return strings.ReplaceAll(s, maskPrefix, "[secret_")
}

// A span is a secret. One with no kind continues the span before it, beyond a
// quote or a colour code, and is removed without a mask of its own.
type span struct {
	start, end int
	kind       string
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
