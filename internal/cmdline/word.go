package cmdline

import (
	"sort"
	"strings"
)

// A Word is one argument.
type Word struct {
	// Text has its quotes and escapes removed. Expansions stay as written.
	Text string
	// Script reports that Parse also read Text as commands.
	Script bool

	pieces []piece
	parent *Word // the script that this word is part of
}

// A Range is the bytes from Start up to End.
type Range struct{ Start, End int }

// A piece says where Text[at:], up to the next piece, was written.
type piece struct {
	at int
	Range
	escape bool // one byte of Text, written with a backslash
}

// Locate returns where Text[start:end] stands in the text given to Parse.
// There are several ranges when quotes interrupt it.
func (w *Word) Locate(start, end int) []Range {
	var ranges []Range
	add := func(r Range) {
		if n := len(ranges); n > 0 && ranges[n-1].End == r.Start {
			ranges[n-1].End = r.End
		} else {
			ranges = append(ranges, r)
		}
	}
	for _, p := range w.pieces[w.pieceAt(start):] {
		if p.at >= end {
			break
		}
		r := p.Range
		if !p.escape {
			r = Range{p.Start + max(start-p.at, 0), min(p.End, p.Start+end-p.at)}
		}
		if w.parent == nil {
			add(r)
			continue
		}
		for _, outer := range w.parent.Locate(r.Start, r.End) {
			add(outer)
		}
	}
	return ranges
}

// from returns Text[start:] as a word of its own.
func (w *Word) from(start int) *Word {
	return &Word{Text: w.Text[start:], pieces: []piece{{Range: Range{start, len(w.Text)}}}, parent: w}
}

// QuoteAt reports whether a quote was removed just before Text[i].
func (w *Word) QuoteAt(i int) bool {
	n := w.pieceAt(i)
	return n > 0 && w.pieces[n].at == i && w.pieces[n-1].End != w.pieces[n].Start
}

func (w *Word) pieceAt(i int) int {
	return max(sort.Search(len(w.pieces), func(n int) bool { return w.pieces[n].at > i })-1, 0)
}

// A wordBuilder collects the parts of a word from source text.
type wordBuilder struct {
	source string
	pieces []piece
	size   int
}

func (b *wordBuilder) literal(start, end int) {
	if start == end {
		return
	}
	if n := len(b.pieces) - 1; n >= 0 && b.pieces[n].End == start && !b.pieces[n].escape {
		b.pieces[n].End = end
	} else {
		b.pieces = append(b.pieces, piece{at: b.size, Range: Range{start, end}})
	}
	b.size += end - start
}

// escape adds the byte after the backslash at start.
func (b *wordBuilder) escape(start int) {
	b.pieces = append(b.pieces, piece{at: b.size, Range: Range{start, start + 2}, escape: true})
	b.size++
}

func (b *wordBuilder) word(parent *Word) Word {
	w := Word{pieces: b.pieces, parent: parent}
	if len(b.pieces) == 1 && !b.pieces[0].escape {
		w.Text = b.source[b.pieces[0].Start:b.pieces[0].End]
		return w
	}
	var text strings.Builder
	text.Grow(b.size)
	for _, p := range b.pieces {
		if p.escape {
			p.Start++
		}
		text.WriteString(b.source[p.Start:p.End])
	}
	w.Text = text.String()
	return w
}
