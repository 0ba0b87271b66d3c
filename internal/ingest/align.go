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
// shell has split or joined, or that a person has moved. Each step takes time in proportion to the input.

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
	// What looked like a rewrite's time may be a busy second, whose entries fish has reordered.
	a.pairOn(nil, func(it item) item { return item{text: it.text, stamp: it.stamp} })
	a.eachGap(a.coverRegrouped)
	a.pairMoved()
	return a.pairs
}

func alignByTime(old, now []item) *alignment {
	a := &alignment{old, now, slices.Repeat([]int32{isNew}, len(now)), make([]bool, len(old))}
	rewritten := a.rewriteStamps()
	a.pairOn(rewritten, func(it item) item { return item{text: it.text, stamp: it.stamp} })
	a.pairOn(rewritten, func(it item) item { return item{shape: it.shape, stamp: it.stamp} })
	return a
}

// rewriteStamps finds the times that a rewrite gave to many old entries. A run
// that really had such a time must not pair with the wrong one of them.
func (a *alignment) rewriteStamps() map[timeline.Optional]bool {
	surplus := map[timeline.Optional]int{}
	for from, to := 0, 0; from < len(a.now); from = to {
		for to < len(a.now) && a.now[to].stamp == a.now[from].stamp {
			to++
		}
		if to-from >= convincing {
			surplus[a.now[from].stamp] += to - from
		}
	}
	for _, old := range a.old {
		if _, found := surplus[old.stamp]; found {
			surplus[old.stamp] -= 2
		}
	}
	rewritten := map[timeline.Optional]bool{}
	for stamp, count := range surplus {
		rewritten[stamp] = count > 0
	}
	return rewritten
}

// pairOn pairs the n-th dated entry that has a key with the n-th old one.
func (a *alignment) pairOn(except map[timeline.Optional]bool, key func(item) item) {
	first := map[item]int32{} // one more than the index, so that zero is none
	next := make([]int32, len(a.old))
	for o, old := range slices.Backward(a.old) {
		if old.stamp.Known && !a.taken[o] && !except[old.stamp] {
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
	alone, inSeveral := map[string]int{}, map[string]int{} // lines, by whether they were entries of their own
	stamps, forgottenAt := map[timeline.Optional]bool{{}: true}, map[timeline.Optional]bool{}
	for _, o := range g.old {
		old := a.old[o]
		stamps[old.stamp] = true
		switch {
		case old.text == "":
			forgottenAt[old.stamp] = true
		case strings.Contains(old.text, "\n"):
			for line := range strings.SplitSeq(old.text, "\n") {
				inSeveral[line]++
			}
		default:
			alone[old.text]++
		}
	}
	// Away from the end of the file, what stands where a tombstone stood is taken for it.
	inForgotten := g.to < len(a.now) && (g.from > 0 && len(forgottenAt) > 0 || a.old[g.old[len(g.old)-1]].text == "" && g.to < firstBatch)
	for n := g.from; n < g.to; n++ {
		now := a.now[n]
		if now.stamp.Known {
			inForgotten = forgottenAt[now.stamp]
		}
		parts, lines := strings.Split(now.text, "\n"), inSeveral
		if len(parts) > 1 {
			lines = alone
		}
		wasThere := stamps[now.stamp] && !slices.ContainsFunc(parts, func(line string) bool { return line != "" && lines[line] <= 0 })
		if inForgotten || wasThere {
			a.pairs[n] = isCovered
			for _, line := range parts {
				lines[line]--
			}
		}
	}
}

// pairMoved pairs undated entries with old ones in any order, where they cannot be
// new work: before the last pair, or when the whole file is old entries, sorted say.
func (a *alignment) pairMoved() {
	left := map[item][]int32{}
	for o, old := range a.old {
		if !a.taken[o] && old.text == "" {
			left[item{shape: old.shape}] = append(left[item{shape: old.shape}], int32(o))
		} else if !a.taken[o] {
			left[item{text: old.text}] = append(left[item{text: old.text}], int32(o))
		}
	}
	moved, paired, unknown, lastPair := map[int]int32{}, 0, 0, -1
	for n, now := range a.now {
		if a.pairs[n] != isNew {
			paired, lastPair = paired+1, n
			continue
		}
		key := item{text: now.text}
		if len(left[key]) == 0 {
			key = item{shape: now.shape}
		}
		if places := left[key]; len(places) > 0 && !now.stamp.Known {
			moved[n], left[key] = places[len(places)-1], places[:len(places)-1]
		} else {
			unknown++
		}
	}
	rearranged := len(moved) >= max(paired, convincing/2) && unknown <= len(a.now)/50
	for n, o := range moved {
		if n < lastPair || rearranged {
			a.pairs[n], a.taken[o] = o, true
		}
	}
}
