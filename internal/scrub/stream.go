package scrub

import (
	"bytes"
	"io"
	"strings"
)

const (
	// maxLine is the longest line that is read whole.
	maxLine = 1 << 20
	// overlap is how much of a longer line is read twice, so that no secret is cut.
	overlap = 64 << 10
)

// A Writer scrubs a stream as [Scrubber.Output] would scrub all of it. It passes
// each line on once the line is complete, and holds back at most a megabyte.
type Writer struct {
	stream  stream
	w       io.Writer
	pending []byte
	out     bytes.Buffer
	err     error
}

// NewWriter returns a Writer that passes scrubbed output on to w.
func (s *Scrubber) NewWriter(w io.Writer) *Writer {
	return &Writer{stream: stream{finder: finder{Scrubber: s}}, w: w}
}

func (w *Writer) Write(p []byte) (n int, err error) {
	for n < len(p) && w.err == nil {
		chunk := p[n:min(n+overlap, len(p))]
		n += len(chunk)
		w.pending = append(w.pending, chunk...)
		if len(w.pending) > maxLine || bytes.IndexByte(chunk, '\n') >= 0 {
			w.flush(false)
		}
	}
	return n, w.err
}

// Close writes the last, unfinished line. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.err == nil {
		w.flush(true)
	}
	return w.err
}

func (w *Writer) flush(final bool) {
	rest := w.stream.scrub(&w.out, string(w.pending), final)
	w.pending = append(w.pending[:0], rest...)
	_, w.err = w.out.WriteTo(w.w)
}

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
