package cli

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/ingest"
	"nacre/internal/recall"
	"nacre/internal/tools"
)

func (a *app) threadsCommand() *cobra.Command {
	return group("threads", "List, search and read your coding agents' conversations", a.threadsListCommand(), a.threadsSearchCommand(), a.threadsReadCommand())
}

// startThreads reads the transcripts that are already there.
func (a *app) startThreads() error {
	return a.withIngester(func(ingester *ingest.Ingester) error {
		report, err := ingester.CatchUp()
		if report.Threads != nil {
			say("%v", report.Threads)
		}
		return err
	})
}

func addThreadFlags(cmd *cobra.Command, params []tools.Param, asJSON *bool) {
	addFlags(cmd, params, "terms")
	cmd.Flags().Lookup("limit").Usage += " 0 gives all."
	cmd.Flags().Lookup("all").Usage = "Also subagents' threads, and that of the agent that runs this."
	completeFlag(cmd, "scope", recall.ThreadScopes())
	cmd.Flags().BoolVar(asJSON, "json", false, "Print one JSON object a line.")
}

func sayMore(more bool, shown int) {
	if more {
		say("for more, add: --cursor %s", recall.CursorAfter(shown))
	}
}

func (a *app) threadsListCommand() *cobra.Command {
	call := tools.NewListThreads()
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List threads, each with its goal, its last reply and the command that resumes it",
		Example: "  nacre threads list --scope workspace\n  nacre threads list --agent codex --since 3d",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			call.SetCaller(recall.CallerInEnvironment())
			return a.withMemory(func(memory *recall.Memory) error {
				page, err := memory.Threads(call.ThreadList)
				if err != nil {
					return err
				}
				defer sayMore(page.More && !asJSON, page.First+len(page.Threads))
				defer sayNotes(page.Notes)
				return printEach(page.Threads, asJSON, toThreadJSON, printThread)
			})
		},
	}
	addThreadFlags(cmd, call.Params(), &asJSON)
	return cmd
}

func (a *app) threadsSearchCommand() *cobra.Command {
	call := tools.NewSearchThreads()
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "search TERM...",
		Short: "Find what was said in a thread, or what its tools gave",
		Long: `Find the messages that hold every term, or failing that any, the best first. A term
matches whole words, together and in order, whatever their case or the punctuation between them.`,
		Example:           "  nacre threads search migration 'foreign key'\n  nacre threads search ECONNREFUSED --agent claude-code",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, terms []string) error {
			call.Terms, call.Caller = terms, recall.CallerInEnvironment()
			return a.withMemory(func(memory *recall.Memory) error {
				page, err := memory.SearchThreads(call.ThreadSearch)
				if err != nil {
					return err
				}
				if page.AnyTerm && len(page.Passages) > 0 {
					page.Notes = append(page.Notes, tools.AnyTermNotice)
				}
				defer sayMore(page.More && !asJSON, page.First+len(page.Passages))
				defer sayNotes(page.Notes)
				return printEach(page.Passages, asJSON, func(found recall.Passage) any { return toPassageJSON(found, page.AnyTerm) }, printPassage)
			})
		},
	}
	addThreadFlags(cmd, call.Params(), &asJSON)
	return cmd
}

func (a *app) threadsReadCommand() *cobra.Command {
	var call tools.ReadThread
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "read [ID|latest]",
		Short:             "Print a thread's goal and latest turns, or with --start any part of it",
		Example:           "  nacre threads read\n  nacre threads read 7k2m9xq4 --start 1 --results\n  nacre threads read 7k2m9xq4 --roles user --query retry",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			call.ID, call.Caller = strings.Join(args, ""), recall.CallerInEnvironment()
			if call.Start == 0 && !cmd.Flags().Changed("limit") {
				call.Limit = tools.UsualMessages
			}
			call.Results = call.Results || asJSON
			return a.withMemory(func(memory *recall.Memory) error {
				page, err := memory.ReadThread(call.ThreadRequest)
				if err != nil {
					return err
				}
				if page.Next != 0 && !asJSON {
					page.Notes = append(page.Notes, fmt.Sprintf("for more, use: --start %d", page.Next))
				}
				defer sayNotes(page.Notes)
				if asJSON {
					return printEach(page.Messages, true, func(m recall.Message) any { return toMessageJSON(page.Thread, m) }, nil)
				}
				return printing(func(out *bufio.Writer) error {
					printMessages(out, page, call.Results || call.Limit == 1)
					return nil
				})
			})
		},
	}
	addFlags(cmd, call.Params(), "id", "offset")
	cmd.Flags().Lookup("limit").Usage = "At most so many messages. 0 gives all."
	completeFlag(cmd, "roles", recall.Roles())
	cmd.Flags().BoolVar(&call.Results, "results", false, "Print every tool's whole result.")
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print one JSON object for each message.")
	return cmd
}
