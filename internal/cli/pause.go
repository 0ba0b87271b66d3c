package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"nacre/internal/config"
	"nacre/internal/ingest"
	"nacre/internal/privacy"
)

func (a *app) pauseCommand() *cobra.Command {
	return &cobra.Command{
		Use: "pause", Short: "Stop recording, in every shell, until you resume", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.setPaused(true, "recording is paused in every shell; to go on, run: nacre resume", "recording was already paused")
		},
	}
}

func (a *app) resumeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "resume", Short: "Record again after a pause", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.setPaused(false, "recording again", "recording was not paused")
		},
	}
}

func (a *app) setPaused(paused bool, done, unchanged string) error {
	// An entry without a time is judged by when its file was written, so files are read
	// on this side of the change. Pausing must work even when the store does not.
	if ingester := ingest.New(a.dirs, ingest.Finish); ingester.Reload() == nil {
		_, _ = ingester.CatchUp()
		_ = ingester.Close()
	}
	policy, err := privacy.Load(a.dirs, config.History{})
	if err != nil {
		return err
	}
	changed, err := policy.SetPaused(a.dirs, paused, time.Now())
	if err != nil {
		return err
	}
	if !changed {
		done = unchanged
	}
	say("%s", done)
	if paused && os.Getenv("NACRE_SESSION") == "" {
		say("another open shell with no hook and no times in its history may still save what you type there now")
	}
	return nil
}
