// Package scrub replaces secrets in text with masks such as [secret:jwt].
package scrub

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"io"
	"regexp"
	"strings"
	"sync"
)

// Text is text that has been scrubbed. The zero value is empty.
type Text struct{ s string }

func (t Text) String() string { return t.s }

// Rules are the user's own regular expressions.
type Rules struct{ Patterns, Exceptions []string }

// A Scrubber masks secrets. It is safe for concurrent use.
type Scrubber struct {
	rules                Rules
	patterns, exceptions []*regexp.Regexp
}

// New returns a Scrubber that applies the built-in rules and the user's.
func New(rules Rules) (*Scrubber, error) {
	s := &Scrubber{rules: rules}
	for _, p := range rules.Patterns {
		re, err := regexp.Compile(p)
		if err != nil {
			return nil, fmt.Errorf("scrub pattern: %w", err)
		}
		s.patterns = append(s.patterns, re)
	}
	for _, p := range rules.Exceptions {
		re, err := regexp.Compile("^(?:" + p + ")$")
		if err != nil {
			return nil, fmt.Errorf("scrub exception: %w", err)
		}
		s.exceptions = append(s.exceptions, re)
	}
	return s, nil
}

var builtin = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`gh[pousr]_\w{36}`),
		regexp.MustCompile(`(?i)(?:token|password|secret|api_key)=([^\s"'$\[]+)`),
		regexp.MustCompile(`://[^\s/:]*:([^\s/$\[]+)@`),
	}
})

// Command scrubs a command line.
func (s *Scrubber) Command(text string) Text { return s.Output(text) }

// Name scrubs a directory, branch, host or session name.
func (s *Scrubber) Name(text string) Text { return s.Output(text) }

// Output scrubs printed text or prose.
func (s *Scrubber) Output(text string) Text {
	if strings.ContainsAny(text, "=_@") {
		text = s.mask(text, builtin(), "token")
	}
	return Text{s.mask(text, s.patterns, "custom")}
}

func (s *Scrubber) mask(text string, patterns []*regexp.Regexp, kind string) string {
	for _, re := range patterns {
		var out strings.Builder
		done := 0
	matches:
		for _, m := range re.FindAllStringSubmatchIndex(text, -1) {
			if len(m) > 2 && m[2] >= 0 {
				m = m[2:]
			}
			for _, e := range s.exceptions {
				if e.MatchString(text[m[0]:m[1]]) {
					continue matches
				}
			}
			out.WriteString(text[done:m[0]] + "[secret:" + kind + "]")
			done = m[1]
		}
		text = out.String() + text[done:]
	}
	return text
}

// Version changes whenever the rules do.
func (s *Scrubber) Version() int64 {
	h := fnv.New64a()
	fmt.Fprintf(h, "%q", s.rules)
	return int64(h.Sum64() >> 1)
}

// FindMask returns the bounds of the first mask in scrubbed text, or -1, -1.
func FindMask(text string) (start, end int) {
	if start = strings.Index(text, "[secret:"); start >= 0 {
		if n := strings.IndexByte(text[start:], ']'); n >= 0 {
			return start, start + n + 1
		}
	}
	return -1, -1
}

// A Writer scrubs a stream of output.
type Writer struct {
	s   *Scrubber
	w   io.Writer
	buf bytes.Buffer
}

// NewWriter returns a Writer that passes scrubbed output on to w.
func (s *Scrubber) NewWriter(w io.Writer) *Writer { return &Writer{s: s, w: w} }

func (w *Writer) Write(p []byte) (int, error) { return w.buf.Write(p) }

// Close writes what is held back.
func (w *Writer) Close() error {
	_, err := io.WriteString(w.w, w.s.Output(w.buf.String()).s)
	return err
}
