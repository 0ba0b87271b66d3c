package scrub

import (
	"encoding/base64"
	"strings"
)

var (
	// Prefixes that vendors give to secrets, and to ids and digests.
	secretPrefixes = &set{list: "sk rk pat key apikey token tok secret sec whsec tskey auth authkey priv private pwd sat oat"}
	publicPrefixes = &set{list: `pk pub public publishable sha sha1 sha256 sha384 sha512 md5 h1 id msg req resp run call toolu chatcmpl cs pi
		price evt sub txn trace span nonce cache build tmp temp hash integrity`}
)

// unlabelledTokens finds the tokens of vendors that no rule knows, by their shape.
func (f *finder) unlabelledTokens(line string, tokens []int) {
	f.awsSecret(line, tokens)
	for _, start := range tokens {
		end := skip(line, start, tokenByte)
		run := line[start:end]
		switch {
		case strings.HasPrefix(run, "LS0tLS1CRUdJTi"): // "-----BEGIN" in base64
			end = skip(upToReach(line, start), start, base64Byte)
			if title, _ := base64.StdEncoding.DecodeString(line[start : start+min(end-start, 48)&^3]); strings.Contains(string(title), "PRIV") {
				f.add(line, start, skip(line, end, base64Byte), privateKeyKind)
				return
			}
		case isPrefixedToken(run) && !oneOf(at(line, start-1), "/.") && (at(line, end) != '.' || !isFile(line[end:skip(line, end+1, alnum)])):
			name := strings.TrimRight(before(line, start), `"' :=`)
			if !describes(name[skipBack(name, len(name), nameByte):]) || strings.HasPrefix(run, "sk") {
				f.add(line, start, end, token.kind)
			}
		case (at(line, start-1) == ':' || at(line, start-2) == ':') && isVendorHeader(before(line, start)):
			if end = skip(line, start, tokenByte|base64Byte); end-start >= 24 && isLoneToken(line[start:end]) {
				f.add(line, start, end, token.kind)
			}
		case at(line, end) == '.' && oneOf(run[0], "MNO") && len(run) >= 23 && len(run) <= 28: // Discord's three parts
			if middle := skip(line, end+1, tokenByte); middle == end+7 && at(line, middle) == '.' {
				if last := skip(line, middle+1, tokenByte); last-middle > 27 && isRandom(line[start:last]) {
					f.add(line, start, last, "discord")
				}
			}
		}
	}
}

// awsSecret masks the forty characters that follow the id of an access key.
func (f *finder) awsSecret(line string, tokens []int) {
	for _, start := range tokens {
		id := line[start:skip(line, start, alnum)]
		if len(id) != 20 || !strings.HasPrefix(id, "AKIA") && !strings.HasPrefix(id, "ASIA") {
			continue
		}
		from := min(skip(line, start+len(id)+1, blank|quote), len(line))
		if key := line[from:skip(upToReach(line, from), from, base64Byte)]; len(key) == 40 && isRandom(key) {
			f.add(line, from, from+len(key), "aws")
		}
		f.memory.alone = expectation{label{ifRandom, "aws"}, 1}
	}
}

// isPrefixedToken reports whether run is a short prefix and a random body: acme_live_...
func isPrefixedToken(run string) bool {
	if isUUID(run) {
		return false
	}
	secret, body := false, 0
	for range 4 {
		end := skip(run, body, alnum)
		part := run[body:end]
		if !oneOf(at(run, end), "_-") || part == "" || len(part) > 12 || lower.count(part) > 0 && upper.count(part) > 0 {
			break
		}
		if publicPrefixes.hasFold(part) {
			return false
		}
		secret = secret || secretPrefixes.hasFold(part) || part == "live" && run[end] == '_'
		body = end + 1
	}
	rest := run[body:]
	switch {
	case body < 3 || !letter.has(run[0]):
		return false
	case strings.HasPrefix(run, "sk-") || strings.HasPrefix(run, "sk_"):
		return len(run) >= 23 && !isName(run) && isRandom(run[3:]) && !isPlaceholder(run)
	case secret:
		return len(rest) >= 20 && isRandomMixed(rest) || len(rest) >= 32 && alnum.all(rest) && isRandom(rest) && (run[body-1] == '_' || body <= 4)
	}
	return len(rest) >= 30 && isRandomMixed(rest) && (alnum.all(rest) || run[body-1] == '_' && lower.all(run[:2]) && len(rest) < 100)
}
