package recall

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
)

func TestWhichLinesTellOfTrouble(t *testing.T) {
	for want, lines := range map[severity][]string{
		grave: {
			"main.c:3:5: error: expected ';'", "error[E0308]: mismatched types", "--- FAIL: TestX (0.00s)", "npm ERR! code ENOENT", "panic: boom",
			"Traceback (most recent call last):", "ModuleNotFoundError: No module named 'x'", "java.lang.NullPointerException", "./a.go:4:2: undefined: x",
			"fatal: not a git repository", "  ✗ adds", "10 failed, 3 passed", `{"level":"error"}`, "make: *** [all] Error 1", "error: 0x5 is too large",
			"java.io.IOException: closed", "urllib.error.URLError: timed out", "a.ts(1,1): error TS2304: x", "Segmentation fault (core dumped)",
		},
		suspect:  {"sh: x: command not found", "cat: x: No such file or directory", "Permission denied (publickey).", "Found 3 errors."},
		harmless: {"cc -Werror error.c", "src/errors/a.go", "3 passed; 0 failed", "0 errors", "failures: 0, ok", `{"error":null}`, "no errors", "terror", "on_error", ""},
	} {
		for _, line := range lines {
			if got, _ := troubleSigns().judge(line); got != want {
				t.Errorf("%q has severity %d, want %d", line, got, want)
			}
		}
	}
}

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
