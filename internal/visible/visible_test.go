package visible

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzNothingHiddenIsLeft(f *testing.F) {
	f.Add("a\x1b[2J\u009b\u202e\xff\t\n🎉\ufe0f", 5)
	f.Fuzz(func(t *testing.T, text string, limit int) {
		line := Line(text)
		if !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) || Line(line) != line {
			t.Errorf("got %q", line)
		}
		if cut := Cut(line, limit&255); len(cut) > limit&255 || !utf8.ValidString(cut) {
			t.Errorf("cut to %q", cut)
		}
	})
}
