package recall

import (
	"cmp"
	"slices"
	"strings"
)

// Line is one line of an output, numbered from 1 as it was printed: lines that
// were not kept keep their numbers.
type Line struct {
	Number int
	Text   string
	Match  bool // it is what a search or a digest was after
	At     int  // the byte at which that match starts
	Folds  int  // so many lines after it are left out, being like it
}

// Range is the lines from First to Last. A negative number counts from the end.
type Range struct{ First, Last int }

// Count is the number of lines in a range that does not count from the end.
func (r Range) Count() int { return max(r.Last-r.First+1, 0) }

func (p *printed) total() int { return p.Lines + p.Gap.Lines }

func (p *printed) missing() Range { return Range{p.Gap.After + 1, p.Gap.After + p.Gap.Lines} }

// number turns a line's place among those kept into its number.
func (p *printed) number(place int) int {
	if place > p.Gap.After {
		return place + p.Gap.Lines
	}
	return place
}

// places gives where the kept lines of a range are in the text.
func (p *printed) places(r Range) Range {
	if r.First > p.Gap.After {
		r.First = max(r.First-p.Gap.Lines, p.Gap.After+1)
	}
	if r.Last > p.Gap.After {
		r.Last = max(r.Last-p.Gap.Lines, p.Gap.After)
	}
	return r
}

// appendLines adds the lines at some places in the text.
func (p *printed) appendLines(lines []Line, places Range) []Line {
	place := places.First
	for text := range strings.Lines(p.text.Lines(places.First, places.Last)) {
		lines = append(lines, Line{Number: p.number(place), Text: strings.TrimSuffix(text, "\n")})
		place++
	}
	return lines
}

func checkRanges(ranges []Range) error {
	for _, r := range ranges {
		if r.First == 0 || r.Last == 0 {
			return badArgument("there is no line 0: lines count from 1, and -1 is the last")
		}
		if r.First > r.Last && (r.First < 0) == (r.Last < 0) {
			return badArgument("the range from %d to %d is backwards; swap them", r.First, r.Last)
		}
	}
	return nil
}

// settle keeps ranges within so many lines, in order and without overlap.
func settle(ranges []Range, total int) (settled []Range) {
	fromStart := func(number int) int {
		if number < 0 {
			return total + 1 + number
		}
		return number
	}
	inside := make([]Range, len(ranges))
	for i, r := range ranges {
		inside[i] = Range{max(fromStart(r.First), 1), min(fromStart(r.Last), total)}
	}
	slices.SortFunc(inside, func(a, b Range) int { return cmp.Compare(a.First, b.First) })
	for _, r := range inside {
		switch last := len(settled) - 1; {
		case r.Count() == 0:
		case last >= 0 && r.First <= settled[last].Last+1:
			settled[last].Last = max(settled[last].Last, r.Last)
		default:
			settled = append(settled, r)
		}
	}
	return settled
}
