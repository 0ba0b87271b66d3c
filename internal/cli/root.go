// Package cli is the command line: it parses, calls and prints.
//
// Results go to standard output and everything else to standard error. The exit
// status is 0 for success, 1 for a failure and 2 for wrong usage.
package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"nacre/internal/config"
	"nacre/internal/visible"
)

// app is what every command starts from.
type app struct {
	dirs    config.Dirs // set once the flags are parsed
	started bool        // until then, any error is one of usage
}

// commands is the table of subcommands.
func (a *app) commands() map[string]func() *cobra.Command {
	return map[string]func() *cobra.Command{
		"setup":    a.setupCommand,
		"config":   a.configCommand,
		"mcp":      a.mcpCommand,
		"search":   a.searchCommand,
		"output":   a.outputCommand,
		"threads":  a.threadsCommand,
		"todos":    a.todosCommand,
		"ask":      a.askCommand,
		"ai":       a.aiCommand,
		"allow":    a.allowCommand,
		"gateway":  a.gatewayCommand,
		"fix":      a.fixCommand,
		"brief":    a.briefCommand,
		"panes":    a.panesCommand,
		"run":      a.runCommand,
		"import":   a.importCommand,
		"export":   a.exportCommand,
		"scrub":    a.scrubCommand,
		"forget":   a.forgetCommand,
		"pause":    a.pauseCommand,
		"resume":   a.resumeCommand,
		"stats":    a.statsCommand,
		"doctor":   a.doctorCommand,
		"maintain": a.maintainCommand,
		"init":     a.initCommand,
		"hook":     a.hookCommand,
		"version":  versionCommand,
	}
}

// subcommandsFor builds only the subcommand that args name, if they do: all would take a tenth of a quick command's time.
func (a *app) subcommandsFor(args []string) (built []*cobra.Command) {
	if len(args) > 2 && args[0] == "--root" {
		args = args[2:]
	}
	commands := a.commands()
	if len(args) > 0 && commands[args[0]] != nil {
		return []*cobra.Command{commands[args[0]]()}
	}
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		built = append(built, commands[name]())
	}
	return built
}

// usageError is a mistake in the command line that only a command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitStatus ends the program with that status and no message.
type exitStatus int

func (status exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(status)) }

// Main runs a command line and gives its exit status.
func Main(args []string) int {
	a := &app{}
	root := a.rootCommand(args)
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	say("%s", err)
	if _, ok := errors.AsType[usageError](err); ok || !a.started {
		fmt.Fprintf(os.Stderr, "see: %s --help\n", strings.TrimSuffix(cmd.CommandPath(), " help"))
		return 2
	}
	return 1
}

// Tree gives every command, for the manual.
func Tree() *cobra.Command { return new(app).rootCommand(nil) }

func (a *app) rootCommand(args []string) *cobra.Command {
	var rootDir string
	root := &cobra.Command{
		Use:           "nacre",
		Short:         "A terminal's memory, for you and your coding agents",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}
			a.started = true
			if a.dirs, err = config.FindDirs(rootDir); err != nil {
				return err
			}
			return a.dirs.ActAsOwner()
		},
	}
	root.PersistentFlags().StringVar(&rootDir, "root", "", "Keep settings, data and cache in `DIR` (also NACRE_ROOT).")
	root.PersistentFlags().BoolP("help", "h", false, "Print this help.")
	root.Flags().BoolP("version", "v", false, "Print the version.")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && cmd.Flags().NArg() > 0 {
			return fmt.Errorf("%w; if it is part of the text, put -- before the text", err)
		}
		return err
	})
	root.AddCommand(a.subcommandsFor(args)...)
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, topic []string) error { // so that an unknown one is wrong usage
			_, _, err := root.Find(topic)
			return err
		}
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = showHelp // so that an unknown shell is wrong usage
		for _, shell := range completion.Commands() {
			shell.Flags().Lookup("no-descriptions").Usage = "Complete without descriptions."
		}
	}
	return root
}

// group makes a command that only holds others, and refuses an unknown one.
func group(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  showHelp,
	}
	cmd.AddCommand(children...)
	return cmd
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

// say tells the user something that is not a result.
func say(format string, args ...any) {
	clearProgress()
	fmt.Fprintln(os.Stderr, "nacre: "+visible.Text(fmt.Sprintf(format, args...)))
}

func sayNotes(notes []string) {
	for _, note := range notes {
		say("%s", note)
	}
}
