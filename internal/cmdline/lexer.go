package cmdline

import "strings"

// maxGroup bounds how many commands of a group are linked to the pipe after it.
const maxGroup = 16

type lexer struct {
	text     string
	pos      int
	depth    int
	parent   *Word
	commands []*Command
	heredocs []heredoc // those whose bodies start on the next line
}

// A list is the state of one sequence of commands.
type list struct {
	current *Command
	members []*Command
	groups  []int      // where each open ( or { began in members
	last    []*Command // the command or group that a | would read from
	piped   []*Command // the commands that write to the next one
	closed  int        // the position after the latest ) or }
}

// list reads commands up to and including closer, or to the end of the text.
func (l *lexer) list(closer byte) {
	var s list
	for l.pos < len(l.text) {
		c := l.text[l.pos]
		switch {
		case c == closer && closer != 0 && (c == '`' || len(s.groups) == 0):
			l.pos++
			return
		case l.continuation():
		case c == '\n':
			l.pos++
			s.current = nil
			l.heredocBodies()
		case isBlank(c):
			l.pos++
		case c == '#' && (s.current == nil || isBlank(l.peek(1)) || l.wouldHideLines()):
			end := l.lineEnd()
			l.command(&s).Comment = l.verbatim(l.pos+1, end)
			l.pos = end
		case c == '|' && l.peek(1) != '|':
			l.pos++
			s.current, s.piped = nil, s.last
		case (c == '<' || c == '>') && l.peek(1) != '(', c == '&' && l.peek(1) == '>':
			l.redirect(l.command(&s), closer)
		case c == ';' || c == '&' || c == '|':
			l.pos++
			if c == '|' {
				l.pos++
			}
			s.current = nil
		case c == '(' && s.expectsCommand(), c == '{' && isBlank(l.peek(1)):
			l.pos++
			s.current, s.groups = nil, append(s.groups, len(s.members))
		case c == ')', c == '}' && s.current == nil:
			l.pos++
			s.closeGroup()
			s.closed = l.pos
		case isDigit(c) && (l.peek(1) == '>' || l.peek(1) == '<'):
			l.pos++
		default:
			command := l.command(&s)
			command.Words = append(command.Words, l.word(closer))
		}
	}
}

func (s *list) expectsCommand() bool {
	return s.current == nil || len(s.current.Words) == 1 && isKeyword(s.current.Words[0].Text)
}

func (s *list) closeGroup() {
	s.current = nil
	if n := len(s.groups) - 1; n >= 0 {
		s.last = s.members[max(s.groups[n], len(s.members)-maxGroup):]
		s.groups = s.groups[:n]
	}
}

// command returns the command being read, and starts one if there is none.
func (l *lexer) command(s *list) *Command {
	if s.current == nil {
		s.current = &Command{EndsGroup: s.closed > 0 && strings.Trim(l.text[s.closed:l.pos], " \t012") == ""}
		s.closed = 0
		l.commands = append(l.commands, s.current)
		s.members = append(s.members, s.current)
		for _, writer := range s.piped {
			if writer.Pipe == nil {
				writer.Pipe = s.current
			}
		}
		s.last, s.piped = s.members[len(s.members)-1:], nil
	}
	return s.current
}

// nearby is how far the lexer looks around a place, which keeps the work linear.
const nearby = 256

// wouldHideLines reports whether a word that starts with "#" is a comment after all. At zsh's prompt
// it is none, so it is read as a word unless its quote, as in #it's, would swallow the lines that follow.
func (l *lexer) wouldHideLines() bool {
	rest, _, more := strings.Cut(l.text[l.pos:min(l.pos+nearby, len(l.text))], "\n")
	return more && (strings.Count(rest, "'")%2 == 1 || strings.Count(rest, `"`)%2 == 1 || strings.Contains(rest, "<<"))
}

// continuation skips an escaped line break; PowerShell's escape is a backtick.
func (l *lexer) continuation() bool {
	c := l.text[l.pos]
	if c != '\\' && (c != '`' || l.pos == 0 || l.text[l.pos-1] != ' ') {
		return false
	}
	for _, eol := range []string{"\n", "\r\n"} {
		if strings.HasPrefix(l.text[l.pos+1:], eol) {
			l.pos += 1 + len(eol)
			return true
		}
	}
	return false
}

func (l *lexer) verbatim(start, end int) Word {
	b := wordBuilder{source: l.text}
	b.literal(start, end)
	return b.word(l.parent)
}

func (l *lexer) lineEnd() int {
	if n := strings.IndexByte(l.text[l.pos:], '\n'); n >= 0 {
		return l.pos + n
	}
	return len(l.text)
}

// peek returns the byte n places ahead, or 0 past the end.
func (l *lexer) peek(n int) byte {
	if l.pos+n < len(l.text) {
		return l.text[l.pos+n]
	}
	return 0
}

func isBlank(c byte) bool { return c <= ' ' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
