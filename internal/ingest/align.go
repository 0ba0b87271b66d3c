package ingest

import (
	"slices"
	"strings"

	"nacre/internal/store"
	"nacre/internal/timeline"
)

// Shells rewrite their files: they cut the head, drop repeats from the middle,
// and add or strip times. So a file is compared with everything that was ever
// seen of it, in three steps:
//
//	ever seen   a  b@1 c@2  d  e  f
//	the file       b@1      d  e  f  c@9
//	               └ time   └ order ┘└ new
//
// Dated entries pair on time and text. Between those pairs, the rest pair on
// their order (order.go). What is then left over may be an old entry that the
// shell has split or joined. Each step takes time in proportion to the input.

// item is an entry of either side.
type item struct {
	text  string // empty for a tombstone
	shape timeline.Shape
	stamp timeline.Optional
}

// same reports whether an old entry can be this one of the file, times aside.
func (old item) same(now item) bool {
	return old.text == now.text || old.shape == now.shape && (old.text == "" || store.Resembles(old.text, now.text))
}

type alignment struct {
	old, now []item
	pairs    []int32 // for each entry of the file: its index in old, isNew or isCovered
	taken    []bool  // for each old entry
}

// align gives the pairs.
func align(old, now []item) []int32 {
	a := alignByTime(old, now)
	a.eachGap(a.pairByOrder)
	a.eachGap(a.coverRegrouped)
	return a.pairs
}

func alignByTime(old, now []item) *alignment {
	a := &alignment{old, now, slices.Repeat([]int32{isNew}, len(now)), make([]bool, len(old))}
	a.pairOn(func(it item) item { return item{text: it.text, stamp: it.stamp} })
	a.pairOn(func(it item) item { return item{shape: it.shape, stamp: it.stamp} })
	return a
}

// pairOn pairs the n-th dated entry that has a key with the n-th old one.
func (a *alignment) pairOn(key func(item) item) {
	first := map[item]int32{} // one more than the index, so that zero is none
	next := make([]int32, len(a.old))
	for o, old := range slices.Backward(a.old) {
		if old.stamp.Known && !a.taken[o] {
			next[o], first[key(old)] = first[key(old)], int32(o+1)
		}
	}
	for n, now := range a.now {
		if a.pairs[n] != isNew || !now.stamp.Known {
			continue
		}
		if o := first[key(now)] - 1; o >= 0 && a.old[o].same(now) {
			a.pairs[n], a.taken[o], first[key(now)] = o, true, next[o]
		}
	}
}

// gap is a stretch of unpaired entries of the file, and the unpaired old ones that lie in the same place.
type gap struct {
	old      []int32
	from, to int
}

func (a *alignment) eachGap(visit func(gap)) {
	low := 0 // only ever rises, so no old entry is visited twice
	for from := 0; from < len(a.now); from++ {
		if a.pairs[from] != isNew {
			low = max(low, int(a.pairs[from])+1)
			continue
		}
		to := from
		for to < len(a.now) && a.pairs[to] == isNew {
			to++
		}
		high := len(a.old)
		if to < len(a.now) {
			high = int(a.pairs[to])
		}
		g := gap{from: from, to: to}
		for ; low < high; low++ {
			if !a.taken[low] {
				g.old = append(g.old, int32(low))
			}
		}
		if g.old != nil {
			visit(g)
		}
		from = to - 1
	}
}

func (a *alignment) pairByOrder(g gap) {
	old := make([]item, len(g.old))
	for i, o := range g.old {
		old[i] = a.old[o]
	}
	for n, o := range order(old, a.now[g.from:g.to]) {
		if o >= 0 {
			a.pairs[g.from+n], a.taken[g.old[o]] = g.old[o], true
		}
	}
}

// coverRegrouped handles bash, which joins lines into entries only while its
// file starts with a time, and so regroups them whenever it trims the file.
func (a *alignment) coverRegrouped(g gap) {
	lines, ofSeveral := map[string]int{}, map[string]bool{}
	stamps, forgottenAt := map[timeline.Optional]bool{{}: true}, map[timeline.Optional]bool{}
	for _, o := range g.old {
		old := a.old[o]
		if stamps[old.stamp] = true; old.text == "" {
			forgottenAt[old.stamp] = true
		}
		for line := range strings.SplitSeq(old.text, "\n") {
			lines[line]++
			ofSeveral[line] = ofSeveral[line] || line != old.text
		}
	}
	// Away from the end of the file, what stands where a tombstone stood is taken for it.
	inForgotten := g.to < len(a.now) && a.old[g.old[len(g.old)-1]].text == "" && (g.from > 0 || g.to < firstBatch)
	for n := g.from; n < g.to; n++ {
		now := a.now[n]
		if now.stamp.Known {
			inForgotten = forgottenAt[now.stamp]
		}
		parts := strings.Split(now.text, "\n")
		wasThere := !slices.ContainsFunc(parts, func(line string) bool { return line != "" && lines[line] <= 0 })
		regrouped := (len(parts) > 1 || ofSeveral[now.text]) && stamps[now.stamp]
		if inForgotten || wasThere && regrouped {
			a.pairs[n] = isCovered
			for _, line := range parts {
				lines[line]--
			}
		}
	}
}
