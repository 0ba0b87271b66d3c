// Package match is the query language for commands.
//
// A query is terms separated by white space, all of which must be present, in any
// order. A term with no capital letter ignores case. The operators are ^prefix,
// suffix$, 'exact, !not and r/regex/; everything else is text.
package match

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/junegunn/fzf/src/util"
)

// MaxQueryBytes bounds the work that one query can ask for.
const MaxQueryBytes = 8 << 10

// Query is a parsed query. It serves one goroutine at a time.
type Query struct {
	terms  []term
	phrase term // the positive terms as they were typed, in one piece
	wanted int  // how many terms are positive

	lowerer Lowerer
	slab    *util.Slab
}

type term struct {
	text           string
	runes          []rune
	ignoreCase     bool
	negated, exact bool
	atStart, atEnd bool
	regexp         *pattern
	needs          []string // of a regexp: every text that a match must hold
}

func newTerm(text string) term {
	return term{text: text, runes: []rune(text), ignoreCase: !strings.ContainsFunc(text, unicode.IsUpper)}
}

// Plain is a query for one piece of text, with no operators.
func Plain(text string) *Query {
	only := newTerm(text)
	only.exact = true
	return &Query{terms: []term{only}, phrase: only, wanted: 1}
}

// Parse fails only for a regular expression that does not compile, or a query over the limit.
func Parse(query string) (*Query, error) {
	if len(query) > MaxQueryBytes {
		return nil, fmt.Errorf("the query has %d bytes, and the limit is %d; search for a few words of it", len(query), MaxQueryBytes)
	}
	q := &Query{}
	var positive []string
	for rest := strings.TrimSpace(query); rest != ""; rest = strings.TrimSpace(rest) {
		var word string
		word, rest = cutTerm(rest)
		parsed, err := parseTerm(word)
		if err != nil {
			return nil, err
		}
		if !parsed.negated {
			positive = append(positive, parsed.text)
		}
		q.terms = append(q.terms, parsed)
	}
	q.phrase, q.wanted = newTerm(strings.Join(positive, " ")), len(positive)
	return q, nil
}

// cutTerm splits off the first term. A regular expression runs to a slash that ends a word.
func cutTerm(query string) (word, rest string) {
	end := strings.IndexFunc(query+" ", unicode.IsSpace)
	if body, ok := strings.CutPrefix(strings.TrimPrefix(query, "!"), "r/"); ok {
		if closing := strings.Index(body+" ", "/ "); closing > 0 {
			end = len(query) - len(body) + closing + 1
		}
	}
	return query[:end], query[end:]
}

func parseTerm(word string) (term, error) {
	// !=, !! and !$ are the shell's own.
	negated := len(word) > 1 && word[0] == '!' && !strings.ContainsRune("=!$", rune(word[1]))
	if negated {
		word = word[1:]
	}
	if len(word) > 3 && strings.HasPrefix(word, "r/") && strings.HasSuffix(word, "/") {
		return parseRegexp(word[2:len(word)-1], negated)
	}
	cut := func(cutter func(string, string) (string, bool), operator string) (found bool) {
		if len(word) > 1 {
			word, found = cutter(word, operator)
		}
		return found
	}
	var atStart, atEnd bool
	quoted := cut(strings.CutPrefix, "'")
	if !quoted && word != "$$" && word != "!$" {
		atStart, atEnd = cut(strings.CutPrefix, "^"), cut(strings.CutSuffix, "$")
	}
	parsed := newTerm(word)
	parsed.negated, parsed.atStart, parsed.atEnd = negated, atStart, atEnd
	parsed.exact = quoted || negated || atStart || atEnd
	return parsed, nil
}

func parseRegexp(source string, negated bool) (term, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return term{}, fmt.Errorf("r/%s/: %w; to search for it as text, put ' before it", source, err)
	}
	parsed := term{needs: requiredTexts(tree), negated: negated, exact: true}
	for _, text := range parsed.needs {
		if len(text) > len(parsed.text) {
			parsed.text = text
		}
	}
	if !hasCapital(tree) {
		source = "(?i)" + source
	}
	parsed.regexp, err = compilePattern(source)
	return parsed, err
}

// hasCapital looks at literals alone, since \S and \W are not letters.
func hasCapital(tree *syntax.Regexp) bool {
	if tree.Op == syntax.OpCharClass { // [A-Z], as opposed to a class that has both cases
		return classHas(tree, 'M') && !classHas(tree, 'm')
	}
	return tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 && slices.ContainsFunc(tree.Rune, unicode.IsUpper) ||
		slices.ContainsFunc(tree.Sub, hasCapital)
}

func classHas(class *syntax.Regexp, char rune) bool {
	return slices.ContainsFunc(slices.Collect(slices.Chunk(class.Rune, 2)), func(span []rune) bool { return span[0] <= char && char <= span[1] })
}

// requiredTexts are those that every match must hold, for the index to look for.
func requiredTexts(tree *syntax.Regexp) (texts []string) {
	switch {
	case tree.Op == syntax.OpLiteral:
		return []string{string(tree.Rune)}
	case tree.Op == syntax.OpConcat, tree.Op == syntax.OpCapture, tree.Op == syntax.OpPlus, tree.Op == syntax.OpRepeat && tree.Min > 0:
		for _, part := range tree.Sub {
			texts = append(texts, requiredTexts(part)...)
		}
	}
	return texts
}

// Empty is true of a query with no terms.
func (q *Query) Empty() bool { return len(q.terms) == 0 }

// Needs calls need with each text that a match must hold. If it is loose, a fuzzy match needs only its characters.
func (q *Query) Needs(need func(text string, loose bool)) {
	for _, t := range q.terms {
		if t.negated {
			continue
		}
		need(t.text, !t.exact)
		for _, text := range t.needs {
			need(text, false)
		}
	}
}

// HasLooseTerms reports whether fuzzy matching could find more than literal matching.
func (q *Query) HasLooseTerms() bool {
	return slices.ContainsFunc(q.terms, func(t term) bool { return !t.exact && len(t.runes) > 1 })
}
