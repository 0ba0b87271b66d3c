package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"nacre/internal/recall"
	"nacre/internal/source/terminal"
	"nacre/internal/source/terminal/pane"
	"nacre/internal/tools"
	"nacre/internal/visible"
)

// paneJSON has null for what is unknown or hidden.
type paneJSON struct {
	ID      string  `json:"id"`
	Status  string  `json:"status"`
	Kind    string  `json:"kind"`
	Dir     *string `json:"cwd"`
	Project *string `json:"project"`
	Command *string `json:"command"`
	Startup *string `json:"startup"`
	Agent   *string `json:"agent"`
	Ports   []int   `json:"ports"`
	Exit    *int64  `json:"exit"`
	Tmux    *string `json:"tmux"`
}

func toPaneJSON(p pane.Pane) paneJSON {
	object := paneJSON{p.ID, p.Status, p.Kind, orNull(p.Dir), orNull(p.Project), orNull(p.Command), orNull(p.Startup), orNull(p.Agent), p.Ports, nil, orNull(p.Tmux)}
	if p.Exit.Known {
		object.Exit = &p.Exit.Value
	}
	return object
}

func (a *app) panesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "panes", Short: "List the open terminals and what each is running", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			terminal.RememberTmux(a.dirs)
			panes, err := recall.Panes(a.dirs)
			if err != nil {
				return err
			}
			if len(panes) == 0 && !asJSON {
				say("no terminal is open with nacre's hook; to add it, run: nacre setup")
			}
			return printing(func(out *bufio.Writer) error { return printPanes(out, panes, asJSON) })
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print one JSON object a line.")
	cmd.AddCommand(a.readPaneCommand())
	return cmd
}

func printPanes(out *bufio.Writer, panes []pane.Pane, asJSON bool) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, p := range panes {
		if asJSON {
			if err := printJSON(out, toPaneJSON(p)); err != nil {
				return err
			}
			continue
		}
		status, command := p.Status, visible.Line(p.Command)
		if p.Exit.Known {
			status += fmt.Sprint(" ", p.Exit.Value)
		}
		if p.Kind == pane.Command {
			command = visible.Line(p.Startup)
		}
		for _, port := range p.Ports {
			command += fmt.Sprint(" :", port)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", p.ID, status, cmp.Or(p.Agent, p.Kind), visible.Path(p.Dir), strings.TrimSpace(command))
	}
	return table.Flush()
}

func (a *app) readPaneCommand() *cobra.Command {
	call := &tools.PaneRead{}
	cmd := &cobra.Command{
		Use: "read ID", Short: "Print a terminal's recent text, as an agent sees it", Args: cobra.ExactArgs(1),
		Example: `  nacre panes read 4kq --wait-for "Listening on"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			call.ID = args[0]
			text, err := call.Run(cmd.Context(), &tools.Env{Dirs: a.dirs})
			if err == nil {
				_, err = fmt.Print(text)
			}
			return err
		},
	}
	addFlags(cmd, call.Params(), "pane_id")
	return cmd
}
