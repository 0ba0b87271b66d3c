package cli

import (
	"bufio"
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/recall"
	"nacre/internal/tools"
	"nacre/internal/visible"
)

func (a *app) forgetCommand() *cobra.Command {
	var selection recall.Selection
	var all, yes, dryRun bool
	cmd := &cobra.Command{
		Use:   "forget [ID...]",
		Short: "Erase runs and threads from every file of nacre's, for good",
		Long: `Erase the runs that meet every condition given, after showing them. No later import
brings them back. An id may be a thread's, and the conditions pick messages of threads
too: a message and the commands that it ran go together. Your shell's own history files are not changed, but are named.`,
		Example:           "  nacre forget 3p6c8mt7\n  nacre forget --query 'db.internal'\n  nacre forget --dir ~/private --since 3d",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, ids []string) error {
			if len(ids) > 0 {
				selection.IDs = ids
			}
			// In a search these scopes override dir. Here that would erase more than was asked.
			switch {
			case selection.Scope == "global":
				selection.Scope = "" // it narrows nothing, so it is no condition
			case selection.Dir != "" && (selection.Scope == "host" || selection.Scope == "session"):
				return usagef("--scope %s does not go with --dir; give one of them", selection.Scope)
			}
			if !all && reflect.ValueOf(selection).IsZero() {
				return usagef("say what to forget: ids, --query, a filter, or --all")
			}
			return a.withMemory(func(memory *recall.Memory) error { return forget(memory, selection, yes, dryRun) })
		},
	}
	cmd.Flags().StringVar(&selection.Text, "query", "", "Only commands and messages that hold this very `TEXT`; with no capital, it ignores case.")
	cmd.Flags().StringVar(&selection.Source, "source", "", "Only runs seen by this source: hook, threads, a format such as atuin, or a file.")
	cmd.Flags().BoolVar(&selection.Ignored, "ignored", false, "Only runs that today's ignore rules would keep out.")
	addFlags(cmd, tools.FilterParams(&selection.Filter))
	cmd.Flags().BoolVar(&all, "all", false, "Every run and thread.")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "Only show what would be forgotten.")
	addYesFlag(cmd, &yes)
	// An unset variable in a script must not widen what is erased.
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		given := map[string]string{"query": selection.Text, "source": selection.Source, "dir": selection.Dir,
			"author": selection.Author, "since": selection.Since, "until": selection.Until, "scope": selection.Scope}
		for name, value := range given {
			if cmd.Flags().Changed(name) && strings.TrimSpace(value) == "" {
				return usagef("--%s is empty", name)
			}
		}
		return nil
	}
	return cmd
}

func forget(memory *recall.Memory, selection recall.Selection, yes, dryRun bool) error {
	doomed, notes, err := memory.Select(selection)
	if err != nil {
		return err
	}
	sayNotes(notes)
	if selection.Text != "" {
		defer sayIfPrinted(memory, selection)
	}
	if doomed.Runs == 0 && len(doomed.Threads) == 0 {
		say("no run matches, so there is nothing to forget")
		if dryRun {
			return nil
		}
		return memory.DropConversations() // the text may be one that was only typed there
	}
	if err := previewForget(doomed); err != nil || dryRun {
		return err
	}
	if err := confirm(yes, "Forget "+doomedCounts(doomed)+" for good?", false); err != nil {
		return err
	}
	if err := memory.Forget(doomed); err != nil {
		return err
	}
	if err := memory.Erase(); err != nil {
		return err
	}
	holders, err := memory.StillHeld(doomed)
	clearProgress()
	fmt.Println("forgot", doomedCounts(doomed))
	if len(doomed.Threads) > 0 {
		say("nacre never changes agents' own transcripts, which may still hold the text")
	}
	for _, path := range holders {
		fmt.Printf("%s still holds such a command; nacre never changes that file\n", visible.Line(path))
	}
	if doomed.OtherRuns > 0 {
		say("%s of the same text stayed; to forget every one, use --query", visible.Count(doomed.OtherRuns, "other run"))
	}
	return err
}

// sayIfPrinted points to output that holds the text, since a query picks runs by their commands alone.
func sayIfPrinted(memory *recall.Memory, selection recall.Selection) {
	const most = 10
	// An error means that no output is kept, or that the text has no word to look for.
	page, _ := memory.SearchOutput(recall.OutputSearch{Terms: []string{selection.Text}, Filter: selection.Filter, Limit: most, Stale: true})
	var ids []string
	for _, hit := range page.Hits {
		ids = append(ids, hit.ID.String())
	}
	if len(ids) > 0 {
		say("the output of some runs holds those words; see them with nacre output search, and to erase the latest, run: nacre forget %s", strings.Join(ids, " "))
	}
}

func previewForget(doomed recall.Doomed) error {
	return printing(func(out *bufio.Writer) error {
		for _, hit := range doomed.Commands {
			printHit(out, hit, painter())
		}
		if more := doomed.Distinct - len(doomed.Commands); more > 0 {
			fmt.Fprintf(out, "and %s\n", visible.Count(more, "more command"))
		}
		previewThreads(out, doomed.Threads)
		return nil
	})
}

func previewThreads(out *bufio.Writer, threads []recall.DoomedThread) {
	const mostShown = 20
	for _, thread := range threads[:min(len(threads), mostShown)] {
		detail := visible.Count(thread.Messages, "message")
		if thread.Whole {
			detail = "the whole thread"
		} else if thread.Messages == 0 {
			detail = "its title"
		}
		fmt.Fprintln(out, threadLine(thread.Thread, thread.Updated, detail))
	}
	if len(threads) > mostShown {
		fmt.Fprintf(out, "and %s\n", visible.Count(len(threads)-mostShown, "more thread"))
	}
}

func doomedCounts(doomed recall.Doomed) string {
	counts := visible.Count(doomed.Runs, "run")
	if len(doomed.Threads) > 0 {
		counts += " and " + visible.Count(doomed.Messages, "message") + " of " + visible.Count(len(doomed.Threads), "thread")
	}
	return counts
}
