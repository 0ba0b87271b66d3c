package scrub

import (
	"slices"
	"strings"
)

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
	if strings.EqualFold(line[start:end], "digest") {
		p.digestResponse(end)
	}
	l := token.atMost(ifUnusual)
	next := readValue(line, end+1).in(line)
	if known && authorization && !isProse(next) && classify(next).level == never {
		l = token
	}
	if !letter.all(pairName(next)) {
		p.mask(l, end+1, false)
	}
	return true
}

// digestResponse masks the hash in a Digest header, against which a password can be guessed.
func (p *pair) digestResponse(i int) {
	const field = "response="
	if n := strings.Index(p.line[i:min(i+4*reach, len(p.line))], field); n >= 0 {
		p.mask(token.atMost(ifRandom), i+n+len(field), false)
	}
}

// Words in the names of headers whose random values open nothing.
var plainHeaderWords = &set{list: `id ids nonce trace span request correlation idempotency hash md sha digest checksum etag match version
	cursor page next continuation public context ref debug cache fingerprint signature tag`}

// isVendorHeader reports whether left ends in the name of a vendor's own header
// that a request sends. Those of responses are full of random ids.
func isVendorHeader(left string) bool {
	left, found := strings.CutSuffix(strings.TrimRight(left, " "), ":")
	start := skipBack(left, len(left), alnum|dash)
	if !found || !hasPrefixFold(left[start:], "x-") {
		return false
	}
	var room [8]string
	parts := nameParts(left[start:], room[:0])
	if len(parts) == 0 || describes(left[start:]) || slices.ContainsFunc(parts, plainHeaderWords.has) {
		return false
	}
	lead := strings.TrimRight(left[:start], ` ="'`)
	return lead == ">" || strings.HasSuffix(lead, "-H") || strings.HasSuffix(lead, "-header") || words("api access").has(parts[len(parts)-1])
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
