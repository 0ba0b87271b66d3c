package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"nacre/internal/visible"
)

// printing buffers a command's results, and reports a failure to write them.
func printing(work func(out *bufio.Writer) error) error {
	clearProgress()
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	if err := work(out); err != nil {
		return err
	}
	return out.Flush()
}

// printEach prints a list as JSON lines, or for people with a blank line between its items.
func printEach[T any](items []T, asJSON bool, toJSON func(T) any, show func(*bufio.Writer, T)) error {
	return printing(func(out *bufio.Writer) error {
		for i, item := range items {
			if asJSON {
				if err := printJSON(out, toJSON(item)); err != nil {
					return err
				}
				continue
			}
			if i > 0 {
				fmt.Fprintln(out)
			}
			show(out, item)
		}
		return nil
	})
}

// printTable prints items as lines of JSON, or else in columns under a heading, with a dash for nil.
func printTable[T any](items []T, asJSON bool, object func(T) map[string]any, heading string, cells func(T) []any) error {
	return printing(func(out *bufio.Writer) error {
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		if !asJSON && len(items) > 0 {
			fmt.Fprintln(table, heading)
		}
		for _, item := range items {
			if asJSON {
				if err := printJSON(out, object(item)); err != nil {
					return err
				}
				continue
			}
			var texts []string
			for _, cell := range cells(item) {
				texts = append(texts, visible.Line(fmt.Sprint(cmp.Or(cell, "-"))))
			}
			fmt.Fprintln(table, strings.Join(texts, "\t"))
		}
		return table.Flush()
	})
}

// indented keeps recorded text from passing for one of our lines.
func indented(text string) string {
	return "    " + strings.ReplaceAll(visible.Text(text), "\n", "\n    ")
}

// Styles, as SGR parameters.
const (
	bold  = "1"
	dim   = "2"
	red   = "31"
	green = "32"
	cyan  = "36"
)

// painter gives a function that styles text, or leaves it plain where styles are not wanted.
func painter() func(style, text string) string {
	if !isTerminal(os.Stdout) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return func(_, text string) string { return text }
	}
	return func(style, text string) string { return "\x1b[" + style + "m" + text + "\x1b[m" }
}
