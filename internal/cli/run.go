package cli

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"nacre/internal/config"
	"nacre/internal/source/shell"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run -- COMMAND [ARGUMENT...]", Short: "Run one command from a script or cron job, and record it with its output",
		Example: "  nacre run -- make test\n  nacre run -- sh -c 'backup.sh && upload.sh'",
		Args:    cobra.MinimumNArgs(1),
		// Unlike other commands, this one keeps its privileges until the child has them.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			a.started = true
			a.dirs, err = config.FindDirs(cmd.Flag("root").Value.String())
			return err
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if settings, err := config.Load(a.dirs); err != nil {
				say("%s; this run is not recorded", err)
			} else if !settings.Output.Enabled && isTerminal(os.Stderr) {
				say("this run is recorded without its output; to keep that too, run: nacre config enable output")
			}
			status, err := shell.Run(a.dirs, args)
			if err != nil {
				say("%s", err)
				if status = 126; errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
					status = 127 // as in a shell
				}
			}
			return exitStatus(status)
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}
