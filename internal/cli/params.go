package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/tools"
)

// flagValue lets a tool's argument be a flag.
type flagValue struct{ tools.Value }

func (flagValue) String() string { return "" } // the help states the default

func (v flagValue) Type() string {
	return strings.NewReplacer("boolean", "bool", "integer", "int").Replace(v.Schema()["type"].(string))
}

// addFlags makes flags of a tool's arguments, but for those that the command takes as plain arguments.
func addFlags(cmd *cobra.Command, params []tools.Param, plain ...string) {
	for _, param := range params {
		if slices.Contains(plain, param.Name) {
			continue
		}
		name, help := strings.ReplaceAll(param.Name, "_", "-"), param.Help
		if param.Choices != nil {
			help = "One of " + strings.Join(param.Choices, ", ") + ". " + help
		}
		shorthand := ""
		if len(name) == 1 {
			shorthand = name
		}
		flag := cmd.Flags().VarPF(flagValue{param.Value}, name, shorthand, help)
		if _, isSwitch := param.Value.(tools.Switch); isSwitch {
			flag.NoOptDefVal, flag.DefValue = "true", "false"
		}
		if param.Choices != nil {
			completeFlag(cmd, name, param.Choices)
		}
	}
}

func completeFlag(cmd *cobra.Command, name string, choices []string) {
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}
