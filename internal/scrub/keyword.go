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
	case at(line, p.start-1) != '.' && oneOf(at(line, p.end), ",)") && p.inserted():
	case method == "pdo", method == "fernet":
		p.call(p.end, password)
	case strings.HasSuffix(method, "assword") && strings.Contains(before(line, p.start), "expect"):
		p.await(password)
		p.sent(p.end)
	case p.name == "Key" && strings.HasPrefix(line[p.end:], " Content "): // netsh
		p.mask(password, skip(line, p.end+len(" Content"), blank|other), false)
	case p.name == "AUTH" && strings.HasPrefix(line[p.end:], " PLAIN "): // SMTP
		p.mask(password.atMost(ifUnusual), p.end+len(" PLAIN "), false)
	case words("login credentials").has(method) && at(line, p.end) == ':' && p.userSlashPassword():
	case method == "community" && strings.HasSuffix(before(line, p.start), "snmp-server "):
		p.mask(password, skip(line, p.end, blank), false)
	case method == "stringdata":
		p.stringData()
	case method == "keyname":
		p.memory.named = expectation{label{ifRandom, "key"}, 3}
	case strings.HasPrefix(method, "rtmp") && strings.HasPrefix(line[p.end:], "://"):
		p.secretPath(skip(line, p.end+3, ^(slash|blank)), "key", isRandom)
	case method == "securestring", method == "sensitive" && strings.Contains(line[p.end:], "true"):
		p.memory.named = expectation{secret, 4}
	case strings.Contains(strings.ToLower(p.name), "hook") && oneOf(at(line, p.start-1), "/.@"):
		// Under an API, one UUID is the hook's id.
		resource := words("/api/ /v1/ /v2/").within(before(line, p.start))
		if p.inURL() {
			p.secretPath(p.end, "webhook", func(part string) bool { return isRandom(part) && (!resource || !isUUID(part)) })
		}
	default:
		return false
	}
	return true
}

// inserted reads the value of this column in INSERT INTO t (..., name) VALUES (...).
func (p *pair) inserted() bool {
	line, left := upToReach(p.line, p.end), before(p.line, p.start)
	open, closing := strings.LastIndexByte(left, '('), strings.IndexByte(line[p.end:], ')')
	if open < 0 || closing < 0 {
		return false
	}
	i := skip(line, p.end+closing+1, blank)
	if !hasPrefixFold(line[i:], "values") {
		return false
	}
	i = min(skip(line, i+len("values"), blank)+1, len(line))
	for range strings.Count(left[open:], ",") {
		if v, ok := quotedValue(line, skip(line, i, blank)); ok {
			i = v.end
		}
		i += strings.IndexByte(line[i:], ',') + 1
	}
	p.mask(classify(p.name), skip(line, i, blank), true)
	return true
}

// stringData reads the values of a Kubernetes Secret that is written on one line.
func (p *pair) stringData() {
	const punctuation = `\"' `
	line := p.line[:min(p.end+4*reach, len(p.line))]
	rest, found := strings.CutPrefix(strings.TrimLeft(line[p.end:], punctuation+":"), "{")
	for found {
		field := strings.TrimLeft(rest, punctuation)
		name := field[:skip(field, 0, nameByte)]
		if rest, found = strings.CutPrefix(strings.TrimLeft(field[len(name):], punctuation), ":"); !found {
			return
		}
		i := skip(line, len(line)-len(rest), blank)
		v := readValue(line, i)
		if n := strings.IndexAny(v.in(line), ",}"); !v.quoted && n >= 0 {
			v.end = v.start + n
		}
		if !describes(name) && !plainFields.has(name) || name == "key" {
			p.maskValue(secret.atMost(unlessName), v)
		}
		rest, found = strings.CutPrefix(strings.TrimLeft(line[v.end:], punctuation), ",")
	}
}

// userSlashPassword reads "Login: admin / password".
func (p *pair) userSlashPassword() bool {
	line := upToReach(p.line, p.end)
	i := skip(line, skip(line, p.end+1, blank), visible)
	return strings.HasPrefix(line[i:], " / ") && p.mask(password.atMost(unlessName), i+len(" / "), false)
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
