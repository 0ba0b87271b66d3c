package cli

import "github.com/spf13/cobra"

func (a *app) gatewayCommand() *cobra.Command {
	return group("gateway", "Be the backend of Atuin's AI client, for one laptop or a team",
		a.gatewayServeCommand(),
		a.gatewayAuthCommand(),
		a.gatewayKeysCommand(),
		a.gatewayUsageCommand(),
	)
}
