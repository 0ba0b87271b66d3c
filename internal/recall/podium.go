package recall

import (
	"math/rand/v2"
	"slices"
)

// podium keeps the best candidates, and knows the worst that can still get on.
type podium struct {
	size      int
	unordered int // so many of the best need not be sorted
	best      []candidate
	worst     *candidate
}

func (p *podium) offer(c candidate) {
	if p.worst != nil && better(c, *p.worst) > 0 {
		return
	}
	// Growing by a quarter, as append does, would copy a deep page many times over.
	if len(p.best) == cap(p.best) {
		p.best = slices.Grow(p.best, min(3*len(p.best), 2*p.size-len(p.best)))
	}
	if p.best = append(p.best, c); len(p.best) == p.size && p.worst == nil || len(p.best)/2 == p.size {
		p.trim()
	}
}

func (p *podium) trim() {
	if p.size > 0 && len(p.best) >= p.size {
		placeRank(p.best, p.size-1)
		p.worst = new(p.best[p.size-1])
	}
	p.best = p.best[:min(len(p.best), p.size)]
}

func (p *podium) sorted() []candidate {
	if p.trim(); p.unordered < len(p.best) {
		placeRank(p.best, p.unordered)
		slices.SortFunc(p.best[p.unordered:], better)
	}
	return p.best
}

// placeRank puts the candidate of one rank in its place, with the better ones before it, in linear time.
func placeRank(all []candidate, rank int) {
	for low, high := 0, len(all)-1; low < high; {
		pivot, i, j := all[low+rand.IntN(high-low+1)], low, high
		for i <= j {
			for better(all[i], pivot) < 0 {
				i++
			}
			for better(all[j], pivot) > 0 {
				j--
			}
			if i <= j {
				all[i], all[j], i, j = all[j], all[i], i+1, j-1
			}
		}
		switch {
		case rank <= j:
			high = j
		case rank >= i:
			low = i
		default:
			return
		}
	}
}
