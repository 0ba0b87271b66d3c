package scrub

import (
	"strings"

	"nacre/internal/cmdline"
)

// command finds the secrets in a command line: first in its raw text, then in
// its words, which know where quotes and arguments end.
func (f *finder) command(text string) {
	f.throughColour(text, func(f *finder, text string) {
		if mayHoldSecret(text) {
			f.inShell = true
			f.lines(text)
			f.inShell = false
			for _, c := range cmdline.Parse(text) {
				f.texts(c)
				arguments{f, c, always}.find()
				f.writtenScripts(c)
			}
			f.unquotedRest(text)
		}
		f.pasted(text)
		f.userPatterns(text)
	})
}

// writtenScripts reads the here-documents of c as commands, since that is how a script is written to a file.
func (f *finder) writtenScripts(c *cmdline.Command) {
	for i := range c.Redirects {
		if r := &c.Redirects[i]; r.Op == "<<" && !r.Target.Script {
			n := len(f.spans)
			for _, written := range cmdline.Parse(r.Target.Text) {
				arguments{f, written, unlessName}.find()
			}
			f.locate(n, &r.Target)
		}
	}
}

// mayHoldSecret spares most commands the parser.
func mayHoldSecret(text string) bool {
	var labelRoom, tokenRoom [8]int
	labels, tokens := scan(text, labelRoom[:0], tokenRoom[:0])
	feeds := strings.Contains(text, "<<") || strings.Contains(text, "|") && words("echo print yes -S").within(text)
	addsUser := strings.Contains(text, "user") && words("add create").within(text)
	return len(labels)+len(tokens) > 0 || feeds || addsUser || strings.ContainsAny(text, "@\n") || strings.Count(text, ":") == 4 || namesSecretArgument(text)
}

// unquotedRest extends a password that was typed without the quotes it needed,
// and that the shell therefore cut in two at an operator.
func (f *finder) unquotedRest(text string) {
	for i := range f.spans {
		s := &f.spans[i]
		if s.kind != password.kind || !oneOf(at(text, s.end), "&;|<>") {
			continue
		}
		rest := text[s.end:skip(upToReach(text, s.end), s.end, visible&^quote)]
		rest = strings.TrimRight(rest, ";&|")
		isShell := strings.ContainsAny(rest, "=/.") || words("&& ||").within(rest) || (upper|digit).count(rest) == 0
		if !isShell && alnum.count(rest) >= 3 && oddness(rest) >= 45 {
			s.end += len(rest)
		}
	}
}

// pasted masks a command that is nothing but a token.
func (f *finder) pasted(text string) {
	text = strings.TrimRight(text, " \t\r\n")
	start := indentOf(text)
	if isKeyLine(text[start:]) {
		f.add(text, start, len(text), privateKeyKind)
	}
	isPassword := len(text) < 64 && isRandomMixed(text) && strings.ContainsAny(text[1:], "!@#%^&") && !strings.ContainsAny(text, `=/.'"`)
	if isPassword || isLoneToken(text[start:]) {
		f.add(text, start, len(text), secret.kind)
	}
}

// texts reads each word of c as a text of its own.
func (f *finder) texts(c *cmdline.Command) {
	f.inMessage = writesMessage(c)
	for i := range c.Words {
		f.text(&c.Words[i])
	}
	f.inMessage = false
	for i := range c.Redirects {
		f.text(&c.Redirects[i].Target)
	}
	f.text(&c.Comment)
}

// writesMessage reports whether the arguments of c are prose for people to read.
func writesMessage(c *cmdline.Command) bool {
	return words("git jj hg svn sl gh glab").has(c.Program()) &&
		arguments{Command: c}.has("commit ci describe desc new tag stash merge notes log pr mr issue release")
}

func (f *finder) text(w *cmdline.Word) {
	if w.Script || len(w.Text) < 6 {
		return
	}
	n := len(f.spans)
	if !f.assignment(w) {
		f.lines(w.Text)
	}
	f.locate(n, w)
}

// assignment reads a word like NAME=value, whose value is all the rest.
func (f *finder) assignment(w *cmdline.Word) bool {
	text := w.Text
	sep := skip(text, 0, nameByte)
	if at(text, sep) != '=' {
		return false
	}
	l, rest := classify(text[:sep]), text[sep+1:]
	// In a word that is quoted as a whole, a blank or "&" may start the next pair.
	whole := w.QuoteAt(sep+1) || !strings.ContainsAny(rest, " \n&;,") || strings.Count(rest, "=") == 0 && !strings.Contains(rest, "\n")
	if !whole || l.kind == "cookie" && strings.Contains(rest, "=") || l.kind == "code" || l.level == never {
		return false
	}
	if scheme, _, _ := strings.Cut(rest, " "); schemes.hasFold(scheme) || !w.QuoteAt(sep+1) && isPairAndMore(text, rest) {
		return false
	}
	f.lines(text) // a vendor's name makes a better mask
	f.cover(text, sep+1, len(text), l)
	return true
}

// isPairAndMore reports whether a word is a command or a sentence that only starts with name=value.
func isPairAndMore(word, value string) bool {
	_, more, found := strings.Cut(value, " ")
	return found && (strings.Contains(" "+more, " -") || strings.ContainsAny(more, `/"'|`) || lower.has(word[0]) && !isWords(value))
}
