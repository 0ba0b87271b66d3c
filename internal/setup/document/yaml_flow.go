package document

import "strings"

// braces locates the members of a flow mapping. The parser says only where they start.
func (m yamlMapping) braces() braces {
	at := m.offset(m.node) // at its anchor or tag, if it has one
	b := braces{source: m.source, open: at + strings.Index(m.text[at:], "{") + 1}
	for i := range m.entries() {
		start := m.offset(m.key(i))
		b.members = append(b.members, span{start, m.valueEnd(start, true)})
	}
	return b
}

// valueEnd finds the end of what starts at at: before the next comma or closing
// bracket in a flow collection, and otherwise on the line where its brackets close.
func (s source) valueEnd(at int, inFlow bool) int {
	end, depth := at, 0
	for mayQuote := true; at < len(s.text); at++ {
		char := s.text[at]
		switch {
		case char == '#' && at > 0 && strings.IndexByte(whitespace, s.text[at-1]) >= 0:
			at = s.lineEnd(at) - 1
			continue
		case depth == 0 && !inFlow && strings.IndexByte(lineEnds, char) >= 0,
			depth == 0 && inFlow && strings.IndexByte(",]}", char) >= 0:
			return end
		case strings.IndexByte(whitespace, char) >= 0:
			continue
		case mayQuote && (char == '"' || char == '\''):
			at = s.closingQuote(at)
		case mayQuote && (char == '[' || char == '{'):
			depth++
		case depth > 0 && (char == ']' || char == '}'):
			depth--
		}
		end, mayQuote = at+1, strings.IndexByte("[{,:'", char) >= 0 && (char != '\'' || mayQuote)
	}
	return end
}

// closingQuote takes a doubled single quote for the end of one string and the start of the next.
func (s source) closingQuote(open int) int {
	for at := open + 1; at < len(s.text); at++ {
		switch {
		case s.text[at] == s.text[open]:
			return at
		case s.text[at] == '\\' && s.text[open] == '"':
			at++
		}
	}
	return len(s.text) - 1
}
