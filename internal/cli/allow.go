package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/assistant"
	"nacre/internal/visible"
)

func (a *app) allowCommand() *cobra.Command {
	var yes, revoke bool
	cmd := &cobra.Command{
		Use:   "allow [FILE...]",
		Short: "Let a project's TERMINAL.md and skills run their commands",
		Long: `Show the commands in the TERMINAL.md files and skills that apply in this directory, or
in those named, and approve them. A file that changes needs approval again.`,
		RunE: func(_ *cobra.Command, paths []string) error {
			documents, warnings, err := assistant.Documents(a.dirs)
			if sayNotes(warnings); err == nil && len(paths) > 0 {
				documents, err = documentsNamed(documents, paths)
			}
			if err != nil {
				return err
			}
			if revoke {
				return revokeAll(documents)
			}
			return approveAll(slices.DeleteFunc(documents, func(d *assistant.Document) bool { return !d.Pending() }), yes)
		},
	}
	addYesFlag(cmd, &yes)
	cmd.Flags().BoolVar(&revoke, "revoke", false, "Take the approvals back.")
	return cmd
}

func documentsNamed(documents []*assistant.Document, paths []string) (named []*assistant.Document, err error) {
	for _, path := range paths {
		wanted, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(documents, func(d *assistant.Document) bool {
			info, err := os.Stat(d.Path)
			return err == nil && os.SameFile(info, wanted)
		})
		if i < 0 {
			return nil, fmt.Errorf("%s is not a TERMINAL.md or a skill that applies in this directory; run nacre allow from its project", path)
		}
		named = append(named, documents[i])
	}
	return named, nil
}

func approveAll(pending []*assistant.Document, yes bool) error {
	if len(pending) == 0 {
		say("no file here has commands that wait for approval")
		return nil
	}
	for _, d := range pending {
		fmt.Println(visible.Path(d.Path), "runs:")
		for _, command := range d.Commands() {
			fmt.Println("  $", strings.ReplaceAll(visible.Text(command), "\n", "\n    "))
		}
	}
	if err := confirm(yes, "Let the assistant run these whenever it starts in or below that directory?", false); err != nil {
		return err
	}
	for _, d := range pending {
		if err := d.Approve(); err != nil {
			return err
		}
		fmt.Println("allowed", visible.Path(d.Path))
	}
	return nil
}

func revokeAll(documents []*assistant.Document) (failures error) {
	for _, d := range documents {
		revoked, err := d.Revoke()
		if failures = errors.Join(failures, err); revoked {
			fmt.Println("revoked", visible.Path(d.Path))
		}
	}
	return failures
}
