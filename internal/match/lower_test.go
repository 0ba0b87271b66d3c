package match

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLowerAgreesWithPackageStrings(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(8, 9))
	var lowerer Lowerer
	for range 5000 {
		text := joinSome(random, []string{"git ", "a", "z", "@[`{", "\x7f", "A", "Z", "É", "\xff"}[:1+random.IntN(9)], 12)
		if got := lowerer.Lower(text); got != strings.ToLower(text) {
			t.Fatalf("%q became %q", text, got)
		}
	}
}
