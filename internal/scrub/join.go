package scrub

import "strings"

// constant cannot be named outside this package, so only an untyped constant converts to it.
type constant string

// Constant is text from our own source code, such as a prompt. A variable does not compile.
func Constant(text constant) Text { return Text{string(text)} }

// Join puts scrubbed pieces end to end. Scrub a text whole and then join it to
// others: a secret that is cut in two first is found in neither half.
func Join(pieces ...Text) Text {
	var joined strings.Builder
	size := 0
	for _, piece := range pieces {
		size += len(piece.s)
	}
	joined.Grow(size)
	for _, piece := range pieces {
		joined.WriteString(piece.s)
	}
	return Text{joined.String()}
}
