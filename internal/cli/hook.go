package cli

import (
	"github.com/spf13/cobra"

	"nacre/internal/setup"
	"nacre/internal/source/shell"
)

func (a *app) hookCommand() *cobra.Command {
	return group("hook", "Record a shell's commands as they run",
		shellCommand("install", "Add the hook to a shell's rc file", "  nacre hook install zsh", a.installShellHook),
		shellCommand("uninstall", "Take the hook out again", "  nacre hook uninstall zsh", uninstallShellHook),
	)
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
