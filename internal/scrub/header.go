package scrub

import "strings"

var schemes = &set{list: "bearer basic token digest negotiate ntlm apikey api-key key bot oauth ssws splunk sharedkey dpop geniekey klaviyo-api-key"}

// header reads the value of an Authorization or Cookie header at i.
func (p *pair) header(i int) bool {
	line := upToReach(p.line, i)
	start := skip(line, i, quote)
	if at(line, start) == '[' || at(line, start) == '\\' {
		start = skip(line, start+1, quote)
	}
	if p.kind == "cookie" {
		return p.cookies(start)
	}
	end := skip(line, start, alnum|dash)
	authorization := strings.HasSuffix(strings.ToLower(p.name), "authorization")
	known := schemes.hasFold(line[start:end])
	if at(line, end) != ' ' || !known && (!authorization || isUnusual(line[start:end]) && !startsPair(line, end+1)) {
		return false
	}
	l := token.atMost(ifUnusual)
	next := readValue(line, end+1).in(line)
	if known && authorization && !isProse(next) && classify(next).level == never {
		l = token
	}
	if name, _, found := strings.Cut(strings.TrimRight(next, "="), "="); !found || !letter.all(name) {
		p.mask(l, end+1, false)
	}
	return true
}

// cookies reads "a=b; c=d" from i.
func (p *pair) cookies(i int) bool {
	found := false
	for {
		end := skip(p.line, i, nameByte)
		if end == i || at(p.line, end) != '=' || oneOf(at(p.line, end+1), "=") || blank.has(at(p.line, end+1)) {
			return found
		}
		found = true
		line := upToReach(p.line, end)
		v := readValue(line, end+1)
		if n := strings.IndexByte(v.in(line), ';'); n >= 0 {
			v.end = v.start + n
		}
		l := label{ifRandom, "cookie"}
		if name := classify(line[i:end]); name.level > never {
			l.level = max(name.level, ifUnusual)
		}
		p.maskValue(l, v)
		if i = skip(line, v.end, visible); at(p.line, v.end) == ';' {
			i = v.end + 1
		}
		if at(p.line, i-1) != ';' {
			return true
		}
		i = skip(p.line, i, blank)
	}
}
