package ingest

import (
	"hash/maphash"
	"slices"
	"sort"
)

// convincing is how many entries in a row will not pair by chance.
const convincing = 8

// orderer pairs two sequences by their order alone.
type orderer struct {
	old, now []item
	pairs    []int32
}

// order gives, for each entry of now, its index in old or isNew.
//
// Most often the file is the end of what was seen, and then new entries. Failing
// that, stretches that occur once on each side anchor the two, as in a patience
// diff. The reading with the longer unbroken stretches wins: a history is so
// repetitive that scattered pairs can always be found.
func order(old, now []item) []int32 {
	o := orderer{old, now, slices.Repeat([]int32{isNew}, len(now))}
	overlap := o.overlap()
	if overlap < len(old) {
		o.anchor(span{0, len(old)}, span{0, len(now)}, []int{16, 4, 1})
		o.dropChancePairs()
		if o.unbroken() > overlap || overlap == 0 || o.extends(overlap) {
			return o.pairs
		}
	}
	for n := range o.pairs {
		if o.pairs[n] = isNew; n < overlap {
			o.pairs[n] = int32(len(old) - overlap + n)
		}
	}
	return o.pairs
}

// extends reports whether the pairs explain the whole file, where a short overlap would not.
func (o *orderer) extends(overlap int) bool {
	return overlap < convincing && !slices.Contains(o.pairs, isNew)
}

func (o *orderer) fits(old, now int) bool {
	a, b := o.old[old], o.now[now]
	return a.same(b) && (!a.stamp.Known || !b.stamp.Known || o.restamped(now))
}

// restamped is true in a row of entries with one time, as a shell writes when it rewrites an undated file.
func (o *orderer) restamped(n int) bool {
	const row = 3
	for first := max(0, n-row+1); first <= n && first+row <= len(o.now); first++ {
		if !slices.ContainsFunc(o.now[first:first+row], func(it item) bool { return it.stamp != o.now[n].stamp }) {
			return true
		}
	}
	return false
}

// overlap is the length of the longest end of old that begins now.
func (o *orderer) overlap() int {
	budget := 16 * (len(o.old) + len(o.now)) // only a history of pure repeats could use it up
	for length := min(len(o.old), len(o.now)); length > 0 && budget > 0; length-- {
		start, n := len(o.old)-length, 0
		for n < length && o.fits(start+n, n) && o.fits(len(o.old)-1-n, length-1-n) {
			n++
		}
		if n == length {
			return length
		}
		budget -= n + 1
	}
	return 0
}

type span struct{ from, to int }

// anchor pairs stretches of the first length that are unique on both sides, and
// then what lies between them, with the remaining lengths. Shells only drop
// entries, so wherever that alone explains a gap, no anchor in it is believed.
func (o *orderer) anchor(old, now span, lengths []int) {
	if now.to < len(o.now) && o.dropsExplain(old, now) {
		return
	}
	if now.from > 0 && now.to == len(o.now) || len(lengths) <= 1 {
		old, now = o.forwards(old, now)
	}
	if old.from == old.to || now.from == now.to || len(lengths) == 0 {
		return
	}
	anchors := o.anchors(old, now, lengths[0])
	const mostTried = 4
	for i := len(anchors) - 1; i >= max(0, len(anchors)-mostTried); i-- {
		if at, n := anchors[i][0]+1, anchors[i][1]+1; o.dropsExplain(span{old.from, at}, span{now.from, n}) {
			o.anchor(span{at, old.to}, span{n, now.to}, lengths[1:])
			return
		}
	}
	for _, pair := range anchors {
		at, n := pair[0], pair[1]
		if at < old.from || n < now.from {
			continue // inside the stretch before
		}
		for at > old.from && n > now.from && o.fits(at-1, n-1) {
			at, n = at-1, n-1
		}
		o.anchor(span{old.from, at}, span{now.from, n}, lengths[1:])
		for ; at < old.to && n < now.to && o.fits(at, n); at, n = at+1, n+1 {
			o.pairs[n] = int32(at)
		}
		old.from, now.from = at, n
	}
	o.anchor(old, now, lengths[1:])
}

