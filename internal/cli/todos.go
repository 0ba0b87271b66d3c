package cli

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/notes"
	"nacre/internal/tools"
	"nacre/internal/visible"
)

func (a *app) todosCommand() *cobra.Command {
	var dir string
	var asJSON bool
	// Each command prints the TODOs that its work gives.
	run := func(work func(*notes.Book, []string) ([]notes.Todo, error)) func(*cobra.Command, []string) error {
		return func(_ *cobra.Command, args []string) error {
			book, err := tools.OpenNotes(a.dirs, dir)
			if err != nil {
				return err
			}
			todos, err := work(book, args)
			if err != nil {
				return err
			}
			return printing(func(out *bufio.Writer) error { return printTodos(out, todos, asJSON) })
		}
	}
	cmd := &cobra.Command{
		Use:   "todos",
		Short: "List this project's TODOs, yours and your agents'",
		Args:  cobra.NoArgs,
		RunE:  run(func(book *notes.Book, _ []string) ([]notes.Todo, error) { return book.Todos() }),
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "add TEXT",
		Short: "Add a TODO",
		Args:  cobra.MinimumNArgs(1),
		RunE: run(func(book *notes.Book, words []string) ([]notes.Todo, error) {
			todo, err := book.AddTodo(strings.Join(words, " "), notes.ByUser)
			return []notes.Todo{todo}, err
		}),
	}, &cobra.Command{
		Use:   "set ID " + strings.Join(notes.Statuses(), "|"),
		Short: "Change a TODO's status",
		Args:  cobra.ExactArgs(2),
		RunE: run(func(book *notes.Book, args []string) ([]notes.Todo, error) {
			todo, err := book.SetStatus(args[0], args[1])
			if !slices.Contains(notes.Statuses(), args[1]) {
				err = usageError{err}
			}
			return []notes.Todo{todo}, err
		}),
	})
	cmd.PersistentFlags().StringVar(&dir, "dir", "", "The project that holds `DIR`, instead of this one.")
	cmd.PersistentFlags().BoolVar(&asJSON, "json", false, "Print one JSON object a line.")
	return cmd
}

func printTodos(out *bufio.Writer, todos []notes.Todo, asJSON bool) error {
	paint := painter()
	for _, todo := range todos {
		if asJSON {
			if err := printJSON(out, todo); err != nil {
				return err
			}
			continue
		}
		facts := fmt.Sprintf("%3s  %-11s  %-5s  ", visible.Line(todo.ID), todo.Status, visible.Line(todo.Source))
		fmt.Fprintln(out, paint(dim, facts)+strings.ReplaceAll(visible.Text(todo.Text), "\n", "\n"+strings.Repeat(" ", len(facts))))
	}
	return nil
}
