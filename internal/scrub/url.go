package scrub

import "strings"

// urlCredentials masks the password in user:password@host, with or without a scheme.
func (f *finder) urlCredentials(line string) {
	for i := 0; ; {
		n := strings.IndexByte(line[i:], '@')
		if n < 0 {
			return
		}
		start := max(i, skipBack(line[:i+n], i+n, visible))
		end := skip(line, i+n, visible)
		for start < end { // a field may hold several URLs
			next := end
			if first := strings.Index(line[start:end], "://"); first >= 0 {
				if second := strings.Index(line[start+first+3:end], "://"); second >= 0 {
					next = start + first + 3 + second
				}
			}
			f.userInfo(line[:next], start)
			start = next
		}
		i = end
	}
}

// userInfo reads the address in line[start:].
func (f *finder) userInfo(line string, start int) {
	scheme := strings.Index(line[start:], "://")
	if scheme < 0 {
		f.bareUserInfo(line, start)
		return
	}
	start += scheme + 3
	rest := line[start:]
	if n := strings.IndexAny(rest, "\"`"); n >= 0 {
		rest = rest[:n]
	}
	first := strings.IndexByte(rest, '@')
	if first < 0 {
		return
	}
	// A password may hold an unescaped "@"; the host follows the last one.
	host := first
	for i := first; i < len(rest) && !oneOf(rest[i], "/?,'"); i++ {
		if rest[i] == '@' {
			host = i
		}
	}
	user, pass, found := strings.Cut(withoutColonsInMasks(rest[:host]), ":")
	if strings.ContainsAny(user, "/?#") || at(user, 0) == '[' && !strings.HasPrefix(user, "[secret") {
		return
	}
	if port := skip(pass, 0, digit); port > 0 && oneOf(at(pass, port), "/?,") {
		return
	}
	if isRandom(user) && !isName(user) && !isReference(user) && (!found || !isRandom(pass)) {
		f.add(line, start, start+len(user), token.kind)
	}
	if found && pass != "x-oauth-basic" && password.accepts(rest[len(user)+1:host]) {
		f.add(line, start+len(user)+1, start+host, password.kind)
	}
}

// bareUserInfo reads root:password@tcp(host) and scott/password@host.
func (f *finder) bareUserInfo(line string, start int) {
	host := strings.LastIndexByte(line[start:], '@') + start
	if host <= start || !(alnum | slash).has(at(line, host+1)) || isPublic(line[host+1:]) {
		return
	}
	left := withoutColonsInMasks(line[max(start, host-reach):host])
	sep := strings.LastIndexByte(left, ':')
	if strings.Contains(left, "jdbc:oracle:") {
		sep = strings.LastIndexByte(left, '/')
	}
	if sep < 1 || !alnum.has(left[sep-1]) {
		return
	}
	user, pass := left[skipBack(left, sep, nameByte):sep], left[sep+1:]
	l := password.atMost(unlessName)
	if hasPrefixFold(line[host+1:], "tcp(") {
		l = password
	} else if words("mailto npm user serviceaccount group member sip xmpp acct email smtp from to").hasFold(user) || digit.all(user) {
		return
	}
	start, end := host-len(pass), host
	if tail := skip(line, host+1, tokenByte); upper.count(line[host:tail]) > 0 && !oneOf(at(line, tail), ".:/") && lower.count(line[host:tail]) > 0 {
		end = tail // no host: the "@" is part of the password
	}
	if !strings.ContainsAny(pass, `'"=`) && l.accepts(line[start:end]) {
		f.add(line, start, end, l.kind)
	}
}

func (p *pair) inURL() bool {
	left := before(p.line, p.start)
	return strings.Contains(left[skipBack(left, len(left), visible):], "://")
}

// secretPath masks the random parts of the path at i, for URLs that are
// credentials in themselves. Of several UUIDs only the last is a secret.
func (p *pair) secretPath(i int, kind string, isSecret func(string) bool) {
	line := upToReach(p.line, i)
	var last value
	for at(line, i) == '/' {
		end := skip(line, i+1, tokenByte|equals|dot)
		for oneOf(at(line, end), "@%") {
			end = skip(line, end+1, tokenByte)
		}
		part := line[i+1 : end]
		if isSecret(part) && !isName(part) && !isFile(part) && !isPlaceholder(part) {
			if last.end > 0 && !isUUID(last.in(line)) {
				p.add(p.line, last.start, last.end, kind)
			}
			last = value{start: i + 1, end: end}
		}
		i = end
	}
	p.add(p.line, last.start, last.end, kind)
}
