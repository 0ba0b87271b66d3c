package match

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func checkPattern(t *testing.T, source string, texts ...string) *pattern {
	t.Helper()
	p, err := compilePattern(source)
	if err != nil {
		return nil
	}
	for _, text := range texts {
		want := p.slow.FindStringIndex(text)
		if start, end := p.find(text); (start >= 0 || want != nil) && !slices.Equal(want, []int{start, end}) {
			t.Fatalf("%q in %q: got %d to %d, want %v", source, text, start, end, want)
		}
		if end, ok := p.loose.endOfMatch(text); ok && end < 0 && want != nil {
			t.Fatalf("the loose form of %q rules out %q", source, text)
		}
	}
	return p
}

func joinSome(random *rand.Rand, parts []string, most int) string {
	var joined strings.Builder
	for range random.IntN(most + 1) {
		joined.WriteString(parts[random.IntN(len(parts))])
	}
	return joined.String()
}

func TestPatternsAgreeWithPackageRegexp(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	atoms := strings.Fields(`a a b ab k é . \s \w \d [^a] \pL ^ $ \b \B (?m:^) (?m:$) (?s:.) (?i) | | * + ? *? +? ?? {2} {3} {0} {1,3} {2,}? \x{FFFD}`)
	var source func(depth int) string
	source = func(depth int) string {
		if depth == 0 {
			return joinSome(random, atoms, 3)
		}
		return joinSome(random, atoms, 2) + "(" + source(random.IntN(depth)) + ")" + joinSome(random, atoms, 3)
	}
	for range 6000 {
		texts := make([]string, 12)
		for i := range texts {
			texts[i] = joinSome(random, []string{"a", "a", "b", "B", "1", " ", "\n", "é", "É", "\u212a", "\xff", "\xe2\x82"}, 9)
		}
		checkPattern(t, source(random.IntN(4)), texts...)
	}
}

func TestAPatternWithTooManyStatesIsStillRight(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	var texts []string
	for range 300 {
		texts = append(texts, joinSome(random, []string{"a", "b", "a", "b", "aé"}, 90)+"c")
	}
	if p := checkPattern(t, `a.{20}c`, texts...); !p.forwards.full {
		t.Errorf("it has %d states", len(p.forwards.states))
	}
	checkPattern(t, `.{400}c`, strings.Repeat("a", 500), strings.Repeat("a", 500)+"c")
}

func FuzzPattern(f *testing.F) {
	f.Add(`(?i)\b(a|é+?)*[0-9]{2}$`, "x aÉ42")
	f.Fuzz(func(t *testing.T, source, text string) { checkPattern(t, source, text, text+text) })
}
