package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"nacre/internal/background"
	"nacre/internal/ingest"
	"nacre/internal/safefile"
	"nacre/internal/visible"
)

func (a *app) maintainCommand() *cobra.Command {
	var detached bool
	cmd := &cobra.Command{
		Use:   "maintain",
		Short: "Do all background work now, and return when it is done",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			lock := background.Lock(a.dirs)
			defer lock.Close()
			if detached {
				// Whoever looks to see if one is running holds the lock for an instant.
				ctx, cancel := context.WithTimeout(cmd.Context(), 50*time.Millisecond)
				defer cancel()
				if alone, _ := lock.TryLockContext(ctx, time.Millisecond); !alone {
					return nil
				}
			} else if err := os.MkdirAll(a.dirs.Data, safefile.DirMode); err != nil {
				return err
			} else if err := lock.Lock(); err != nil {
				return err
			}
			return a.withIngester(func(ingester *ingest.Ingester) error {
				report, err := ingester.Maintain()
				for _, file := range report.Files {
					if file.Err != nil {
						say("%s cannot be read: %s", visible.Path(file.Path), file.Err)
					}
				}
				if err != nil {
					return err
				}
				// Vectors can take minutes, and must not keep other work waiting.
				return errors.Join(lock.Unlock(), ingester.MaintainMeaning(cmd.Context(), !detached))
			})
		},
	}
	cmd.Flags().BoolVar(&detached, background.Flag, false, "")
	_ = cmd.Flags().MarkHidden(background.Flag) // the flag exists
	return cmd
}
