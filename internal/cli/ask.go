package cli

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/recall"
	"nacre/internal/tools"
	"nacre/internal/visible"
)

func (a *app) askCommand() *cobra.Command {
	call := &tools.AskHistory{}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "ask QUESTION",
		Short: "Answer a question from your history, citing the commands",
		Long: `Answer a question from your history, citing the commands.

The nearest entries go to the chat model that llm.model names. With no model, they are listed.`,
		Example:           `  nacre ask how did I free up docker disk space`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			call.Question = strings.Join(args, " ")
			return a.withMemory(func(memory *recall.Memory) error {
				showProgress("finding an answer", 0, 0)
				answer, err := call.Ask(cmd.Context(), memory)
				if err != nil {
					return err
				}
				err = printing(func(out *bufio.Writer) error { return printAnswer(out, answer, asJSON) })
				sayNotes(answer.Notes)
				return errors.Join(err, answer.Failure)
			})
		},
	}
	addFlags(cmd, call.Params(), "question")
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print one JSON object.")
	return cmd
}

type answerJSON struct {
	Answer  *string   `json:"answer"`
	Cited   []string  `json:"citation_ids"`
	Invalid []string  `json:"invalid_citation_ids"`
	Entries []hitJSON `json:"entries"`
}

func printAnswer(out *bufio.Writer, answer tools.Answer, asJSON bool) error {
	if asJSON {
		return printJSON(out, toAnswerJSON(answer))
	}
	if answer.Text != "" {
		fmt.Fprintln(out, visible.Text(answer.Text))
	}
	paint := painter()
	if len(answer.Invalid) > 0 {
		fmt.Fprintln(out, "\n"+paint(red, "invalid_citation_ids: "+strings.Join(answer.Invalid, ", ")+" (cited, but not retrieved)"))
	}
	for i, hit := range answer.Sources() {
		if i == 0 && answer.Text != "" {
			fmt.Fprintln(out, "\n"+paint(cyan, "From your history:"))
		}
		printHit(out, hit, paint)
	}
	return nil
}

func toAnswerJSON(answer tools.Answer) answerJSON {
	object := answerJSON{Invalid: answer.Invalid}
	if answer.Text != "" {
		object.Answer = &answer.Text
	}
	for _, hit := range answer.Cited {
		object.Cited = append(object.Cited, hit.ID.String())
	}
	for _, hit := range answer.Entries {
		hit.Cursor = "" // there is no next page
		object.Entries = append(object.Entries, toHitJSON(hit))
	}
	return object
}
