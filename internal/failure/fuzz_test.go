package failure

import (
	"strings"
	"testing"
)

func FuzzErrors(f *testing.F) {
	f.Add("Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'x'\n", "main.go:3:1: undefined: x\n    ^~~\n--- FAIL: TestA")
	f.Add(strings.Repeat("\x1b[31mok\r\n", 40)+"error[E0432]: no `a` at 0x1f /tmp/b", "npm ERR! code 1")
	f.Fuzz(func(t *testing.T, first, second string) {
		a, b := Read(Excerpt(first)), Read(Excerpt(second))
		if likeness := a.Likeness(b); !(likeness >= 0 && likeness <= 1.000001) {
			t.Errorf("the likeness is %v", likeness)
		}
		if a.Found() != (len(a.Lines()) > 0) || !a.Found() && len(a.Searches()) > 0 {
			t.Errorf("found is %v, with the lines %q and the searches %q", a.Found(), a.Lines(), a.Searches())
		}
	})
}
