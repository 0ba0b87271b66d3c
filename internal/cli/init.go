package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/setup"
	"nacre/internal/source/shell"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init " + strings.Join(shell.Names(), "|"),
		Short: "Print a shell's hook, for its rc file to evaluate",
		Example: `  eval "$(nacre init bash)"
  eval "$(nacre init zsh)"
  nacre init fish | source`,
		ValidArgs: shell.Names(),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usagef("name one shell: %s", strings.Join(shell.Names(), ", "))
			}
			sh, err := shell.Named(args[0])
			if err != nil {
				return usageError{err}
			}
			binary, err := setup.Self()
			if err != nil {
				return err
			}
			_, err = fmt.Print(sh.Script(binary, a.dirs))
			return err
		},
	}
}
