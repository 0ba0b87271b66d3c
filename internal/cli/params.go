package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/ingest"
	"nacre/internal/recall"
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

// withMemory runs a one-shot command, which finishes catching up before it answers.
func (a *app) withMemory(work func(*recall.Memory) error) error {
	memory := recall.New(a.dirs, ingest.Finish)
	memory.OnProgress(showProgress)
	err := work(memory)
	clearProgress()
	if _, ok := errors.AsType[recall.ArgumentError](err); ok {
		err = usageError{err}
	}
	return errors.Join(err, memory.Close())
}

// withIngester runs a command whose job is to write.
func (a *app) withIngester(work func(*ingest.Ingester) error) error {
	ingester := ingest.New(a.dirs, ingest.Finish)
	if err := ingester.Reload(); err != nil {
		return err
	}
	ingester.BePatient()
	ingester.Progress = showProgress
	err := work(ingester)
	clearProgress()
	return errors.Join(err, ingester.Close())
}

func sayNotes(notes []string) {
	for _, note := range notes {
		say("%s", note)
	}
}
