package cli

import (
	"bufio"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/recall"
	"nacre/internal/tools"
)

func (a *app) searchCommand() *cobra.Command {
	call := tools.NewSearchHistory()
	var style hitStyle
	var interactive bool
	cmd := &cobra.Command{
		Use:   "search [QUERY]",
		Short: "Search your commands",
		Long: `Search your commands. With no query, list runs, newest first.

Every word must be present, and a word with no capital ignores case. Operators:
^prefix  suffix$  'exact  !not  r/regex/. A query that starts with - goes after --.`,
		Example: `  nacre search docker compose
  nacre search --failed --since 2h
  nacre search --dir /etc/nginx --since yesterday --until yesterday
  nacre search --cmd-only --limit 0 '^git push'`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			call.Query = strings.Join(args, " ")
			if interactive {
				return a.pick(call.HistoryRequest)
			}
			printHit, err := style.printer()
			if err != nil {
				return err
			}
			return a.withMemory(func(memory *recall.Memory) error {
				page, err := call.Ask(memory)
				if err != nil {
					return err
				}
				defer sayAfter(page, style.forPeople())
				return printing(func(out *bufio.Writer) error {
					for _, hit := range page.Hits {
						if err := printHit(out, hit); err != nil {
							return err
						}
					}
					return nil
				})
			})
		},
	}
	addFlags(cmd, call.Params(), "query")
	cmd.Flags().Lookup("limit").Usage += " 0 gives all."
	style.addFlags(cmd)
	cmd.Flags().BoolVarP(&interactive, "interactive", "i", false, "Pick a command as with Ctrl-R, and print it.")
	return cmd
}

// sayAfter tells a script of the next page through each JSON hit's cursor instead.
func sayAfter(page recall.HistoryPage, forPeople bool) {
	sayNotes(page.Notes)
	if page.More && len(page.Hits) > 0 && forPeople {
		say("for more, add: --cursor %s", page.Hits[len(page.Hits)-1].Cursor)
	}
}
