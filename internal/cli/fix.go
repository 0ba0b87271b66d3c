package cli

import (
	"bufio"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/failure"
	"nacre/internal/recall"
	"nacre/internal/source/histfile"
	"nacre/internal/timeline"
	"nacre/internal/tools"
)

func (a *app) fixCommand() *cobra.Command {
	var call tools.FindFix
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "fix [ERROR|ID|-]",
		Short: "Show how an error was fixed before",
		Long: `Show how an error was fixed before, by you or by an agent.

Give its text, a failed run's id, or - to read the text from standard input.
The default is the last failure. Nothing is run.`,
		Example:           "  nacre fix\n  nacre fix \"No module named 'yaml'\"\n  make 2>&1 | nacre fix -",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			if call.Error += strings.Join(args, " "); call.Error == "-" {
				text, err := io.ReadAll(io.LimitReader(os.Stdin, recall.MostErrorBytes+1))
				if call.Error = string(text); err != nil {
					return err
				} else if strings.TrimSpace(call.Error) == "" {
					return usagef("standard input is empty; errors go to standard error, so add 2>&1 before the pipe")
				}
			}
			return a.withMemory(func(memory *recall.Memory) error {
				found, err := memory.FindFix(call.FixRequest)
				if err != nil {
					return err
				}
				defer sayNotes(found.Notes)
				return printing(func(out *bufio.Writer) error { return printFixes(out, found, asJSON) })
			})
		},
	}
	addFlags(cmd, call.Params())
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print one JSON object a line.")
	return cmd
}

func forPeople() tools.Layout {
	paint := painter()
	return tools.Layout{
		Facts:  func(run timeline.Run) string { return facts(run, paint) },
		Title:  func(title string) string { return paint(cyan, title) },
		Margin: "    ",
	}
}

type commitJSON struct {
	Hash string `json:"hash"`
	What string `json:"what"`
}

type remarkJSON struct {
	Thread  string   `json:"thread"`
	Message int      `json:"message"`
	Agent   string   `json:"agent"`
	Text    string   `json:"text"`
	Change  []string `json:"change,omitempty"`
}

type differenceJSON struct {
	Ours   string `json:"asked"`
	Theirs string `json:"found"`
}

type fixJSON struct {
	histfile.RunJSON
	Error       []string           `json:"error"`
	Match       string             `json:"match"`
	Ending      recall.Ending      `json:"ending"`
	Verdict     string             `json:"verdict"`
	Times       int                `json:"times"`
	Pass        *histfile.RunJSON  `json:"pass"`
	Steps       []histfile.RunJSON `json:"steps"`
	Partial     bool               `json:"more_steps"`
	Tried       []histfile.RunJSON `json:"tried"`
	Commits     []commitJSON       `json:"commits"`
	Checkouts   []commitJSON       `json:"checkouts"`
	Files       []string           `json:"files"`
	Differences []differenceJSON   `json:"differences"`
	Edits       []remarkJSON       `json:"edits"`
	Said        []remarkJSON       `json:"messages"`
}

func toCommitJSON(commit recall.Commit) commitJSON { return commitJSON(commit) }

func toRemarkJSON(r recall.Remark) remarkJSON {
	return remarkJSON{r.Thread.String(), r.Message, r.Agent, r.Text, r.Change}
}

func printFixes(out *bufio.Writer, found recall.Fixes, asJSON bool) error {
	if !asJSON {
		_, err := out.WriteString(forPeople().Fixes(found, tools.MaxResult))
		return err
	}
	for _, fix := range found.Matches {
		object := fixJSON{
			RunJSON: histfile.ToJSON(fix.Failure), Error: fix.Error, Match: "error", Ending: fix.Ending, Verdict: tools.Verdict(fix), Times: fix.Times,
			Steps: converted(fix.Steps, histfile.ToJSON), Partial: fix.Partial, Tried: converted(fix.Tried, histfile.ToJSON),
			Commits: converted(fix.Commits, toCommitJSON), Edits: converted(fix.Edits, toRemarkJSON), Said: converted(fix.Said, toRemarkJSON),
			Checkouts: converted(fix.Checkouts, toCommitJSON), Files: append([]string{}, fix.Files[:min(len(fix.Files), recall.ShownPaths)]...),
			Differences: converted(fix.Differences, func(d failure.Difference) differenceJSON { return differenceJSON(d) }),
		}
		if found.ByCommand {
			object.Match = "command"
		}
		if fix.Ending != recall.NeverPassed {
			object.Pass = new(histfile.ToJSON(fix.Pass))
		}
		if err := printJSON(out, object); err != nil {
			return err
		}
	}
	return nil
}
