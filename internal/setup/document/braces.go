package document

import "strings"

// braces is a table whose members are parted by commas: a JSON object, a TOML
// inline table or a YAML flow mapping.
type braces struct {
	source
	open    int // just after the opening brace
	members []span
}

// span is where a key and its value lie.
type span struct{ start, end int }

// comma gives the offset of the comma after member i, if it has one.
func (b braces) comma(i int) (int, bool) {
	at := b.skipFiller(b.members[i].end)
	return at, b.has(at, ",")
}

func (b braces) close() int {
	if len(b.members) == 0 {
		return b.skipFiller(b.open)
	}
	at, found := b.comma(len(b.members) - 1)
	if found {
		return b.skipFiller(at + 1)
	}
	return at
}

// add appends a member of one line.
func (b braces) add(member string) string {
	if len(b.members) == 0 {
		return b.splice(b.open, b.open, member).text
	}
	last := b.members[len(b.members)-1]
	if b.startsLine(last.start) {
		return b.addLines(member, b.indent(last.start))
	}
	return b.splice(last.end, last.end, ", "+member).text
}

// addLines appends a member on lines of its own, below any comments.
func (b braces) addLines(member, indent string) string {
	text := strings.ReplaceAll("\n"+member, "\n", "\n"+indent)
	closing := b.close()
	at := b.skipBack(closing, whitespace)
	if b.startsLine(closing) {
		at = b.lineEnd(at)
	} else if len(b.members) == 0 {
		text += "\n" + b.indent(b.open-1)
	}
	if len(b.members) == 0 {
		return b.splice(at, at, text).text
	}
	last := len(b.members) - 1
	if _, trailing := b.comma(last); trailing {
		return b.splice(at, at, text+",").text
	}
	return b.splice(at, at, text).splice(b.members[last].end, b.members[last].end, ",").text
}

// remove takes out member i and one comma. The line end before it goes too,
// except in the second candidate, as it may be what ends a comment.
func (b braces) remove(i int) []string {
	member := b.members[i]
	if closing := b.close(); len(b.members) == 1 &&
		strings.Trim(b.text[b.open:member.start]+b.text[member.end:closing], ","+whitespace) == "" {
		return []string{b.splice(b.open, closing, "").text}
	}
	var candidates []string
	for _, before := range []string{whitespace, blanks} {
		start, end := b.skipBack(member.start, blanks), member.end
		if before == whitespace {
			start = len(trimLineEnd(b.text[:start]))
		}
		text := b.source
		comma, followed := b.comma(i)
		if followed {
			text = text.splice(comma, comma+1, "")
		}
		if i == 0 && !b.startsLine(member.start) {
			start, end = member.start, text.skip(end, blanks)
		}
		text = text.splice(start, end, "")
		if !followed && i > 0 {
			comma, _ = b.comma(i - 1)
			text = text.splice(min(comma, start), min(comma+1, start), "")
		}
		candidates = append(candidates, text.text)
	}
	return candidates
}
