package scrub

import "strings"

// A class is a set of bytes.
type class uint16

const (
	lower class = 1 << iota
	upper
	digit
	underscore
	dash
	dot
	plus
	slash
	equals
	blank // space and control characters
	quote
	other

	letter     = lower | upper
	alnum      = letter | digit
	nameByte   = alnum | underscore | dash | dot
	tokenByte  = alnum | underscore | dash | plus
	base64Byte = alnum | plus | slash | equals
	visible    = ^blank
)

var classes = func() (t [256]class) {
	for c := range t {
		switch {
		case 'a' <= c && c <= 'z':
			t[c] = lower
		case 'A' <= c && c <= 'Z':
			t[c] = upper
		case '0' <= c && c <= '9':
			t[c] = digit
		case c <= ' ':
			t[c] = blank
		default:
			t[c] = other
		}
	}
	t['_'], t['-'], t['.'], t['+'], t['/'], t['='] = underscore, dash, dot, plus, slash, equals
	t['"'], t['\''], t['`'] = quote, quote, quote
	return t
}()

func (c class) has(b byte) bool { return classes[b]&c != 0 }

// all reports whether s is made of c alone, and not empty.
func (c class) all(s string) bool { return s != "" && skip(s, 0, c) == len(s) }

func (c class) count(s string) (n int) {
	for i := range len(s) {
		if c.has(s[i]) {
			n++
		}
	}
	return n
}

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// skip returns the end of the run of c that starts at i.
func skip(s string, i int, c class) int {
	for i < len(s) && c.has(s[i]) {
		i++
	}
	return i
}

// skipBack returns the start of the run of c that ends at i.
func skipBack(s string, i int, c class) int {
	for i > 0 && c.has(s[i-1]) {
		i--
	}
	return i
}

// runs calls visit with the bounds of each run of c in s.
func runs(s string, c class, visit func(start, end int)) {
	for i := skip(s, 0, ^c); i < len(s); {
		end := skip(s, i, c)
		visit(i, end)
		i = skip(s, end, ^c)
	}
}

// reach is how far a rule looks around a label, which keeps the work linear.
const reach = 256

func before(s string, i int) string    { return s[max(i-reach, 0):i] }
func upToReach(s string, i int) string { return s[:min(i+reach, len(s))] }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
