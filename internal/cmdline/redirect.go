package cmdline

import "strings"

type heredoc struct {
	command  *Command
	redirect int
}

func (l *lexer) redirect(c *Command, closer byte) {
	var op string
	for _, op = range []string{"<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<>", "<", ">"} {
		if strings.HasPrefix(l.text[l.pos:], op) {
			break
		}
	}
	l.pos += len(op)
	for l.peek(0) == ' ' || l.peek(0) == '\t' {
		l.pos++
	}
	start, shifts := l.pos, op == "<<" && l.inArithmetic()
	r := Redirect{Op: strings.TrimSuffix(op, "-"), Target: l.word(closer)}
	if r.Op == "<<" && !shifts {
		r.expands = !strings.ContainsAny(l.text[start:l.pos], `'"\`)
		l.heredocs = append(l.heredocs, heredoc{c, len(c.Redirects)})
	}
	c.Redirects = append(c.Redirects, r)
}

// inArithmetic reports whether the lexer is between (( and )) on one line, where << is a shift.
func (l *lexer) inArithmetic() bool {
	before := l.text[max(l.pos-nearby, 0):l.pos]
	after, _, _ := strings.Cut(l.text[l.pos:min(l.pos+nearby, len(l.text))], "\n")
	return strings.LastIndex(before, "((") > max(strings.LastIndex(before, "))"), strings.LastIndexByte(before, '\n')) && strings.Contains(after, "))")
}

// heredocBodies replaces each waiting delimiter with the lines up to it.
func (l *lexer) heredocBodies() {
	for _, h := range l.heredocs {
		target := &h.command.Redirects[h.redirect].Target
		start, end := l.pos, len(l.text)
		for l.pos < len(l.text) {
			lineStart, lineEnd := l.pos, l.lineEnd()
			l.pos = min(lineEnd+1, len(l.text))
			if strings.TrimSpace(l.text[lineStart:lineEnd]) == target.Text {
				end = lineStart
				break
			}
		}
		*target = l.verbatim(start, end)
	}
	l.heredocs = nil
}
