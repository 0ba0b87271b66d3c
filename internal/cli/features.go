package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// feature is a part of nacre that is off until the user turns it on. Its switch
// is the setting NAME.enabled.
type feature struct {
	name     string
	offer    string // one sentence, with which setup offers it
	enabled  string // what to tell the user afterwards
	disabled string
	// start, if set, does what the feature needs before it is of use. The setting is already saved.
	start func(*app) error
}

// features is the table of optional features.
func features() []feature {
	return []feature{{
		name:     "output",
		offer:    "Keep what commands print, scrubbed of secrets, so that you and your agents can read and search it.",
		enabled:  "output is kept in terminals that you open from now on; try: nacre output show last",
		disabled: "new terminals keep no output; what is stored can be read until it expires or you forget its runs",
	}, {
		name:     "threads",
		offer:    "Keep your coding agents' conversations and commands, scrubbed of secrets, so that any agent can pick up where another left off.",
		enabled:  "agents' threads are kept from now on, with those already on disk; try: nacre threads list",
		disabled: "no more of agents' threads is read; what is stored stays until you forget it",
		start:    (*app).startThreads,
	}, {
		name:     "semantic",
		offer:    "Find commands by what they do, with a model that runs on this machine; it downloads about 95 MB.",
		enabled:  "search by meaning is on; try: nacre search how did I free up disk space",
		disabled: "search by meaning is off; its model and vectors are kept for when you turn it on again",
		start:    (*app).startSemantic,
	}}
}

func (a *app) enableCommand() *cobra.Command {
	return featureCommand("enable", "Turn on an optional feature", a.enable)
}

func (a *app) disableCommand() *cobra.Command {
	return featureCommand("disable", "Turn off an optional feature", a.disable)
}

func featureCommand(verb, short string, change func(feature) error) *cobra.Command {
	var names []string
	var long strings.Builder
	for _, f := range features() {
		names = append(names, f.name)
		long.WriteString("\n  " + f.name + ": " + f.offer)
	}
	return &cobra.Command{
		Use:       verb + " " + strings.Join(names, "|"),
		Short:     short,
		Long:      short + ".\n" + long.String(),
		Args:      cobra.ExactArgs(1),
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			for _, f := range features() {
				if f.name == args[0] {
					return change(f)
				}
			}
			return usagef("there is no feature %q; the features are %s", args[0], strings.Join(names, ", "))
		},
	}
}

func (f feature) key() string { return f.name + ".enabled" }

func (a *app) enable(f feature) error {
	err := a.setSetting(f.key(), "true")
	if err == nil && f.start != nil {
		err = f.start(a)
	}
	if err == nil {
		say("%s", f.enabled)
	}
	return err
}

func (a *app) disable(f feature) error {
	err := a.setSetting(f.key(), "false")
	if err == nil {
		say("%s", f.disabled)
	}
	return err
}
