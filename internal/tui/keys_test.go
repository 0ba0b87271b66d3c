package tui

import (
	"io"
	"strings"
	"testing"
	"time"

	"nacre/internal/match"
)

// keysIn decodes input in which a NUL stands for a pause.
func keysIn(input string) (keys []Key) {
	reader := keyReader{next: func(time.Duration) (b byte, ok bool, err error) {
		if input == "" {
			return 0, false, io.EOF
		}
		b, input = input[0], input[1:]
		return b, b != 0, nil
	}}
	for {
		k, ok, err := reader.read(0)
		if err != nil {
			return keys
		}
		if ok {
			keys = append(keys, k)
		}
	}
}

func TestEditing(t *testing.T) {
	const normal = "\x1b\x00"
	for _, c := range []struct {
		vi         bool
		keys, want string
	}{
		{false, "git push\x17pull", "git pull|"},
		{false, "a/b-c\x1b\x7f\x1bb\x1bd", "a/|-"},
		{false, "one two\x1b[1;5D\x0b\x01\x19 ", "two |one "},
		{false, "日e\u0301本\x1b[D\x7f", "日|本"},
		{false, "abc\x02\x02\x04\x15\x1a", "a|c"},
		{false, "\x1b[200~a\r\nb\tc\x03\x1b[A\x1b[201~!", "a b c\x03\x1b[A!|"},
		{false, "a\x1b[?62;22c\x1b]11;rgb:0000/0000/0000\x1b\\b", "ab|"},
		{false, "a\x1b[200~" + strings.Repeat("x", match.MaxQueryBytes) + "\x1b[201~b", "ab|"},
		{true, "git push origin" + normal + "bbcwpull", "git pull| origin"},
		{true, "a.b c" + normal + "0wx$D", "ab| "},
		{true, "a.b c" + normal + "0dWP", "a.b| c"},
		{true, "k=v,w" + normal + "0dt,rX", "|Xw"},
		{true, "one two" + normal + "hciwx" + normal + "0deu", "|one x"},
		{true, "one" + normal + "ddjkAz", "z|"},
		{true, "one" + normal + "d" + normal + "Iz", "z|one"},
	} {
		e := Editor{Vi: c.vi}
		for _, k := range keysIn(c.keys) {
			e.Press(k)
		}
		if got := strings.Join(e.chars[:e.cursor], "") + "|" + strings.Join(e.chars[e.cursor:], ""); got != c.want {
			t.Errorf("%q gives %q, want %q", c.keys, got, c.want)
		}
	}
}

func FuzzKeys(f *testing.F) {
	f.Add("ab c\x1b\x00dFac$é\x1b[200~x\x1b[201~\x1b\x00ré", true)
	f.Add("\x1b\x00exdiwpfétd", true)
	f.Add("\x1b[1;\xe4\x1b\x1b[A\x1bP\x17\x19", false)
	f.Fuzz(func(t *testing.T, input string, vi bool) {
		e := Editor{Vi: vi}
		for _, k := range keysIn(input) {
			if e.Press(k); e.cursor < 0 || e.cursor > len(e.chars) || len(e.Text()) > match.MaxQueryBytes {
				t.Fatalf("the cursor is at %d in %q", e.cursor, e.chars)
			}
		}
	})
}
