package cli

import (
	"bufio"

	"github.com/spf13/cobra"

	"nacre/internal/notes"
	"nacre/internal/recall"
	"nacre/internal/source/histfile"
	"nacre/internal/task"
	"nacre/internal/tools"
)

func (a *app) briefCommand() *cobra.Command {
	var call tools.ProjectBriefing
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "brief",
		Short:   "Show where this project stands: what is running, passing and failing",
		Example: "  nacre brief\n  nacre brief --since yesterday --dir ~/src/api",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			call.SetCaller(recall.CallerInEnvironment())
			return a.withMemory(func(memory *recall.Memory) error {
				found, err := memory.Brief(call.BriefingRequest)
				if err != nil {
					return err
				}
				defer sayNotes(found.Notes)
				return printing(func(out *bufio.Writer) error {
					if asJSON {
						return printJSON(out, toBriefingJSON(found))
					}
					_, err := out.WriteString(forPeople().Briefing(found, tools.BriefingBytes))
					return err
				})
			})
		},
	}
	addFlags(cmd, call.Params())
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print one JSON object.")
	return cmd
}

type briefingJSON struct {
	Project  string             `json:"project"`
	Branch   string             `json:"branch,omitempty"`
	Commit   string             `json:"commit,omitempty"`
	Running  []paneJSON         `json:"running"`
	Commands []usualJSON        `json:"commands"`
	Failures []failureJSON      `json:"failures"`
	Flaky    []flakyJSON        `json:"flaky"`
	Ran      []histfile.RunJSON `json:"also_run"`
	Commits  []commitJSON       `json:"commits"`
	Threads  []any              `json:"threads"`
	Todos    []notes.Todo       `json:"todos"`
}

type usualJSON struct {
	histfile.RunJSON
	Role        task.Role         `json:"role"`
	Result      recall.Result     `json:"result"`
	Changed     *int              `json:"files_changed"`
	Checked     bool              `json:"all_files_checked"`
	FailedLater *histfile.RunJSON `json:"failed_later"`
}

type failureJSON struct {
	histfile.RunJSON
	Error []string `json:"error"`
}

type flakyJSON struct {
	histfile.RunJSON
	Runs     int `json:"runs"`
	Failures int `json:"failures"`
}

func toBriefingJSON(b recall.Briefing) briefingJSON {
	return briefingJSON{
		Project: b.Project, Branch: b.Branch, Commit: b.Commit, Running: converted(b.Running, toPaneJSON),
		Commands: converted(b.Commands, func(usual recall.Usual) usualJSON {
			object := usualJSON{RunJSON: histfile.ToJSON(usual.Last), Role: usual.Role, Result: usual.Result, Checked: usual.Checked}
			if usual.FailedLater != nil {
				object.FailedLater = new(histfile.ToJSON(*usual.FailedLater))
			}
			if usual.Checked || len(usual.Changed) > 0 {
				object.Changed = new(len(usual.Changed))
			}
			return object
		}),
		Failures: converted(b.Failures, func(f recall.OpenFailure) failureJSON { return failureJSON{histfile.ToJSON(f.Run), f.Error} }),
		Flaky:    converted(b.Flaky, func(f recall.Flaky) flakyJSON { return flakyJSON{histfile.ToJSON(f.Failure), f.Runs, f.Failures} }),
		Ran:      converted(b.Ran, histfile.ToJSON), Commits: converted(b.Commits, toCommitJSON), Threads: converted(b.Threads, toThreadJSON), Todos: b.Todos,
	}
}
