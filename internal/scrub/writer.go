package scrub

import (
	"bytes"
	"io"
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
