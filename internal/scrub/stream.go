package scrub

import (
	"io"
	"strings"
)

const (
	// maxLine is the longest line that is read whole.
	maxLine = 1 << 20
	// overlap is how much of a longer line is read twice, so that no secret is cut.
	overlap = 64 << 10
)

// A stream cuts text into lines, at places that depend on the text alone.
type stream struct {
	finder
	// unfinished is set when a secret ran past the part of a long line already read.
	unfinished bool
}

// scrub writes the complete lines of text and returns the rest.
func (s *stream) scrub(out io.StringWriter, text string, final bool) (rest string) {
	for text != "" {
		if s.unfinished {
			text = text[skip(text, 0, base64Byte|nameByte):]
			s.unfinished = text == ""
		}
		end := strings.IndexByte(text[:min(len(text), maxLine)], '\n') + 1
		if end == 0 && len(text) > maxLine {
			text = text[s.longLine(out, text[:maxLine]):]
			continue
		}
		if end == 0 && !final {
			break
		}
		if end == 0 {
			end = len(text)
		}
		_, _ = out.WriteString(s.settle(text[:end], (*finder).printed)) // both callers write to memory
		text = text[end:]
	}
	return text
}

// longLine writes most of the start of a line and returns how much that was.
// The cut goes after any secret near it, so none loses its label.
func (s *stream) longLine(out io.StringWriter, start string) (cut int) {
	s.spans = s.spans[:0]
	s.printed(start)
	cut = len(start) - overlap
	spans := merge(s.spans)
	for i, secret := range spans {
		if secret.end <= cut {
			continue
		}
		if secret.start < cut+overlap/2 {
			cut = secret.end
			for i++; i < len(spans) && spans[i].kind == ""; i++ {
				cut = spans[i].end
			}
		}
		spans = spans[:i]
		break
	}
	s.unfinished = cut == len(start)
	_, _ = out.WriteString(render(start[:cut], spans)) // both callers write to memory
	return cut
}
