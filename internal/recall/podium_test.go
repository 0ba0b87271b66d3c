package recall

import (
	"math/rand/v2"
	"slices"
	"testing"

	"nacre/internal/index"
)

func TestAPodiumAgreesWithSorting(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		p := &podium{size: random.IntN(40), unordered: random.IntN(3) * random.IntN(20)}
		var all []candidate
		for _, row := range random.Perm(random.IntN(200)) {
			all = append(all, candidate{tally: tally{latest: index.Run{Row: uint32(row)}}, score: float32(random.IntN(9))})
			p.offer(all[len(all)-1])
		}
		got := p.sorted()
		slices.SortFunc(got[:min(p.unordered, len(got))], better)
		if slices.SortFunc(all, better); !slices.Equal(got, all[:min(p.size, len(all))]) {
			t.Fatalf("of %d, a podium of %d has %v", len(all), p.size, got)
		}
	}
}
