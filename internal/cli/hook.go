package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/setup"
	"nacre/internal/source/agent"
	"nacre/internal/source/shell"
)

func (a *app) hookCommand() *cobra.Command {
	return group("hook", "Record a shell's or a coding agent's commands as they run",
		hookChange("install", "Add the hook to a shell's rc file or an agent's settings", a.installShellHook, a.installAgentHook),
		hookChange("uninstall", "Take the hook out again", uninstallShellHook, uninstallAgentHook),
		a.hookRecordCommand(),
	)
}

func hookChoices(separator string) string {
	names := shell.Names()
	for _, each := range agent.Hooks() {
		names = append(names, each.Name)
	}
	return strings.Join(names, separator)
}

func hookChange(verb, short string, forShell func(shell.Shell) error, forAgent func(agent.Hook) error) *cobra.Command {
	return &cobra.Command{
		Use:     verb + " SHELL|AGENT",
		Short:   short,
		Example: fmt.Sprintf("  nacre hook %s zsh\n  nacre hook %[1]s claude-code", verb),
		Long:    short + ".\n\nThe names are " + hookChoices(", ") + ".",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return strings.Fields(hookChoices(" ")), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usagef("name one shell or agent: %s", hookChoices(", "))
			}
			if sh, err := shell.Named(args[0]); err == nil {
				return forShell(sh)
			}
			found, err := findAgentHook(args[0])
			if err != nil {
				return err
			}
			return forAgent(found)
		},
	}
}

func (a *app) installShellHook(sh shell.Shell) error {
	binary, err := setup.Self()
	if err != nil {
		return err
	}
	changed, err := setup.InstallShellHook(sh, binary, a.dirs)
	for _, file := range changed {
		say("put the hook in %s", file)
	}
	switch {
	case err != nil:
		return err
	case len(changed) == 0:
		say("%s has the hook already", sh.Name)
	default:
		say("open a new terminal to start recording")
	}
	return nil
}

func uninstallShellHook(sh shell.Shell) error {
	changed, err := setup.UninstallShellHook(sh)
	for _, file := range changed {
		say("took the hook out of %s", file)
	}
	if err != nil {
		return err
	}
	left := setup.HookedFiles(sh)
	for _, file := range left {
		say("%s has a \"nacre init\" line of your own; remove it to stop recording", file)
	}
	if len(changed)+len(left) == 0 {
		say("%s has no hook", sh.Name)
	}
	return nil
}
