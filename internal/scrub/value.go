package scrub

import "strings"

// A value is the text after a label.
type value struct {
	start, end int
	quoted     bool
}

// quotedValue reads a string that opens at i, also with \" or a prefix such as b".
func quotedValue(line string, i int) (value, bool) {
	if oneOf(at(line, i), "bruN@") && quote.has(at(line, i+1)) {
		i++
	}
	open := i
	for at(line, i) == '\\' {
		i++
	}
	if !quote.has(at(line, i)) {
		return value{}, false
	}
	mark, escapes := line[i], i-open
	if escapes == 0 && at(line, i+1) == mark && at(line, i+2) == mark && alnum.has(at(line, i+3)) {
		i += 2
	}
	start, slashes := i+1, 0
	for end := start; end < len(line); end++ {
		switch c := line[end]; {
		case c == '\\':
			slashes++
			continue
		case c == mark && slashes%(2*escapes+2) == escapes:
			if mark == '\'' && at(line, end+1) == mark && alnum.has(at(line, end+2)) { // '' in SQL and YAML
				end++
				break
			}
			return value{start, end - escapes, true}, true
		}
		slashes = 0
	}
	return value{start, bareEnd(line, start), false}, true // cut short
}

// bareEnd returns the end of an unquoted value: a blank, the quote around the
// whole pair, or the next pair of a query or a connection string.
func bareEnd(line string, start int) int {
	end := start
scan:
	for ; end < len(line) && !blank.has(line[end]); end++ {
		switch c := line[end]; {
		case quote.has(c) && !alnum.has(at(line, end+1)),
			c == '<' && at(line, end+1) == '/',
			c == '\\' && (quote.has(at(line, end+1)) || oneOf(at(line, end+1), "nr") && startsPair(line, end+2)),
			oneOf(c, "&;,?") && startsPair(line, end+1),
			c == '\xe2' && strings.HasPrefix(line[end:], "│"):
			break scan
		}
	}
	for end > start {
		c := line[end-1]
		opener := strings.IndexByte(")]}>", c)
		if !oneOf(c, `,;:\`) && (opener < 0 || strings.IndexByte(before(line[start:], end-start), "([{<"[opener]) >= 0) {
			break
		}
		end--
	}
	return end
}

// startsPair reports whether a name and "=" come at i, or nothing does.
func startsPair(line string, i int) bool {
	line = line[:min(i+48, len(line))]
	end := skip(line, i, nameByte)
	if at(line, end) == ' ' && upper.has(at(line, i)) { // User Id=
		end = skip(line, end+1, letter)
	}
	return end > i && oneOf(at(line, end), "=:[") || end == i && (i >= len(line) || quote.has(line[i]) || line[i] == '\\')
}

// afterDumpedType skips the type that PHP prints before a string: string(6) "...".
func afterDumpedType(line string, i int) int {
	if !strings.HasPrefix(line[i:], "string") {
		return i
	}
	end := i + len("string")
	if at(line, end) == '(' {
		end = skip(line, end+1, digit) + 1
	}
	if at(line, end) != ' ' || !oneOf(at(line, end+1), `"'`) {
		return i
	}
	return end + 1
}

// readValue reads the quoted or unquoted value at i.
func readValue(line string, i int) value {
	if v, ok := quotedValue(line, i); ok {
		return v
	}
	return value{i, bareEnd(line, i), false}
}

func (v value) in(line string) string { return line[v.start:v.end] }

// mask masks the value at i if l accepts it.
func (p *pair) mask(l label, i int, onlyQuoted bool) bool {
	line := upToReach(p.line, i)
	v := readValue(line, i)
	if onlyQuoted && v.start == i {
		return false
	}
	if text := v.in(line); v.start > i {
		if line[i] == '`' && (p.inShell || strings.Contains(text, " ")) {
			return false // a substitution
		}
		if !v.quoted && len(line) < len(p.line) {
			v.end = len(line) // the quote closes out of reach
			if first := line[v.start:skip(line, v.start, visible)]; l.atMost(ifUnusual).accepts(first) {
				whole := readValue(p.line, i)
				p.add(p.line, whole.start, whole.end, l.kind)
				return true
			}
			return false
		}
		if !v.quoted {
			l = l.atMost(unlessName)
		}
		isVariable := lower.count(p.name) == 0 && at(line, p.end) == '='
		if isBetweenStrings(text) || !isVariable && isSentence(text) && !isPlainPassword(text) ||
			!isVariable && (captions.hasFold(text) || text == "Mot de passe") ||
			strings.EqualFold(text, p.name) || isName(text) && classify(text).level > ifRandom && !strings.Contains(text, "-") {
			return false
		}
	}
	return p.maskValue(l, v)
}

// isBetweenStrings reports whether s is the code in "name=" + s + "...".
func isBetweenStrings(s string) bool {
	return oneOf(at(s, 0), " ),;]}") || oneOf(at(s, 0), "+.") && !isRandom(s) && (s[len(s)-1] == s[0] || strings.ContainsAny(s, " ),"))
}

func (p *pair) maskValue(l label, v value) bool {
	if !v.quoted && v.end-v.start > reach/2 && l.accepts(v.in(p.line)) { // it may go on out of reach
		p.add(p.line, v.start, max(v.end, bareEnd(p.line, v.start)), l.kind)
		return true
	}
	return v.start < v.end && p.cover(p.line, v.start, v.end, l)
}
