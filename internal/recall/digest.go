package recall

import (
	"slices"
	"strings"
	"unicode/utf8"

	"nacre/internal/failure"
	"nacre/internal/visible"
)

// DigestLine is the most of one line that a digest has room for.
const DigestLine = 400

// What a line's number, and a remark on lines that are left out, cost their reader.
const (
	numberCost = 12
	remarkCost = 50
)

// digester picks lines of an output until a budget is spent.
type digester struct {
	lines  []string
	shown  []int // the places of those that are left once repeats are folded, from 0
	picked map[int]bool
	room   int
}

// digest gives all of a short output. Of a longer one it gives the start, the
// lines that tell of errors with their context, and the end, with repeats folded.
func digest(text string, p *printed, budget int) (lines []Line, cut bool) {
	if len(text)+numberCost*p.Lines <= budget && len(visible.Text(text))+numberCost*p.Lines <= budget {
		return p.appendLines(nil, Range{1, p.Lines}), false
	}
	d := &digester{lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n"), picked: map[int]bool{}, room: budget - 2*remarkCost}
	d.shown = make([]int, 0, len(d.lines))
	d.fold(0, min(p.Gap.After, len(d.lines)))
	d.fold(min(p.Gap.After, len(d.lines)), len(d.lines))
	last := len(d.shown) - 1
	d.walk(last, -1, budget*3/10)
	d.walk(0, +1, budget*3/20)
	troubles := d.troubles()
	d.walk(last, -1, d.room*2/3)
	d.walk(0, +1, d.room)
	for i, place := range d.shown {
		if d.picked[i] {
			at, match := troubles[i]
			lines = append(lines, Line{Number: p.number(place + 1), Text: d.lines[place], Match: match, At: at, Folds: d.folds(i)})
		}
	}
	return lines, true
}

// fold leaves out the middle of each stretch of lines that are the same, or differ only in their numbers.
func (d *digester) fold(from, to int) {
	for from < to {
		kept, end := 1, from+1
		for ; end < to && failure.Alike(d.lines[end-1], d.lines[end]); end++ {
			if d.lines[end-1] != d.lines[end] {
				kept = 5
			}
		}
		for place := from; place < end; place++ {
			if place == from+kept && end-from > 2*kept+2 {
				place = end - kept
			}
			d.shown = append(d.shown, place)
		}
		from = end
	}
}

func (d *digester) folds(i int) int {
	if i+1 == len(d.shown) {
		return 0
	}
	return d.shown[i+1] - d.shown[i] - 1
}

func (d *digester) cost(i int) int {
	if i < 0 || i >= len(d.shown) || d.picked[i] {
		return 0
	}
	line := d.lines[d.shown[i]]
	cost := len(visible.Text(visible.Cut(line, DigestLine+utf8.UTFMax)))
	if cost > DigestLine {
		cost = DigestLine + 2*remarkCost
	}
	if d.folds(i) > 0 {
		cost += remarkCost
	}
	return cost + numberCost
}

// walk picks lines from one end, for up to so many bytes.
func (d *digester) walk(i, step, share int) {
	for ; i >= 0 && i < len(d.shown); i += step {
		cost := d.cost(i)
		if share -= cost; share < 0 {
			return
		}
		d.picked[i], d.room = true, d.room-cost
	}
}

// pick takes the lines from first to last, if they all fit.
func (d *digester) pick(first, last int) bool {
	cost := 0
	for i := first; i <= last; i++ {
		cost += d.cost(i)
	}
	if cost > 0 && !d.picked[first-1] && !d.picked[last+1] {
		cost += remarkCost
	}
	if cost > d.room {
		return false
	}
	for i := first; i <= last; i++ {
		d.picked[i] = true
	}
	d.room -= cost
	return true
}

// troubles picks the lines that tell of errors, and gives where in each that is told.
// The first errors, which tend to cause the rest, alternate with the last.
func (d *digester) troubles() map[int]int {
	const mostKinds = 40
	found := map[int]int{}
	var bySeverity [failure.Grave + 1][]int
	for i, place := range d.shown {
		if level, _ := failure.Judge(d.lines[place]); level != failure.Harmless {
			bySeverity[level] = append(bySeverity[level], i)
		}
	}
	for _, level := range []failure.Severity{failure.Grave, failure.Suspect} {
		kinds := d.distinct(bySeverity[level], mostKinds)
		for n, i := range kinds {
			// Later errors get less context, so that more of them fit.
			before, after := 2, 5
			if n >= 4 {
				before, after = 1, 2
			}
			if d.pick(i-before, i+after) || d.pick(i, i) {
				_, found[i] = failure.Judge(d.lines[d.shown[i]])
			}
		}
	}
	return found
}

// distinct gives lines that are not alike, from the two ends in turn.
func (d *digester) distinct(candidates []int, most int) (kinds []int) {
	for n := 0; n < len(candidates) && len(kinds) < most; n++ {
		i := candidates[n/2]
		if n%2 == 1 {
			i = candidates[len(candidates)-1-n/2]
		}
		twin := slices.IndexFunc(kinds, func(other int) bool { return failure.Alike(d.lines[d.shown[i]], d.lines[d.shown[other]]) })
		if twin < 0 {
			kinds = append(kinds, i)
		} else {
			kinds[twin] = min(kinds[twin], i)
		}
	}
	return kinds
}
