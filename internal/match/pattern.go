package match

import (
	"regexp"
	"regexp/syntax"
	"slices"
)

// pattern finds what package regexp would, ten to fifty times as fast, which a search
// of every command needs. One automaton finds where the first match ends, and another
// reads back from there to its start. Package regexp takes what outgrows them.
type pattern struct {
	forwards, backwards *automaton
	slow                *regexp.Regexp
	loose               *automaton // rules texts out for slow
}

func compilePattern(source string) (*pattern, error) {
	slow, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	tree, _ := syntax.Parse(source, syntax.Perl) // these steps have just succeeded
	compile := func(tree *syntax.Regexp, searches bool) *automaton {
		program, _ := syntax.Compile(tree.Simplify())
		return newAutomaton(program, searches)
	}
	return &pattern{compile(tree, true), compile(mirrored(tree), false), slow, compile(loosened(tree), true)}, nil
}

// rebuilt copies a node, with its parts changed.
func rebuilt(tree *syntax.Regexp, change func(*syntax.Regexp) *syntax.Regexp) *syntax.Regexp {
	node := *tree
	node.Sub = nil
	for _, part := range tree.Sub {
		node.Sub = append(node.Sub, change(part))
	}
	return &node
}

// loosened matches the same texts and more. It does not count letters, as a.{20}
// does, which takes a state for every way that a's can lie among twenty characters.
func loosened(tree *syntax.Regexp) *syntax.Regexp {
	loose := rebuilt(tree, loosened)
	if tree.Op == syntax.OpRepeat && (tree.Sub[0].Op != syntax.OpCharClass || classHas(tree.Sub[0], 'e')) {
		loose.Min, loose.Max = min(tree.Min, 2), -1
	}
	return loose
}

// mirrored matches the same texts, written backwards.
func mirrored(tree *syntax.Regexp) *syntax.Regexp {
	mirror := rebuilt(tree, mirrored)
	switch tree.Op {
	case syntax.OpConcat:
		slices.Reverse(mirror.Sub)
	case syntax.OpLiteral:
		mirror.Rune = slices.Clone(tree.Rune)
		slices.Reverse(mirror.Rune)
	case syntax.OpBeginLine:
		mirror.Op = syntax.OpEndLine
	case syntax.OpEndLine:
		mirror.Op = syntax.OpBeginLine
	case syntax.OpBeginText:
		mirror.Op = syntax.OpEndText
	case syntax.OpEndText:
		mirror.Op = syntax.OpBeginText
	}
	return mirror
}

// find gives the first match; start is -1 if there is none.
func (p *pattern) find(text string) (start, end int) {
	if p.forwards.full {
		if end, ok := p.loose.endOfMatch(text); ok && end < 0 {
			return -1, -1
		}
	}
	end, ok := p.forwards.endOfMatch(text)
	if start = -1; ok && end >= 0 {
		start, ok = p.backwards.startOfMatch(text, end)
	}
	if ok {
		return start, end
	}
	if span := p.slow.FindStringIndex(text); span != nil {
		return span[0], span[1]
	}
	return -1, -1
}