// dropsExplain pairs all of now with entries of old, from the end, or else none of it.
func (o *orderer) dropsExplain(old, now span) bool {
	n := now.to
	for at := old.to - 1; at >= old.from && n > now.from; at-- {
		if o.fits(at, n-1) {
			n--
			o.pairs[n] = int32(at)
		}
	}
	explained := n == now.from
	for ; !explained && n < now.to; n++ {
		o.pairs[n] = isNew
	}
	return explained
}

// forwards pairs entries from the start until one finds no pair, and gives what is left of both sides.
func (o *orderer) forwards(old, now span) (restOld, restNow span) {
	for at := old.from; at < old.to && now.from < now.to; at++ {
		if o.fits(at, now.from) {
			o.pairs[now.from] = int32(at)
			old.from, now.from = at+1, now.from+1
		}
	}
	return old, now
}

// anchors gives the places, old and now, where a stretch that is unique on both sides begins.
func (o *orderer) anchors(old, now span, length int) [][2]int {
	inOld := uniqueStretches(o.old, old, length)
	var anchors [][2]int
	for hash, n := range uniqueStretches(o.now, now, length) {
		if at, found := inOld[hash]; found && at >= 0 && n >= 0 && o.fits(at, n) {
			anchors = append(anchors, [2]int{at, n})
		}
	}
	slices.SortFunc(anchors, func(a, b [2]int) int { return a[1] - b[1] })
	return longestRising(anchors)
}

var stretchSeed = maphash.MakeSeed()

// uniqueStretches maps the hash of each stretch to where it starts, or to -1 if it occurs again.
func uniqueStretches(items []item, within span, length int) map[uint64]int {
	hashes := make([]uint64, 0, within.to-within.from)
	for _, it := range items[within.from:within.to] {
		hashes = append(hashes, maphash.String(stretchSeed, it.text))
	}
	starts := map[uint64]int{}
	for i := 0; i+length <= len(hashes); i++ {
		var sum uint64
		for _, hash := range hashes[i : i+length] {
			sum = sum*1099511628211 + hash
		}
		if _, again := starts[sum]; again {
			starts[sum] = -1
		} else {
			starts[sum] = within.from + i
		}
	}
	return starts
}

// longestRising keeps the most anchors that are in order on the old side too.
func longestRising(anchors [][2]int) [][2]int {
	var ends []int // the last anchor of the best chain of each length
	before := make([]int, len(anchors))
	for i, anchor := range anchors {
		length := sort.Search(len(ends), func(k int) bool { return anchors[ends[k]][0] >= anchor[0] })
		if length > 0 {
			before[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	chain := make([][2]int, len(ends))
	if len(ends) > 0 {
		for k, i := len(ends)-1, ends[len(ends)-1]; k >= 0; k, i = k-1, before[i] {
			chain[k] = anchors[i]
		}
	}
	return chain
}

// dropChancePairs undoes the pairs after the point where new entries begin: past
// the last convincing stretch, where most entries stop finding a pair.
func (o *orderer) dropChancePairs() {
	end, score, best, stretch := 0, 0, 0, 0
	for n, at := range o.pairs {
		if at < 0 {
			score, stretch = score-1, 0
			continue
		}
		if n == 0 || o.pairs[n-1] != at-1 {
			stretch = 0
		}
		score, stretch = score+1, stretch+1
		edited := end > 0 && score == best && int(at-o.pairs[end-1]) == n-(end-1) // a line changed in place
		if score > best || stretch >= convincing || edited {
			end, best = n+1, score
		}
	}
	for n := end; n < len(o.pairs); n++ {
		o.pairs[n] = isNew
	}
}

// unbroken counts the pairs that directly follow another on both sides.
func (o *orderer) unbroken() (count int) {
	for n := 1; n < len(o.pairs); n++ {
		if o.pairs[n] > 0 && o.pairs[n-1] == o.pairs[n]-1 {
			count++
		}
	}
	return count
}
