package cli

import (
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"nacre/internal/ingest"
	"nacre/internal/mcp"
	"nacre/internal/recall"
	"nacre/internal/tools"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := group("mcp", "Serve your history to coding agents, on standard input and output", a.mcpInstallCommands()...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if isTerminal(os.Stdin) {
			say("this is a server for an agent to start; to register it, press Ctrl-C and run: nacre mcp install")
		}
		debug.SetMemoryLimit(24 << 20) // it lives as long as the agent, so garbage should not pile up
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		// Left open, since a call may still be running; the store needs no closing to be sound.
		env := &tools.Env{Dirs: a.dirs, Memory: recall.New(a.dirs, ingest.Bounded)}
		env.Memory.WatchTranscripts()
		return mcp.Serve(ctx, env, version(), os.Stdin, os.Stdout)
	}
	return cmd
}
