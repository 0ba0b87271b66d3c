package scrub

import "strings"

// labelled looks for a secret after the name line[start:end], and returns
// where to look for the next name.
func (f *finder) labelled(line string, start, end int) int {
	if at(line, start-1) == '[' && strings.HasPrefix(line[start-1:], maskPrefix) {
		if s, e := FindMask(upToReach(line, start)[start-1:]); s == 0 {
			return start - 1 + e
		}
	}
	if at(line, start-1) == '\\' && end-start > 3 && oneOf(line[start], "nrt") && upper.has(line[start+1]) {
		start++
	}
	n := len(f.spans)
	p := pair{f, line, line[start:end], start, end, label{}}
	p.find()
	if len(f.spans) > n {
		return max(end, f.spans[len(f.spans)-1].end)
	}
	return end
}

// A pair is a name in a line, which may be followed by its value.
type pair struct {
	*finder
	line, name string
	start, end int
	label
}

func (p *pair) find() {
	if p.keyword() {
		return
	}
	p.label = classify(p.name)
	if word := p.wordBefore(); (p.level > never || strings.EqualFold(p.name, "codes")) && letter.all(p.name) && word != "" { // "API key", "public key"
		if both := classify(strings.ToLower(word + " " + p.name)); p.kind == "key" || p.kind == "code" || p.level == never || both.level == never {
			p.label = both
		}
	}
	if p.level == never || p.kind == "code" && !oneOf(at(p.line, p.start-1), "?&") || strings.HasSuffix(p.line[:p.start], "checksum/") {
		return
	}
	line := upToReach(p.line, p.end)
	i := p.end
	for i < p.end+4 && (quote.has(at(line, i)) || oneOf(at(line, i), `]*`) || at(line, i) == '\\' && oneOf(at(line, i+1), `"\`)) {
		i++
	}
	if at(line, i) == ':' { // PHP's ["password":"User":private]=>
		if field, _, found := strings.Cut(line[i:], "]"); found && (strings.HasSuffix(field, ":private") || strings.HasSuffix(field, ":protected")) {
			i += len(field) + 1
		}
	}
	closed := i > p.end
	sep := skip(line, i, blank)
	switch rest := line[sep:]; {
	case strings.HasPrefix(rest, ":: "): // LDIF
		p.mask(p.atMost(ifUnusual), sep+3, false)
	case strings.HasPrefix(rest, "::"), strings.HasPrefix(rest, "://"), strings.HasPrefix(rest, "== "), strings.HasPrefix(rest, "==="):
		p.mask(p.atMost(ifUnusual), skip(line, skip(line, sep, equals), blank), true)
	case strings.HasPrefix(rest, ":="), strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, "?="), strings.HasPrefix(rest, "<-"):
		p.assigned(sep+2, true)
	case strings.HasPrefix(rest, "=="): // HTTPie's query parameters
		p.assigned(sep+2, false)
	case at(rest, 0) != '=' && words("sig signature").hasFold(p.name[skipBack(p.name, len(p.name), letter):]):
		// A signature is only a credential in a signed URL.
	case at(rest, 0) == '=':
		p.assigned(sep+1, sep > i)
	case at(rest, 0) == ':':
		p.colon(sep+1, closed)
	case at(rest, 0) == '|' && sep == p.end && p.start == 0 && !p.inShell: // a row from sqlite3
		p.mask(p.atMost(unlessName), sep+1, false)
	case at(rest, 0) == '>' && sep == i && !closed:
		p.element(sep + 1)
	case at(rest, 0) == '(' && sep == p.end:
		p.call(sep, p.label)
	case at(rest, 0) == ',' && closed && (p.isFirstArgument() || strings.HasPrefix(p.name, "--")) && len(rest) > 2:
		if lower.count(p.name) > 0 { // the next argument may be a rule or a caption
			p.label = p.atMost(unlessName)
			if p.level == ifUnusual && upper.has(p.name[0]) { // or the name a class: HTTPPasswordMgr
				p.level = ifRandom
			}
		}
		p.mask(p.label, skip(line, sep+1, blank), true)
	case len(rest) < 2 && strings.HasPrefix(p.name, "--") && p.startsLine(): // a list of arguments
		p.await(p.label)
	case hasPrefixFold(rest, "%3D") && sep == p.end: // a URL inside a URL
		p.maskValue(p.atMost(ifUnusual), value{start: sep + 3, end: skip(line, sep+3, nameByte)})
	case at(rest, 0) == '/' && sep == p.end && at(line, p.start-1) == '/' && p.level == always && p.inURL():
		p.secretPath(sep, p.kind, isRandomMixed)
	case p.tagged(i):
	default:
		p.announce()
		p.phrase(i)
	}
}

// wordBefore returns the word one space before the name, if there is one.
func (p *pair) wordBefore() string {
	if at(p.line, p.start-1) != ' ' {
		return ""
	}
	left := before(p.line, p.start-1)
	return left[skipBack(left, len(left), letter):]
}

// startsLine reports whether only indentation, bullets or a file name precede the name.
func (p *pair) startsLine() bool {
	left := strings.TrimRight(before(p.line, p.start), " \t-+#*>\"'")
	return left == "" || left == "export" || visible.all(left) && left[len(left)-1] == ':' && strings.ContainsAny(left, "./0123456789")
}

func (p *pair) isFirstArgument() bool {
	return strings.HasSuffix(strings.TrimRight(before(p.line, p.start), `\"' `), "(")
}

// colon reads what follows "name:", where a type or a default may come first.
func (p *pair) colon(i int, closed bool) {
	line := upToReach(p.line, i)
	if strings.HasSuffix(before(line, p.start), "${") {
		end := strings.IndexByte(line[i:], '}')
		isSlice := end > 0 && end < 7 && letter.count(line[i:i+end]) == 0 && !digit.all(line[i+1:i+end])
		if end > 0 && !oneOf(line[i], "?+") && !isSlice {
			p.maskValue(p.label, value{start: skip(line, i, dash|equals), end: i + end})
		}
		return
	}
	if strings.HasPrefix(line[i:], "** ") { // Markdown
		i += 2
	}
	if p.name == "PASS" || at(line, p.start-1) == '/' && !closed && !blank.has(at(line, i)) { // a test's result; image:tag
		return
	}
	if typeEnd := skip(line, skip(line, i, blank), letter|other); typeEnd > i+1 && strings.HasPrefix(line[typeEnd:], " = ") {
		i = typeEnd + 2
	}
	if !blank.has(at(line, i)) && !closed && !quote.has(at(line, i)) && !hasPrefixFold(p.name, "x-") {
		text := readValue(line, i).in(line)
		isTag := isHex(text) && (len(text) <= 12 || len(text) == 40) && strings.Contains(p.name, "-")
		isARN := at(line, p.start-1) == ':' && strings.Contains(before(line, p.start), "arn:aws")
		if !p.inShell && !isTag && !isARN && (p.level > ifRandom || isRandomMixed(text)) {
			p.mask(p.atMost(unlessName), i, false)
		}
		return
	}
	p.assigned(i, true)
}

// assigned reads the value after a separator that ends at i. With spaces around
// the separator, the line may as well be source code or a sentence.
func (p *pair) assigned(i int, spaced bool) {
	line := upToReach(p.line, i)
	if spaced {
		i = skip(line, i, blank)
		if strings.HasSuffix(strings.TrimRight(before(line, i), " "), "=>") {
			i = afterDumpedType(line, i)
		}
	}
	rest := strings.TrimRight(line[i:], " \t")
	switch {
	case len(rest) <= 2 && strings.Trim(rest, `|>-+[{(\`) == "":
		if spaced {
			p.opens(rest)
		}
	case p.header(i):
	case at(rest, 0) == '(' || at(rest, 0) == '[' && quote.has(at(rest, 1)):
		p.call(i, p.label)
	case quote.has(at(rest, 0)) || quote.has(at(rest, 1)) || strings.HasPrefix(rest, `\\`):
		if !spaced && quote.has(rest[0]) && at(line, p.start-1) == rest[0] && !alnum.has(at(rest, 1)) {
			return // the quote closes "NAME="
		}
		p.mask(p.label, i, false)
		if n := strings.Index(line[i:], `" -> "`); n >= 0 { // the new value in a plan
			p.mask(p.label, i+n+len(`" -> `), true)
		}
	case spaced:
		p.setting(i)
	case !p.inShell:
		p.variable(i)
	}
}
