package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/setup"
	"nacre/internal/setup/document"
	"nacre/internal/visible"
)

func (a *app) configCommand() *cobra.Command {
	return group("config", "Show and change settings", a.configGetCommand(), a.enableCommand(), a.disableCommand(), &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Change a setting, keeping the rest of the file as it is",
		Example: `  nacre config set picker.keymap vi
  nacre config set history.ignore '["^ls$", "^cd "]'`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: completeSetting,
		RunE:              func(_ *cobra.Command, args []string) error { return a.setSetting(args[0], args[1]) },
	}, &cobra.Command{
		Use:               "unset KEY",
		Short:             "Put a setting back to its default",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSetting,
		RunE:              func(_ *cobra.Command, args []string) error { return a.unsetSetting(args[0]) },
	}, &cobra.Command{
		Use:   "path",
		Short: "Print the path of the settings file",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { fmt.Println(a.dirs.ConfigFile()) },
	})
}

func (a *app) configGetCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "get [KEY]",
		Short:             "Print the value in force for one setting, or for all",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSetting,
		RunE:              func(_ *cobra.Command, args []string) error { return a.printSettings(args, asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print one JSON object a line.")
	return cmd
}

func (a *app) printSettings(names []string, asJSON bool) error {
	cfg, loadErr := config.Load(a.dirs)
	keys := cfg.Keys()
	if len(names) == 1 {
		key, err := cfg.Key(names[0])
		if err != nil {
			return usageError{err}
		}
		keys = []config.Key{key}
	}
	if loadErr != nil {
		return loadErr
	}
	for _, key := range keys {
		if _, err := fmt.Println(settingLine(key, len(names) == 1, asJSON)); err != nil {
			return err
		}
	}
	return nil
}

// settingLine gives a value alone in the form that config set takes.
func settingLine(key config.Key, alone, asJSON bool) string {
	value := withoutKeys(key)
	if list, ok := value.([]string); ok && list == nil {
		value = []string{}
	}
	switch text, isText := value.(string); {
	case asJSON:
		line, _ := json.Marshal(map[string]any{"key": key.Name, "value": value}) // these types always marshal
		return string(line)
	case !alone:
		return key.Name + " = " + document.TOMLValue(value)
	case isText:
		return visible.Line(text)
	}
	return document.TOMLValue(value)
}

// withoutKeys masks an API key or password that was written into a command, a URL or a header.
func withoutKeys(key config.Key) any {
	if !strings.HasPrefix(key.Name, "llm.") && !strings.HasPrefix(key.Name, "gateway.") {
		return key.Value()
	}
	scrubber := scrub.BuiltIn()
	switch value := key.Value().(type) {
	case string:
		return scrubber.Command(value).String()
	case []string:
		var headers []string
		for _, header := range value {
			headers = append(headers, scrubber.Output(header).String())
		}
		return headers
	}
	return key.Value()
}

func (a *app) setSetting(name, value string) error {
	cfg := config.Defaults()
	key, err := cfg.Key(name)
	if err == nil {
		err = key.Set(value)
	}
	if err != nil {
		return usageError{err}
	}
	if err := setup.SetSetting(a.dirs, name, value); err != nil {
		return err
	}
	a.warnAboutSettings(key)
	return nil
}

func (a *app) unsetSetting(name string) error {
	removed, err := setup.UnsetSetting(a.dirs, name)
	cfg := config.Defaults()
	key, unknown := cfg.Key(name)
	switch {
	case err != nil:
		return err
	case unknown != nil && !removed:
		return usageError{unknown}
	}
	a.warnAboutSettings(key)
	return nil
}

// warnAboutSettings says why a change that was saved may have no effect yet.
func (a *app) warnAboutSettings(changed config.Key) {
	if _, err := config.Load(a.dirs); err != nil {
		say("saved, but there is another fault: %s", err)
	} else if changed.Name != "" && os.Getenv(changed.Variable()) != "" {
		say("saved, but %s is set here and takes precedence", changed.Variable())
	}
}

func completeSetting(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	if cfg := config.Defaults(); len(args) == 0 {
		for _, key := range cfg.Keys() {
			names = append(names, cobra.CompletionWithDesc(key.Name, key.Help()))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
