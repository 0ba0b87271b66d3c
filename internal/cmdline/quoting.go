package cmdline

import "strings"

// word reads one word, and the commands in its substitutions.
func (l *lexer) word(closer byte) Word {
	b := wordBuilder{source: l.text}
	start := l.pos
	for l.pos < len(l.text) {
		switch c := l.text[l.pos]; {
		case isNameByte(c):
			from := l.pos
			for isNameByte(l.peek(0)) {
				l.pos++
			}
			b.literal(from, l.pos)
		case (c == '<' || c == '>') && l.peek(1) == '(':
			l.take(&b)
		case isBlank(c), c == closer, strings.IndexByte(";&|<>", c) >= 0:
			return b.word(l.parent)
		case c == ')' && (l.pos == start || !isNameByte(l.peek(1))):
			return b.word(l.parent)
		case c == '\\' && l.continuation():
		case c == '\\' && l.pos+1 < len(l.text) && !isWindowsPath(l.text[start:]):
			b.escape(l.pos)
			l.pos += 2
		case c == '\'':
			l.quoted(&b, c, "")
		case c == '$' && l.peek(1) == '\'':
			l.pos++
			l.quoted(&b, '\'', `'\`)
		case c == '"':
			l.quoted(&b, c, "\"\\$`")
		case c == '(', c == '`':
			l.substitution(&b)
		case c == '$' && l.peek(1) == '{':
			l.parameter(&b)
		default:
			l.take(&b)
		}
	}
	return b.word(l.parent)
}

func (l *lexer) take(b *wordBuilder) {
	b.literal(l.pos, l.pos+1)
	l.pos++
}

// quoted reads a string, in which a backslash escapes only the given bytes.
func (l *lexer) quoted(b *wordBuilder, quote byte, escapable string) {
	l.pos++
	expands := quote == '"'
	for l.pos < len(l.text) {
		switch c := l.text[l.pos]; {
		case c == quote:
			l.pos++
			return
		case c == '\\' && strings.IndexByte(escapable, l.peek(1)) >= 0:
			b.escape(l.pos)
			l.pos += 2
		case expands && c == '\\' && l.continuation():
		case expands && c == '$' && l.peek(1) == '(':
			l.take(b)
			l.substitution(b)
		case expands && c == '`' && l.backtickCloses():
			l.substitution(b)
		default:
			l.take(b)
		}
	}
}

// backtickCloses tells a substitution from PowerShell's escapes, such as `$.
func (l *lexer) backtickCloses() bool {
	return l.peek(1) != '$' && l.peek(1) != '"' && strings.IndexByte(l.text[l.pos+1:], '`') >= 0
}

// substitution reads (...) or `...` as commands, and keeps it in the word.
func (l *lexer) substitution(b *wordBuilder) {
	start, closer := l.pos, l.text[l.pos]
	if closer == '(' {
		closer = ')'
	}
	l.pos++
	if l.depth < maxDepth {
		l.depth++
		l.list(closer)
		l.depth--
	}
	b.literal(start, l.pos)
}

// parameter reads ${...}, which may hold blanks and substitutions.
func (l *lexer) parameter(b *wordBuilder) {
	for l.pos < len(l.text) && l.text[l.pos] != '}' && l.text[l.pos] != '\n' {
		if c := l.text[l.pos]; c == '(' || c == '`' && l.backtickCloses() {
			l.substitution(b)
		} else {
			l.take(b)
		}
	}
}

// expansions reads only the substitutions of a text, as in a here-document.
func (l *lexer) expansions() {
	b := wordBuilder{source: l.text}
	for l.pos < len(l.text) {
		switch c := l.text[l.pos]; {
		case c == '\\':
			l.pos += 2
		case c == '$' && l.peek(1) == '(':
			l.pos++
			l.substitution(&b)
		case c == '`' && l.backtickCloses():
			l.substitution(&b)
		default:
			l.pos++
		}
	}
}

// isWindowsPath reports whether a word's backslashes separate directories.
func isWindowsPath(word string) bool {
	return strings.HasPrefix(word, `.\`) || strings.HasPrefix(word, `..\`) ||
		len(word) > 3 && word[1:3] == `:\` && isNameByte(word[3])
}
