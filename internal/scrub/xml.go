package scrub

import "strings"

// element reads <name>value</name>.
func (p *pair) element(i int) {
	line := upToReach(p.line, i)
	if left := before(line, p.start); !strings.Contains(left[skipBack(left, len(left), letter|other):], "<") {
		return
	}
	if strings.HasPrefix(line[i:], "<![CDATA[") {
		i += len("<![CDATA[")
		p.maskValue(p.label, value{start: i, end: i + max(strings.Index(line[i:], "]]>"), 0)})
	} else if n := strings.Index(line[i:], "</"); n >= 0 && hasPrefixFold(line[i+n+2:], p.name) {
		p.maskValue(p.label, value{i, i + n, true})
	} else if !blank.has(at(line, i)) || i == len(line) {
		p.await(p.label)
		p.maskValue(p.atMost(ifRandom), value{start: i, end: bareEnd(line, i)})
	}
}

// tagged reads the text of an element whose start tag holds the name and
// attributes: <Password type="text">, <entry key="db.password">.
func (p *pair) tagged(i int) bool {
	line, left := upToReach(p.line, i), before(p.line, p.start)
	open := strings.LastIndexByte(left, '<')
	if open < 0 || strings.ContainsAny(left[open:], ">/") {
		return false
	}
	attributes, rest, _ := strings.Cut(line[i:], ">")
	text, _, closed := strings.Cut(rest, "</")
	start := i + len(attributes) + 1
	isTag := !strings.Contains(left[open:], " ")
	return closed && (isTag || words(`key=" name="`).within(left[max(len(left)-6, 0):])) && !strings.Contains(text, "<") &&
		p.maskValue(p.label, value{start, start + len(text), true})
}
