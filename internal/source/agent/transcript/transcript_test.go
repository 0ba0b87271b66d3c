package transcript

import (
	"math/rand/v2"
	"path"
	"testing"
)

func TestPatternsMatchAsInPackagePath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(letters string) string {
		text := make([]byte, random.IntN(7))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	for range 100_000 {
		pattern, name := draw("aab**/"), draw("aab/")
		if want, _ := path.Match(pattern, name); matches(pattern, name) != want {
			t.Fatalf("%q on %q should give %v", pattern, name, want)
		}
	}
}
