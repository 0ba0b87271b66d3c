package screen

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// render shows input on a screen of 10 by 4, in pieces of that size.
func render(input string, piece int) string {
	var text strings.Builder
	s := New(10, 4, func(row []byte, endsLine bool) {
		if text.Write(row); endsLine {
			text.WriteByte('\n')
		}
	})
	for data := []byte(input); len(data) > 0; data = data[min(piece, len(data)):] {
		s.Write(data[:min(piece, len(data))])
		s.Rest()
		s.Picture()
	}
	s.Flush()
	return text.String()
}

var cases = map[string]string{
	"a\r\n\r\nb\r\n":                         "a\n\nb\n",
	"1\r\n2\r\n3\r\n4\r\n5\r\n6":             "1\n2\n3\n4\n5\n6\n",
	"0123456789\r\nx":                        "0123456789\nx\n",
	strings.Repeat("abcde", 20):              strings.Repeat("abcde", 20) + "\n",
	"012345678\x1b[31m\x1b[K9\x1b[m\x1b[Kab": "0123456789ab\n",
	"working\r\x1b[Kdone":                    "done\n",
	"a 1\r\nb 1\r\n\x1b[2A\x1b[Ja 2\r\nb 2":  "a 2\nb 2\n",
	"old\r\n\x1b[H\x1b[Jnew":                 "old\nnew\n",
	"a\r\n\x1b[?1049hvim\x1b[?1049lb":        "a\nb\n",
	"123456789日本":                            "123456789日本\n",
	"日本\rx":                                  "x 本\n",
	"e\u0301x\bY":                            "e\u0301Y\n",
	"a\tb":                                   "a\tb\n",
	"\x1b]0;Ü✳ title\aa\x1bkname\x1b\\b":     "ab\n",
	"a\xe6\r\nb":                             "a\ufffd\nb\n",
	"abcd\x1b[3D\x1b[P\x1b[2@":               "a  cd\n",
	"\x1b[1;3r\x1b7\x1b[4Hbar\x1b8a\r\nb\r\nc\r\nd\x1b7\x1b[4H\x1b[2K\x1b8": "a\nb\nc\nd\n",
}

func TestLines(t *testing.T) {
	for input, want := range cases {
		if got := render(input, len(input)); got != want {
			t.Errorf("%q gives %q, want %q", input, got, want)
		}
	}
}

func FuzzReadBoundariesChangeNothing(f *testing.F) {
	for input := range cases {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		whole := render(input, len(input))
		if bytewise := render(input, 1); whole != bytewise || !utf8.ValidString(whole) || strings.ContainsAny(whole, "\x1b\r\x00") {
			t.Errorf("whole: %q, a byte at a time: %q", whole, bytewise)
		}
	})
}
