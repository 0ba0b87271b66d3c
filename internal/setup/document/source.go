package document

import "strings"

const (
	blanks     = " \t"
	lineEnds   = "\r\n"
	whitespace = blanks + lineEnds
)

// source is a text to splice. Unless it is empty, it ends in a line end.
type source struct {
	text string
	eol  string // as on the first line
}

func newSource(text string) source {
	s := source{text, "\n"}
	if i := strings.IndexAny(text, lineEnds); i >= 0 {
		s.eol = text[i:s.nextLine(i)]
	}
	if lacksLineEnd(text) {
		s.text += s.eol
	}
	return s
}

func lacksLineEnd(text string) bool { return text != "" && trimLineEnd(text) == text }

func trimLineEnd(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}

// splice replaces a range with text, whose line ends become the file's own.
func (s source) splice(start, end int, text string) source {
	s.text = s.text[:start] + strings.ReplaceAll(text, "\n", s.eol) + s.text[end:]
	return s
}

func (s source) lineStart(at int) int { return strings.LastIndexAny(s.text[:at], lineEnds) + 1 }

// lineEnd gives the offset of the first line end from at on.
func (s source) lineEnd(at int) int {
	if i := strings.IndexAny(s.text[at:], lineEnds); i >= 0 {
		return at + i
	}
	return len(s.text)
}

func (s source) nextLine(at int) int {
	if at = s.lineEnd(at); strings.HasPrefix(s.text[at:], "\r\n") {
		at++
	}
	return min(at+1, len(s.text))
}

// previousLine gives the start of the line before the one that starts at at.
func (s source) previousLine(at int) int { return s.lineStart(len(trimLineEnd(s.text[:at]))) }

// indent gives the blanks that start at's line.
func (s source) indent(at int) string {
	start := s.lineStart(at)
	return s.text[start:s.skip(start, blanks)]
}

func (s source) startsLine(at int) bool { return s.lineStart(at)+len(s.indent(at)) == at }

// skip passes over any of chars.
func (s source) skip(at int, chars string) int {
	return len(s.text) - len(strings.TrimLeft(s.text[at:], chars))
}

func (s source) skipBack(at int, chars string) int { return len(strings.TrimRight(s.text[:at], chars)) }

// skipFiller passes over whitespace and comments, of any of the formats.
func (s source) skipFiller(at int) int {
	for {
		at = s.skip(at, whitespace)
		switch rest := s.text[at:]; {
		case strings.HasPrefix(rest, "#"), strings.HasPrefix(rest, "//"):
			at = s.lineEnd(at)
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			at += strings.Index(rest[2:], "*/") + len("/**/")
		default:
			return at
		}
	}
}

func (s source) has(at int, prefix string) bool { return strings.HasPrefix(s.text[at:], prefix) }

// lineNumber counts from 1.
func lineNumber(text string, at int) int { return 1 + strings.Count(text[:min(at, len(text))], "\n") }
