package scrub

import (
	"strings"

	"nacre/internal/cmdline"
)

// arguments finds the secrets that their place in a command gives away.
type arguments struct {
	*finder
	*cmdline.Command
	// trust is lower for a line of output, which may only talk about a command.
	trust level
}

func (a arguments) find() {
	if len(a.Words) == 0 {
		a.input()
		return
	}
	a.knownPrograms()
	a.options()
	a.operands()
	a.input()
	a.echoes()
}

// mask masks w.Text[from:] if l accepts it.
func (a arguments) mask(w *cmdline.Word, from int, l label) {
	text := w.Text[from:]
	isPassphrase := strings.HasPrefix(text, "pass:") && strings.IndexByte(text, ' ') > len("pass:")
	if a.trust < always && !isPassphrase {
		text = strings.TrimRight(text, ",]")
		if isProse(text) || isSentence(text) || (upper | underscore | dash).all(text) || classify(text).level > ifRandom && !isUnusual(text) {
			return // "--password PASSWORD" in a help text
		}
	}
	if rest, ok := strings.CutPrefix(text, "pass:"); ok { // OpenSSL's way
		from, text, l = from+len("pass:"), rest, password
	}
	a.maskPart(w, from, from+len(text), l)
}

func (a arguments) maskPart(w *cmdline.Word, start, end int, l label) {
	n := len(a.spans)
	a.cover(w.Text, start, end, l)
	a.locate(n, w)
}

// maskAfter masks what follows sep in w.Text[from:], as in user:password.
func (a arguments) maskAfter(w *cmdline.Word, from int, sep string, l label) bool {
	text := withoutColonsInMasks(w.Text[from:])
	user, pass, found := strings.Cut(text, sep)
	if !found || strings.HasPrefix(pass, "//") || strings.Count(user, "{") > strings.Count(user, "}") {
		return false
	}
	if len(pass) < 2 || words("api_token x-oauth-basic").has(pass) { // the key is given as the user
		a.maskPart(w, from, from+len(user), token.atMost(ifRandom))
		return true
	}
	a.mask(w, from+len(user)+len(sep), l)
	return true
}

// has reports whether any word from the program on is in list.
func (a arguments) has(list words) bool { return a.some(list.hasFold) }

func (a arguments) some(match func(word string) bool) bool {
	for i := range a.Args {
		if match(a.Args[i].Text) {
			return true
		}
	}
	return false
}

// isWindowsOption reports whether word is like /add or /user:name, and not a path.
func isWindowsOption(word string) bool {
	end := skip(word, 1, letter)
	return at(word, 0) == '/' && end > 1 && end < 12 && (end == len(word) || word[end] == ':')
}

func isOption(word string) bool {
	return len(word) > 1 && word[0] == '-' && (isPair(word) || !isRandom(word))
}
