package recall

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
)

func TestADigestIsTrueLinesInOrderAndHasBothEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	shapes := []string{"", "same", "step 1", "step 22", "error: a", "error: b", "denied", "\x01\x02", strings.Repeat("é long ", 300)}
	for range 300 {
		var lines []string
		for range 1 + random.IntN(300) {
			lines = append(lines, slices.Repeat([]string{shapes[random.IntN(len(shapes))]}, 1+random.IntN(3)*random.IntN(9))...)
		}
		text := strings.Join(lines, "\n") + "\n"
		p := &printed{Facts: bulk.Facts{Lines: len(lines), Gap: bulk.Gap{After: random.IntN(len(lines))}}, text: fulltext.Plain(text)}
		got, _ := digest(text, p, 6000)
		for i, line := range got {
			if line.Text != lines[line.Number-1] || i > 0 && line.Number <= got[i-1].Number+got[i-1].Folds {
				t.Fatalf("line %d is wrong or out of order", line.Number)
			}
		}
		if got[0].Number != 1 || got[len(got)-1].Number != len(lines) {
			t.Fatalf("the digest goes from line %d to %d of %d", got[0].Number, got[len(got)-1].Number, len(lines))
		}
	}
}
