// Secrets scores the scrubber on labelled cases, one JSON object a line on
// standard input:
//
//	{"kind": "command" or "output", "label": "...", "text": "...", "secrets": [...], "keep": [...]}
//
// A case with secrets is clean when none of them remains and every string in
// keep does. A case without secrets must come out unchanged.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"nacre/internal/scrub"
)

type testCase struct {
	Kind, Label, Text string
	Secrets, Keep     []string
}

func main() {
	verbose := flag.Bool("v", false, "print each miss")
	flag.Parse()
	if err := score(os.Stdin, os.Stdout, *verbose); err != nil {
		fmt.Fprintln(os.Stderr, "secrets:", err)
		os.Exit(1)
	}
}

func score(in io.Reader, out io.Writer, verbose bool) error {
	scrubber := scrub.BuiltIn()
	var secret, harmless int
	misses := map[string]int{}
	for cases := json.NewDecoder(in); ; {
		var c testCase
		if err := cases.Decode(&c); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("case %d: %w", secret+harmless+1, err)
		}
		if len(c.Secrets) > 0 {
			secret++
		} else {
			harmless++
		}
		got := scrubber.Output(c.Text).String()
		if c.Kind == "command" {
			got = scrubber.Command(c.Text).String()
		}
		miss := c.miss(got)
		misses[miss]++
		if verbose && miss != "" {
			fmt.Fprintf(out, "%s %s %s\n  in:  %q\n  out: %q\n", miss, c.Kind, c.Label, c.Text, got)
		}
	}
	if secret+harmless == 0 {
		return errors.New("no cases; pipe them to standard input")
	}
	clean := secret - misses["leaked"] - misses["overmasked"]
	fmt.Fprintf(out, "secret cases clean:     %s; %d leaked, %d overmasked\n", rate(clean, secret), misses["leaked"], misses["overmasked"])
	fmt.Fprintf(out, "harmless cases changed: %s\n", rate(misses["changed"], harmless))
	return nil
}

// miss names what is wrong with the scrubbed text, or returns "".
func (c testCase) miss(got string) string {
	remains := func(s string) bool { return strings.Contains(got, s) }
	switch {
	case len(c.Secrets) == 0 && got != c.Text:
		return "changed"
	case slices.ContainsFunc(c.Secrets, remains):
		return "leaked"
	case slices.ContainsFunc(c.Keep, func(s string) bool { return !remains(s) }):
		return "overmasked"
	}
	return ""
}

func rate(n, of int) string {
	return fmt.Sprintf("%d of %d (%.2f%%)", n, of, 100*float64(n)/float64(max(of, 1)))
}
