package scrub

import "strings"

// keyword handles the words that introduce a secret without naming it.
func (p *pair) keyword() bool {
	line := upToReach(p.line, p.end)
	method := strings.ToLower(p.name[strings.LastIndexByte(p.name, '.')+1:])
	switch {
	case method == "identified": // IDENTIFIED [WITH plugin] BY 'password'
		rest := strings.ToLower(line[p.end:min(p.end+48, len(line))])
		if n := strings.Index(rest, " by "); n >= 0 && (n == 0 || strings.HasPrefix(rest, " with ")) && p.end+n+4 <= len(line) {
			i := p.end + n + 4
			isSQL := p.name == "IDENTIFIED" || words("user grant role").within(strings.ToLower(before(line, p.start)))
			if isSQL && !p.mask(password, i, true) && !p.inShell {
				p.mask(password.atMost(unlessName), i, false)
			}
		}
	case at(line, p.end) == '(' && words("login connect getconnection authenticate signin securestring").within(method):
		p.call(p.end, password.atMost(unlessName))
	case method == "pdo":
		p.call(p.end, password)
	case strings.HasSuffix(method, "assword") && strings.Contains(before(line, p.start), "expect"):
		p.await(password)
		p.sent(p.end)
	case p.name == "Key" && strings.HasPrefix(line[p.end:], " Content "): // netsh
		p.mask(password, skip(line, skip(line, p.end+len(" Content"), blank)+1, blank), false)
	case p.name == "AUTH" && strings.HasPrefix(line[p.end:], " PLAIN "): // SMTP
		p.mask(password.atMost(ifUnusual), p.end+len(" PLAIN "), false)
	case method == "keyname":
		p.memory.named = expectation{label{ifRandom, "key"}, 3}
	case strings.HasPrefix(method, "rtmp") && strings.HasPrefix(line[p.end:], "://"):
		p.secretPath(skip(line, p.end+3, ^(slash|blank)), "key")
	case method == "securestring", method == "sensitive" && strings.Contains(line[p.end:], "true"):
		p.memory.named = expectation{secret, 4}
	case strings.Contains(strings.ToLower(p.name), "hook") && oneOf(at(line, p.start-1), "/.@"):
		if left := before(line, p.start); strings.Contains(left[skipBack(left, len(left), visible):], "://") {
			p.secretPath(p.end, "webhook")
		}
	default:
		return false
	}
	return true
}

// sent reads the answer that an Expect script gives to a prompt.
func (p *pair) sent(i int) {
	line := upToReach(p.line, i)
	if n := strings.Index(line[i:], "send "); n >= 0 {
		v := readValue(line, skip(line, i+n+len("send "), dash|blank))
		v.end = v.start + len(strings.TrimSuffix(strings.TrimSuffix(v.in(line), `\r`), `\n`))
		p.maskValue(password, v)
	}
}

// call reads the last string in the brackets at i: setPassword("x"), auth=("user", "x").
func (p *pair) call(i int, l label) {
	line := upToReach(p.line, i)
	var literals []int
	arguments := 1
	for i++; i < len(line) && !oneOf(line[i], "()]"); i++ {
		if v, ok := quotedValue(line, i); ok {
			if at(line, i-1) != '=' && !strings.HasSuffix(line[:i], ": ") {
				literals = append(literals, i)
			}
			i = skip(line, v.end, other) // a backslash before the closing quote
			if at(line, v.end) != '\\' {
				i = v.end
			}
		} else if line[i] == ',' {
			arguments++
		}
	}
	if len(literals) == 0 || l.level == ifRandom && at(line, p.end) == '(' {
		return
	}
	if l.kind == "credential" && arguments > 1 {
		l = password.atMost(unlessName)
	}
	if l.kind != "password" || arguments == 1 && classify(p.name).kind != "password" {
		l = l.atMost(ifUnusual)
	}
	if at(line, skip(line, p.end, ^(alnum|other))) == '[' || strings.Contains(line[p.end:literals[0]], "[") {
		for _, literal := range literals {
			p.mask(l.atMost(ifUnusual), literal, true)
		}
		return
	}
	p.mask(l.atMost(unlessName), literals[len(literals)-1], true)
}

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
	if at(line, end) != ' ' || !known && (!authorization || isUnusual(line[start:end])) {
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
		if i = skip(p.line, v.end, visible); at(p.line, v.end) == ';' {
			i = v.end + 1
		}
		if at(p.line, i-1) != ';' {
			return true
		}
		i = skip(p.line, i, blank)
	}
}

