package scrub

import "strings"

// memory is what earlier lines say about the next ones.
type memory struct {
	pem pemState
	// alone is a label whose value may come on a line of its own.
	alone expectation
	// named is a label that was itself a value, as in "name: DB_PASSWORD".
	// Its secret is in the next field called "value".
	named expectation
	block block
	table *table
	// command is the start of a printed one whose lines so far end in a backslash.
	command string
}

type expectation struct {
	label
	lines int
}

func indentOf(line string) int { return skip(line, 0, blank) }

func (p *pair) await(l label) {
	if l.level > ifRandom {
		p.memory.alone = expectation{l, 4}
	}
}

// opens notes a label whose line ends before its value.
func (p *pair) opens(rest string) {
	if p.level <= ifRandom {
		return
	}
	p.await(p.label)
	p.memory.block = block{label: p.atMost(ifUnusual), indent: indentOf(p.line)}
	if oneOf(at(rest, 0), "|>") {
		p.memory.block.label, p.memory.block.literal = p.label, true
	}
}

// announce notes a label that is the value of a field such as "name" or "key".
func (p *pair) announce() {
	left := strings.ToLower(strings.TrimRight(before(p.line, p.start), "\\\"' "))
	left = strings.TrimRight(left[:skipBack(left, len(left), alnum|underscore|dash|slash)], "\\\"' ")
	field := strings.TrimRight(left, "\\\"' :=>")
	if field != left && (strings.HasSuffix(field, "name") || strings.HasSuffix(field, "key")) || left == "" && strings.HasPrefix(p.line, `variable "`) {
		p.memory.named = expectation{p.label, 3}
		p.namedValue(p.line, p.end)
	}
}

// namedValue masks the next field called "value" from i on.
func (f *finder) namedValue(line string, i int) {
	near := upToReach(line, i)
	l := f.memory.named.label
	for i = skip(near, i, ^letter); i < len(near); i = skip(near, i, ^letter) {
		start := i
		i = skip(near, i, letter)
		word := near[start:i]
		sep := skip(near, i, quote|blank)
		if at(near, sep) == '\\' {
			sep = skip(near, sep+1, quote)
		}
		switch {
		case !oneOf(at(near, sep), ":=>"), at(near, start-1) == '/':
		case words("value parametervalue default string").hasFold(word) && (word != "string" || at(near, sep) == '>'):
			p := pair{f, line, word, start, i, l}
			if near[sep] == '>' {
				p.element(sep + 1)
			} else {
				p.assigned(sep+1, true)
			}
			f.memory.named.lines = 0
			return
		case words("name key valuefrom").hasFold(word):
			f.memory.named.lines = 0
			return
		}
	}
}

// continued finds the secrets that earlier lines announced.
func (f *finder) continued(line string) {
	m := &f.memory
	if m.named.lines > 0 {
		m.named.lines--
		f.namedValue(line, 0)
	}
	if m.alone.lines > 0 {
		f.loneValue(line)
	}
	if m.table != nil {
		f.tableRow(line)
	}
	indent := indentOf(line)
	if m.block.level > never && indent < len(line) {
		if indent > m.block.indent {
			f.blockLine(line, indent)
			return
		}
		m.block = block{}
	}
	if len(line)-indent > len(`"stringData": {`) {
		return
	}
	switch strings.Trim(line[indent:], `"{: `) {
	case "data":
		m.block = block{label: secret, indent: indent, encoded: true}
	case "stringData":
		m.block = block{label: secret.atMost(unlessName), indent: indent}
	}
}

func (f *finder) loneValue(line string) {
	expected := &f.memory.alone
	expected.lines--
	start := skip(line, 0, blank|quote)
	if strings.HasPrefix(line[start:], "- ") || strings.HasPrefix(line[start:], "* ") {
		start = skip(line, start+2, quote)
	}
	if strings.HasPrefix(line[start:], "send ") {
		(&pair{finder: f, line: line}).sent(start)
		return
	}
	if i := afterDumpedType(line, start); i > start {
		(&pair{finder: f, line: line}).mask(expected.label, i, true)
		expected.lines = 0
		return
	}
	if caption, _, found := strings.Cut(upToReach(line, start)[start:], ": "); found && isValueCaption(caption) {
		start = skip(line, start+len(caption)+1, blank|quote)
	}
	end := max(start, len(strings.TrimRight(line, " \t\"'`,;")))
	text := line[start:end]
	// An indented word is a value, unless it looks like a line of code.
	setApart := start > 0 && strings.Count(text, " ") != 2 && !strings.HasSuffix(line, ",")
	switch {
	case text == "":
	case withoutMasks(text) == "":
		*expected = expectation{expected.atMost(ifUnusual), 1} // a list may go on
	case expected.kind == "recovery_code" && len(text) >= 8 && (alnum | dash).all(text) && (digit.count(text) > 0 || oddness(text) >= 45):
		f.add(line, start, end, expected.kind)
	case expected.kind == "password" && isHex(text) && len(text) != 32, isCode(text), strings.ContainsAny(unpadded(text), "=:"):
		expected.lines = 0
	case expected.atMost(ifUnusual).accepts(text), setApart && expected.atMost(unlessName).accepts(text):
		f.add(line, start, end, expected.kind)
	default:
		expected.lines = min(expected.lines, strings.Count(text, " ")) // only a sentence may come between
	}
}

// isValueCaption reports whether s only points at what an earlier line named: "New value".
func isValueCaption(s string) bool {
	adjective, noun, _ := strings.Cut(strings.ToLower(s), " ")
	return s == "Value" || noun == "value" && words("new generated current initial temporary the its").has(adjective)
}
