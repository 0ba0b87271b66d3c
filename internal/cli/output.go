package cli

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/recall"
	"nacre/internal/source/histfile"
	"nacre/internal/tools"
	"nacre/internal/visible"
)

func (a *app) outputCommand() *cobra.Command {
	return group("output", "Read and search what commands printed", a.outputShowCommand(), a.outputSearchCommand())
}

func (a *app) outputShowCommand() *cobra.Command {
	var call tools.ReadOutput
	var asJSON, digest, raw bool
	cmd := &cobra.Command{
		Use:   "show [ID|last]",
		Short: "Print a run's output, with line numbers",
		Example: `  nacre output show
  nacre output show 3p6c8mt7 --ranges 1:40,-20:
  nacre output show --digest`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			if call.ID = strings.Join(args, ""); digest {
				call.Digest, call.Compare = tools.DigestBytes, tools.ComparisonBytes
			}
			return a.withMemory(func(memory *recall.Memory) error {
				page, err := call.Ask(memory)
				if err != nil {
					return err
				}
				defer sayNotes(page.Notes)
				return printing(func(out *bufio.Writer) error { return printOutput(out, page, asJSON, raw) })
			})
		},
	}
	addFlags(cmd, call.Params(), "id", "offset")
	cmd.Flags().Lookup("ranges").Usage = "Only these `LINES`, such as 1:40,55,-20: (negative counts from the end)."
	cmd.Flags().BoolVar(&digest, "digest", false, "Of a long output, print what an agent gets: its start, errors and end.")
	cmd.Flags().BoolVar(&raw, "raw", false, "Print only the text, without line numbers.")
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print one JSON object.")
	cmd.MarkFlagsMutuallyExclusive("digest", "ranges")
	cmd.MarkFlagsMutuallyExclusive("raw", "json")
	return cmd
}

type lineJSON struct {
	Number int    `json:"line"`
	Text   string `json:"text"`
	Match  bool   `json:"match,omitzero"`
}

func toLinesJSON(lines []recall.Line) []lineJSON {
	return converted(lines, func(line recall.Line) lineJSON { return lineJSON{line.Number, line.Text, line.Match} })
}

type outputJSON struct {
	histfile.RunJSON
	State   string     `json:"state"`
	Summary string     `json:"summary"`
	Total   int        `json:"total_lines"`
	Missing int        `json:"missing_lines"`
	Lines   []lineJSON `json:"lines"`
}

func printOutput(out *bufio.Writer, page recall.OutputPage, asJSON, raw bool) error {
	if asJSON {
		return printJSON(out, outputJSON{histfile.ToJSON(page.Run), page.State(), tools.Summary(page), page.Total, page.Missing.Count(), toLinesJSON(page.Lines)})
	}
	paint := painter()
	if !raw && isTerminal(os.Stdout) {
		printHit(out, page.Hit, paint)
	}
	for i, line := range page.Lines {
		if raw {
			fmt.Fprintln(out, visible.Text(line.Text))
			continue
		}
		if i > 0 {
			if gap := tools.Between(page.Lines[i-1], line.Number, page.Missing); gap != "" {
				fmt.Fprintln(out, paint(dim, strings.TrimSpace(gap)))
			}
		}
		printLine(out, line, paint)
	}
	if !raw {
		fmt.Fprint(out, forPeople().Comparison(page))
	}
	err := out.Flush()
	if page.State() != "captured" || len(page.Lines) == 0 || page.Missing.Count() > 0 || page.FullScreen || page.Interrupted {
		summary := strings.TrimSuffix(tools.Summary(page), ".")
		say("%s%s", strings.ToLower(summary[:1]), summary[1:])
	}
	return err
}

func printLine(out *bufio.Writer, line recall.Line, paint func(style, text string) string) {
	text := visible.Text(line.Text)
	if line.Match {
		text = paint(bold, text)
	}
	fmt.Fprintf(out, "%s  %s\n", paint(dim, fmt.Sprintf("%6d", line.Number)), text)
}

func (a *app) outputSearchCommand() *cobra.Command {
	call := tools.NewSearchOutput()
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "search TERM...",
		Short: "Find the runs that printed something",
		Long: `Find the runs whose output holds every term, newest first. A term matches whole
words, together and in order, whatever their case or the punctuation between them.`,
		Example:           "  nacre output search 'connection refused' 5432\n  nacre output search db7.internal --since 2w --failed",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, terms []string) error {
			call.Terms = terms
			return a.withMemory(func(memory *recall.Memory) error {
				page, err := memory.SearchOutput(call.OutputSearch)
				if err != nil {
					return err
				}
				err = printing(func(out *bufio.Writer) error { return printOutputHits(out, page.Hits, asJSON) })
				if len(page.Hits) == 0 && !asJSON {
					say("no output holds every term; terms match whole words")
				}
				if sayNotes(page.Notes); page.More && !asJSON {
					say("for more, add: --cursor %s", page.Hits[len(page.Hits)-1].Cursor)
				}
				return err
			})
		},
	}
	addFlags(cmd, call.Params(), "terms")
	cmd.Flags().Lookup("limit").Usage += " 0 gives all."
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print one JSON object a line.")
	return cmd
}

type outputHitJSON struct {
	histfile.RunJSON
	Running bool       `json:"running"`
	Total   int        `json:"total_lines"`
	Matches int        `json:"matches"`
	Lines   []lineJSON `json:"lines"`
	Cursor  string     `json:"cursor"`
}

func printOutputHits(out *bufio.Writer, hits []recall.OutputHit, asJSON bool) error {
	paint := painter()
	for n, hit := range hits {
		if asJSON {
			if err := printJSON(out, outputHitJSON{histfile.ToJSON(hit.Run), hit.Running, hit.Total, hit.Matches, toLinesJSON(hit.Lines), hit.Cursor}); err != nil {
				return err
			}
			continue
		}
		if n > 0 {
			fmt.Fprintln(out)
		}
		printHit(out, hit.Hit, paint)
		fmt.Fprintln(out, paint(dim, tools.MatchSummary(hit)))
		for i, line := range hit.Lines {
			if i > 0 && line.Number > hit.Lines[i-1].Number+1 {
				fmt.Fprintln(out, paint(dim, "   ..."))
			}
			printLine(out, shortened(line), paint)
		}
	}
	return nil
}

// shortened keeps the part of a long line that holds its match.
func shortened(line recall.Line) recall.Line {
	const longest = 400
	if start := tools.Window(line, longest); start > 0 {
		line.Text = "…" + line.Text[start:]
	}
	if len(line.Text) > longest {
		line.Text = visible.Cut(line.Text, longest) + "…"
	}
	return line
}
