package timeline

import (
	"strings"
	"testing"
)

func FuzzIDRange(f *testing.F) {
	f.Add("0Az")
	f.Add("\u212a") // the Kelvin sign, whose lower case is k
	f.Fuzz(func(t *testing.T, prefix string) {
		low, high, ok := IDRange(prefix)
		if padded := func(digit string) string {
			return (strings.ToLower(prefix) + strings.Repeat(digit, idLength))[:idLength]
		}; ok && (low.String() != padded("0") || high.String() != padded("z")) {
			t.Errorf("got %s to %s", low, high)
		}
		id := DeriveID(prefix)
		if low, high, _ = IDRange(id.String()); low != id || high != id {
			t.Errorf("%s names %s to %s", id, low, high)
		}
	})
}
