package scrub

import "strings"

// A Series scrubs one output that arrives in parts, each of whole lines. It
// remembers what earlier lines announced, such as the start of a private key.
type Series struct{ stream stream }

// NewSeries starts an output.
func (s *Scrubber) NewSeries() *Series { return &Series{stream{finder: finder{Scrubber: s}}} }

// Next scrubs the lines that follow those given so far.
func (s *Series) Next(lines string) Text {
	var out strings.Builder
	out.Grow(len(lines))
	s.stream.scrub(&out, lines, true)
	return Text{out.String()}
}

// Fork gives a Series that goes on from here and leaves s as it is, for lines that may still change.
func (s *Series) Fork() *Series {
	fork := *s
	fork.stream.spans = nil
	return &fork
}