// phrase reads what follows a label and a blank: netrc and other settings
// files, SQL, two-column tables and sentences.
func (p *pair) phrase(i int) {
	line := upToReach(p.line, i)
	if !blank.has(at(line, i)) || p.name[0] == '-' || oneOf(at(line, p.start-1), "/$") {
		return
	}
	next := skip(line, i, blank)
	for _, bar := range []string{"|", "│", "┃"} {
		if strings.HasPrefix(line[next:], bar+" ") {
			next = skip(line, next+len(bar), blank)
		}
	}
	if p.inShell && !strings.Contains(before(line, p.start), "'") && !strings.Contains(before(line, p.start), `"`) {
		return // the rules for arguments read this
	}
	v := readValue(line, next)
	last := strings.Trim(line[v.end:], " \t|│┃;\"'") == ""
	l := p.atMost(ifUnusual)
	left := strings.ToLower(before(line, p.start))
	switch {
	case v.quoted && p.kind == "password" && (p.startsLine() || words("user role login alter create").within(left)):
		l = p.label
	case strings.EqualFold(p.name, "bearer"), v.quoted && p.kind == "password":
		l.level = unlessName
	case p.name == "password" && strings.Contains(left, "login ") && words("machine default").within(left), // netrc
		p.name == "community" && strings.Contains(left, "snmp"):
		l = password
	case last && (p.startsLine() || p.kind == "password" || lower.count(p.name) == 0):
		l = p.atMost(unlessName)
	case p.kind != "password":
		l = p.atMost(ifRandom)
	}
	if !v.quoted && (p.inShell || isCode(v.in(line)) || strings.HasPrefix(left, "#define")) {
		l.level = never
	}
	if p.level == ifRandom && p.kind != "session" && !p.startsLine() && !isRandomMixed(v.in(line)) || strings.Contains(strings.TrimRight(v.in(line), "="), "=") && !v.quoted {
		l.level = never // "key 4F2A..." is usually a fingerprint
	}
	if !p.mask(l, next, false) && !p.inShell && p.level >= ifUnusual && !strings.EqualFold(p.name, "pass") {
		p.sentence(i)
	}
}

// sentence looks a few words past a label: "the password for root is hunter2".
func (p *pair) sentence(i int) {
	line := upToReach(p.line, i)
	previous := p.name
	for range 12 {
		start := skip(line, i, blank)
		if start == len(line) {
			if strings.HasSuffix(previous, ":") || strings.HasSuffix(previous, ".") {
				p.await(p.label)
			}
			return
		}
		i = skip(line, start, visible)
		v := readValue(line, start)
		if !v.quoted && at(line, v.end-1) == '.' {
			v.end = max(v.end-1, v.start)
		}
		introduced := words("is was to = -> =>").has(previous) || strings.HasSuffix(previous, ":")
		l := p.atMost(ifUnusual)
		switch text := v.in(line); {
		case describes(previous) && !(introduced && p.kind == "password"), !v.quoted && isCode(text) && !letter.all(text):
			l.level = never
		case introduced && p.kind == "password":
			if i == len(line) || v.quoted || previous == "is" {
				l = p.atMost(unlessName)
			}
		case !isRandomMixed(text) && !(introduced && isRandom(text) && p.level >= unlessName) || strings.ContainsAny(strings.TrimRight(text, "="), "=:"):
			l.level = never
		}
		if p.maskValue(l, v) {
			return
		}
		if previous = line[start:i]; previous == "is" && describes(line[skipBack(line, start-1, letter):start]) && p.kind != "password" {
			return
		}
		if digit.all(previous) && len(previous) == 1 && p.kind != "token" && i < len(line) { // "password 7 0822455D0A16"
			previous = "="
		}
	}
}
