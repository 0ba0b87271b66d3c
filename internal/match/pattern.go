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
}

func compilePattern(source string) (*pattern, error) {
	slow, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	tree, _ := syntax.Parse(source, syntax.Perl) // these steps have just succeeded
	tree = tree.Simplify()
	forwards, _ := syntax.Compile(tree)
	backwards, _ := syntax.Compile(mirrored(tree))
	return &pattern{newAutomaton(forwards, true), newAutomaton(backwards, false), slow}, nil
}

// mirrored matches the same texts, written backwards.
func mirrored(tree *syntax.Regexp) *syntax.Regexp {
	mirror := *tree
	mirror.Sub = nil
	for _, part := range tree.Sub {
		mirror.Sub = append(mirror.Sub, mirrored(part))
	}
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
	return &mirror
}

// find gives the first match; start is -1 if there is none.
func (p *pattern) find(text string) (start, end int) {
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
