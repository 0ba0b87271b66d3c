// Package scrub replaces secrets in text with masks such as [secret:jwt].
//
// Use [Scrubber.Command] for a command line, [Scrubber.Output] for printed text
// and [Scrubber.NewWriter] for a stream. Every byte outside a secret is kept,
// and scrubbing twice changes nothing more. A password that looks like an
// ordinary word, with no label near it, is not found; see docs/scrubbing.md.
package scrub

import (
	"fmt"
	"hash/fnv"
	"regexp"
)

// revision is a digest of the built-in rules and the rule library.
// TestRevision gives the new value when either changes.
const revision = "a36a3b6641632ef2"

// Text is text that has been scrubbed. The zero value is empty.
type Text struct{ s string }

func (t Text) String() string { return t.s }

// Rules are the user's own regular expressions.
type Rules struct {
	// Patterns mask their first group, or else their whole match.
	Patterns []string
	// Exceptions keep a would-be secret that they match in full.
	Exceptions []string
}

// A Scrubber masks secrets. It is safe for concurrent use.
type Scrubber struct {
	patterns, exceptions []*regexp.Regexp
	version              int64
}

// New returns a Scrubber that applies the built-in rules and the user's.
func New(rules Rules) (*Scrubber, error) {
	patterns, err := compile("pattern", rules.Patterns)
	if err != nil {
		return nil, err
	}
	exceptions, err := compile("exception", rules.Exceptions)
	if err != nil {
		return nil, err
	}
	for _, re := range exceptions {
		re.Longest() // so that a|ab matches all of "ab"
	}
	h := fnv.New64a()
	fmt.Fprintf(h, "%s %q %q", revision, rules.Patterns, rules.Exceptions)
	return &Scrubber{patterns, exceptions, int64(h.Sum64()>>1) | 1}, nil
}

// BuiltIn returns a Scrubber with none of the user's rules.
func BuiltIn() *Scrubber {
	scrubber, _ := New(Rules{}) // only a user's pattern can fail
	return scrubber
}

func compile(what string, sources []string) ([]*regexp.Regexp, error) {
	var compiled []*regexp.Regexp
	for _, source := range sources {
		re, err := regexp.Compile(source)
		if err != nil {
			return nil, fmt.Errorf("scrub %s %q: %w; correct or remove it", what, source, err)
		}
		compiled = append(compiled, re)
	}
	return compiled, nil
}

// Version is a positive number that changes when the built-in rules, the rule
// library or the user's rules do. Versions have no order.
func (s *Scrubber) Version() int64 { return s.version }

// Command scrubs a command line of any shell, complete or not.
func (s *Scrubber) Command(text string) Text {
	f := finder{Scrubber: s}
	return Text{f.settle(text, (*finder).command)}
}

// Output scrubs printed text or prose.
func (s *Scrubber) Output(text string) Text { return s.NewSeries().Next(text) }

// Name scrubs the name of a directory, branch, host or session. It looks only
// for vendors' tokens, credentials in URLs and the user's patterns.
func (s *Scrubber) Name(text string) Text {
	f := finder{Scrubber: s}
	return Text{f.settle(text, (*finder).name)}
}
