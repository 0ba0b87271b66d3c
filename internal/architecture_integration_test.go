//go:build integration

package internal

import (
	"strconv"
	"testing"
)

// A package can burn time without allocating, by filling a table. Each one's best
// of many starts is steady even on a busy machine, and the bound is twice the usual total.
func TestInitialisationTime(t *testing.T) {
	const mostMilliseconds = 4.0
	best := map[string]float64{}
	for range 30 {
		for _, found := range initTrace(t, `init (\S+) @.*, ([\d.]+) ms clock`) {
			clock, _ := strconv.ParseFloat(found[2], 64)
			if earlier, seen := best[found[1]]; !seen || clock < earlier {
				best[found[1]] = clock
			}
		}
	}
	total := 0.0
	for _, clock := range best {
		total += clock
	}
	if total == 0 || total > mostMilliseconds {
		t.Errorf("packages take %.2f ms to initialise; the budget is %.0f ms: %v", total, mostMilliseconds, best)
	}
}
