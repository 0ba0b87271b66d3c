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
			}
		}
		f.pasted(text)
		f.userPatterns(text)
	})
}

// mayHoldSecret spares most commands the parser.
func mayHoldSecret(text string) bool {
	var labelRoom, tokenRoom [8]int
	labels, tokens := scan(text, labelRoom[:0], tokenRoom[:0])
	feeds := strings.Contains(text, "<<") || strings.Contains(text, "|") && words("echo print yes -S").within(text)
	return len(labels)+len(tokens) > 0 || feeds || strings.ContainsAny(text, "@\n") || strings.Count(text, ":") == 4 || namesSecretArgument(text)
}

// pasted masks a command that is nothing but a token.
func (f *finder) pasted(text string) {
	text = strings.TrimRight(text, " \r\n")
	if len(text) >= 20 && (base64Byte | tokenByte).all(text) && isRandomMixed(text) && !strings.Contains(strings.TrimRight(text, "="), "=") {
		f.add(text, 0, len(text), secret.kind)
	}
}

// texts reads each word of c as a text of its own.
func (f *finder) texts(c *cmdline.Command) {
	for i := range c.Words {
		f.text(&c.Words[i])
	}
	for i := range c.Redirects {
		f.text(&c.Redirects[i].Target)
	}
	f.text(&c.Comment)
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
	if !whole || l.kind == "cookie" && strings.Contains(rest, "=") || l.kind == "code" || !l.accepts(rest) {
		return false
	}
	if scheme, _, _ := strings.Cut(rest, " "); schemes.hasFold(scheme) || lower.count(text[:sep]) > 0 && !w.QuoteAt(sep+1) && strings.Contains(rest, " ") && !isWords(rest) {
		return false
	}
	f.lines(text) // a vendor's name makes a better mask
	f.add(text, sep+1, len(text), l.kind)
	return true
}

// locate turns the spans found in w.Text, since there were n, into spans of the whole text.
func (f *finder) locate(n int, w *cmdline.Word) {
	if len(f.spans) == n {
		return
	}
	found := merge(f.spans[n:])
	f.spans = f.spans[:n]
	for _, s := range found {
		for _, r := range w.Locate(s.start, s.end) {
			f.spans = append(f.spans, span{r.Start, r.End, s.kind})
			s.kind = ""
		}
	}
}

// mayBeCommand reports whether a line of output may show a command with a
// secret argument, as ps, history and set -x do.
func mayBeCommand(line string, labelled bool) bool {
	option := false
	for i := 0; !option; {
		n := strings.IndexByte(line[i:], '-')
		if n < 0 {
			break
		}
		i += n + 1
		option = at(line, i-2) == ' ' && (letter|dash).has(at(line, i)) || quote.has(at(line, i-2)) && at(line, i) == '-'
	}
	if option {
		return labelled || namesSecretArgument(line)
	}
	prompt := len(line) > 2 && oneOf(line[0], "+$") && oneOf(line[1], "+ ")
	return prompt && (labelled || namesSecretArgument(line)) || labelled && strings.Contains(line, "echo ")
}

// printedCommand reads a line of output, and each string in it, as commands.
func (f *finder) printedCommand(line string, depth int) {
	for _, c := range cmdline.Parse(line) {
		arguments{f, c, unlessName}.find()
		if depth == 2 {
			continue
		}
		for _, w := range append(c.Words, c.Comment) {
			if !w.Script && strings.Contains(w.Text, " ") {
				n := len(f.spans)
				f.printedCommand(w.Text, depth+1)
				f.locate(n, &w)
			}
		}
	}
}
