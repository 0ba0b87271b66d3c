package scrub

import (
	"slices"
	"strings"
)

// variable reads the unquoted value of NAME=value.
func (p *pair) variable(i int) {
	line := upToReach(p.line, i)
	v := value{start: i, end: bareEnd(line, i)}
	if oneOf(at(line, p.start-1), "?&") {
		if n := strings.IndexAny(v.in(line), "&#"); n >= 0 {
			v.end = i + n
		}
	}
	if delimiter := at(line, 1); line[0] == 's' && oneOf(delimiter, "/|#") { // a script for sed
		if n := strings.IndexByte(v.in(line), delimiter); n >= 0 {
			v.end = i + n
		}
	}
	text := v.in(line)
	inCall := lower.count(p.name) > 0 && (at(line, p.start-1) == '(' || oneOf(at(line, v.end), ",)") || strings.ContainsAny(text, "(["))
	if inCall && (isCode(text) || lower.all(text) && !isPlainPassword(text)) {
		return
	}
	if p.startsLine() && at(line, v.end) == ' ' && letter.all(text) && isWords(line[i:]) {
		v.end = len(strings.TrimRight(line, " "))
	}
	p.maskValue(p.label, v)
}

// isWords reports whether s could be a passphrase written without quotes.
func isWords(s string) bool { return (alnum | blank).all(s) && strings.Count(s, " ") >= 2 }

// setting reads the unquoted value of "name: value" or "name = value".
func (p *pair) setting(i int) {
	line := upToReach(p.line, i)
	v := value{start: i, end: bareEnd(line, i)}
	text, rest := v.in(line), strings.TrimSpace(line[v.end:])
	l := p.label
	switch {
	case isCode(text) || isProse(text):
		p.fallback(v.end)
		return
	case letter.all(text) && !p.inMessage && p.isPassphrase(line[i:]):
		v.end = len(strings.TrimRight(line, " "))
	case imperatives.has(text) && (rest != "" || !p.startsLine()),
		p.kind != "password" && lower.has(at(rest, 0)) && !startsPair(rest, 0): // a sentence goes on
		l = l.atMost(ifUnusual)
	case p.inMessage, strings.HasSuffix(before(line, p.start), ", ") && strings.HasSuffix(line[:i], " = "): // user, password = pair
		l = l.atMost(unlessName)
	case oneOf(at(rest, 0), ",;)}") && nameByte.all(text) && digit.count(text) > 0 && !isRandom(text) && classify(text).level > never:
		return // password: password2,
	case rest != "" && rest[0] != '#', !p.startsLine() && p.kind != "password":
		l = l.atMost(unlessName)
	case p.kind != "password" && lower.all(text) && lower.count(p.name) > 0:
		l = l.atMost(unlessName)
	}
	p.maskValue(l, v)
}

// isPassphrase reports whether the unquoted words s are a secret, and not a
// remark such as "token: rotate signing keys weekly".
func (p *pair) isPassphrase(s string) bool {
	if !isWords(s) || !isPlainPassword(s) {
		return false
	}
	all := strings.Fields(s)
	switch {
	case len(all) >= 12: // a wallet's
		return true
	case len(all) < 4 && !strings.Contains(p.name, "phrase"),
		letter.all(p.name) && (p.kind == "token" || imperatives.hasFold(all[0])):
		return false
	}
	return p.startsLine() && p.kind == "password" || !slices.ContainsFunc(all, commonWords.has)
}

// fallback reads the literal in `env.KEY || "literal"` or `Secret("literal")`.
func (p *pair) fallback(i int) {
	line := upToReach(p.line, p.end)
	if n := strings.IndexAny(line[p.end:], `"'`); n >= 0 && at(line, p.end+n-1) == '(' {
		p.mask(p.atMost(ifUnusual), p.end+n, true)
	}
	for _, operator := range []string{"|| ", "?? ", "or "} {
		if j := skip(line, i, blank); j < len(line) && strings.HasPrefix(line[j:], operator) {
			p.mask(p.atMost(unlessName), j+len(operator), true)
		}
	}
}
