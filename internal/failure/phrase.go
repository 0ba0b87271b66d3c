package failure

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// phrase is what stays of a message from one time to the next.
type phrase struct {
	words   []string // in lower case, sorted
	names   []string // those that are quoted, or look like an identifier or a path
	quotes  []string // what is in each pair of quotes
	numbers []string // and whatever else varies; they only break ties
	named   bool
	generic bool // it says that something failed, and not what
}

func setOf(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}

var (
	// filler differs between shells, and between versions of a tool.
	filler = setOf("error err fatal command line localhost http https file")
	// vague words are all that a closing line such as "1 test failed in 0.3s" has.
	vague = setOf(`a an the in of to with and or was were has have had is are there some see above due during while for at on this
		errors fail fails failed failure failures failing passed pass passing skipped total found generated occurred previous warning warnings problem problems
		build builds compilation compile test tests suite run running process script task job step check checks lint stop stopped aborting aborted
		terminated exit exited exiting finished code status non-zero returned elifecycle results summary something went wrong done time`)
	// complaints mark a line that has no word for an error.
	complaints = setOf("no not unknown unrecognized missing already required requires needed must illegal bad rejected unsupported too")
	// A path that follows one of these says where, and not what.
	locative = setOf("in at from under inside within to cwd")
	// A number that follows one of these is a kind of error.
	numbering = setOf("status error code http returned response")
)

func isWordChar(char rune) bool {
	return unicode.IsLetter(char) || unicode.IsDigit(char) || strings.ContainsRune(`_.-/\@+~`, char)
}

func parsePhrase(message string) (p phrase) {
	const mostWords = 45 // so that it does not matter where a very long line was cut
	var closer rune
	var inQuotes []string
	previous, opened, seen := "", 0, 0
	for rest := message; rest != "" && len(p.words) < mostWords; {
		end := strings.IndexFunc(rest, func(char rune) bool { return !isWordChar(char) })
		if end < 0 {
			end = len(rest)
		}
		at := len(message) - len(rest)
		if end > 0 {
			token := rest[:end]
			rest, seen = rest[end:], seen+1
			if at > 0 && message[at-1] == '(' && token[0] == '/' {
				previous = "in"
			}
			inQuotes = append(inQuotes, p.add(token, previous, rest, closer != 0)...)
			previous = strings.ToLower(token)
			continue
		}
		char, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
		switch {
		case closer == 0 && (at == 0 || !isLetter(message[at-1])):
			closer, inQuotes, opened, seen = closerOf(char, rest), nil, at+size, 0
		case closer != 0 && char == closer:
			if closer = 0; seen == 0 { // punctuation, as in: expected ';'
				inQuotes = []string{message[opened:at]}
			}
			if len(inQuotes) > 0 {
				p.quotes = append(p.quotes, strings.Join(inQuotes, " "))
			}
		}
	}
	slices.Sort(p.words)
	p.named = len(p.names) > 0 || len(p.quotes) > 0
	p.generic = len(p.quotes) == 0 && !slices.ContainsFunc(p.words, func(word string) bool { return !vague()[word] })
	return p
}

// closerOf gives the character that ends a quotation, or zero if none begins here.
func closerOf(opener rune, rest string) rune {
	closers := map[rune]string{'\'': "'", '"': `"`, '`': "`'", '‘': "’", '“': "”"}[opener]
	if at := strings.IndexAny(rest, closers); at >= 0 {
		closer, _ := utf8.DecodeRuneInString(rest[at:])
		return closer
	}
	return 0
}

// add takes in a token, and gives the words that it kept.
func (p *phrase) add(token, previous, after string, quoted bool) []string {
	kept := lasting(token, previous, after, quoted)
	if len(kept) != 1 || kept[0] != token {
		p.numbers = append(p.numbers, token)
	}
	for _, word := range kept {
		lower := strings.ToLower(word)
		if filler()[lower] && !quoted {
			continue
		}
		if p.words = append(p.words, lower); quoted || looksLikeName(word) {
			p.names = append(p.names, lower)
		}
	}
	return kept
}

// looksLikeName leaves out the names of kinds of error, such as TypeError, ENOENT and E0308.
func looksLikeName(word string) bool {
	if strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception") || word == strings.ToUpper(word) && !strings.Contains(word, "_") {
		return false
	}
	return strings.ContainsAny(word, "_./@0123456789") || strings.ContainsFunc(word[1:], unicode.IsUpper)
}

func longestFirst(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }

// common counts the words that two phrases share.
func (p *phrase) common(other *phrase) (count int) {
	for a, b := p.words, other.words; len(a) > 0 && len(b) > 0; {
		order := strings.Compare(a[0], b[0])
		if order == 0 {
			count++
		}
		if order <= 0 {
			a = a[1:]
		}
		if order >= 0 {
			b = b[1:]
		}
	}
	return count
}

func holdsAll(list, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(each string) bool { return !slices.Contains(list, each) })
}

// likeness is zero unless other says all that l does. A fragment, as a person
// types it, may be a small part of a line, or have words of their own around one.
func (l *line) likeness(other *line, fragment bool) float64 {
	mine, theirs := len(l.words), len(other.words)
	shared := l.common(&other.phrase)
	likeness := float64(shared+1) / float64(max(mine, theirs)+1)
	switch {
	case len(l.quotes) > 0 && len(other.quotes) > 0 && !holdsAll(other.quotes, l.quotes):
		return 0
	case shared == mine && (likeness >= 0.75 || fragment && mine > 0):
	case fragment && shared == theirs && theirs > 2 && other.named && other.rank >= grave && holdsAll(other.words, l.names):
	default:
		return 0
	}
	if !slices.Equal(l.numbers, other.numbers) {
		likeness *= 0.97
	}
	return likeness
}

// differsInName reports whether two lines are one message about two things.
func (p *phrase) differsInName(other *phrase) bool {
	count := len(p.words)
	return count == len(other.words) && count > 1 && p.common(other) >= count-max(1, count/4)
}
