package scrub

import "strings"

// phrase reads what follows a label and a blank: netrc and other settings
// files, SQL, two-column tables and sentences.
func (p *pair) phrase(i int) {
	line := upToReach(p.line, i)
	if strings.EqualFold(p.name, "pass") && !p.startsLine() {
		p.label = p.atMost(ifUnusual) // more often the verb
	}
	if !blank.has(at(line, i)) || p.name[0] == '-' || oneOf(at(line, p.start-1), "/$") {
		return
	}
	switch {
	case p.inExpression():
		p.label = p.atMost(ifUnusual)
		p.templateDefault(i)
		return
	case p.kind == "pin" && lower.count(p.name) > 0 && !digit.has(at(line, skip(line, i, blank))): // the verb
		p.label = p.atMost(ifRandom)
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
	if p.memory.table.isAbout(p.line, next) {
		return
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
	case p.name == "password" && strings.Contains(left, "login ") && words("machine default").within(left): // netrc
		l = password
	case last && !p.inMessage && (p.startsLine() || lower.count(p.name) == 0 || p.kind == "password" || p.label == label{always, "key"}),
		last && p.kind == "credential" && strings.Contains(v.in(line), ":"):
		l = p.atMost(unlessName)
	case p.kind != "password":
		l = p.atMost(ifRandom)
	}
	if !v.quoted && (p.inShell || isCode(v.in(line)) || strings.HasPrefix(left, "#define")) {
		l.level = never
	}
	if p.level == ifRandom && p.kind != "session" && !p.startsLine() && !isRandomMixed(v.in(line)) || isPair(v.in(line)) && !v.quoted {
		l.level = never // "key 4F2A..." is usually a fingerprint
	}
	if !p.mask(l, next, false) && !p.inShell && p.level >= ifUnusual && !strings.EqualFold(p.name, "pass") {
		p.sentence(i)
	}
}

// inExpression reports whether the name is a field in a template or in a filter
// for jq, where the words after it are functions.
func (p *pair) inExpression() bool {
	left := before(p.line, p.start)
	open := max(strings.LastIndex(left, "{{"), strings.LastIndex(left, "{%"))
	return open >= 0 && !strings.Contains(left[open:], "}") || p.name[0] == '.' && strings.HasPrefix(p.line[p.end:], " | ")
}

// templateDefault reads the literal in `.password | default "literal"`.
func (p *pair) templateDefault(i int) {
	const filter = " | default"
	if strings.HasPrefix(p.line[i:], filter) && i+len(filter) < len(p.line) {
		p.mask(p.label, i+len(filter)+1, true)
	}
}

// sentence looks a few words past a label: "the password for root is hunter2".
func (p *pair) sentence(i int) {
	line := upToReach(p.line, i)
	previous := p.name
	for range 12 {
		start := skip(line, i, blank)
		if start == len(line) {
			isGone := words("revoked. deleted. removed. expired.").has(previous)
			if strings.HasSuffix(previous, ":") || strings.HasSuffix(previous, ".") && !isGone {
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
		case describes(previous) && (!introduced || p.kind != "password"), !v.quoted && isCode(text) && !letter.all(text):
			l.level = never
		case introduced && p.kind == "password":
			if i == len(line) || v.quoted || previous == "is" {
				l = p.atMost(unlessName)
			}
		case !isRandomMixed(text) && (!introduced || !isRandom(text) || p.level < unlessName) || strings.ContainsAny(unpadded(text), "=:"):
			l.level = never
		}
		if p.maskValue(l, v) {
			return
		}
		if previous = line[start:i]; previous == "is" && describes(line[skipBack(line, start-1, letter):start]) && p.kind != "password" {
			return
		}
		if words("sent mailed emailed").has(previous) && strings.HasPrefix(line[i:], " to ") { // a user comes next
			p.label = p.atMost(ifRandom)
		}
		if strings.HasSuffix(previous, ".") && i < len(line) { // the next sentence may be about anything
			p.label = p.atMost(ifUnusual)
		}
		if digit.all(previous) && len(previous) == 1 && start == p.end+1 { // "password 7 0822455D0A16"
			previous = "="
		}
	}
}
