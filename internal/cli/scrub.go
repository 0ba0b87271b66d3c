package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"nacre/internal/config"
	"nacre/internal/ingest"
	"nacre/internal/scrub"
	"nacre/internal/setup"
	"nacre/internal/visible"
)

// maxScrubbedCommand is generous, since a whole history file may be piped in.
const maxScrubbedCommand = 64 << 20

func (a *app) scrubCommand() *cobra.Command {
	var as string
	cmd := group("scrub", "Copy standard input to standard output with its secrets masked",
		a.scrubRuleCommand("add PATTERN", "Add a regular expression to mask, and apply it to what is stored", cobra.ExactArgs(1)),
		a.scrubRuleCommand("apply", "Apply the patterns in your settings to what is stored", cobra.NoArgs))
	cmd.Example = "  env | nacre scrub\n  nacre scrub add 'acme_[0-9a-f]{32}'"
	cmd.RunE = func(*cobra.Command, []string) error {
		if as != "command" && as != "output" {
			return usagef("--as is command or output, not %q", as)
		}
		cfg, err := config.Load(a.dirs)
		if err != nil {
			return err
		}
		scrubber, err := scrub.New(scrub.Rules(cfg.Scrub))
		if err != nil {
			return err
		}
		if as == "output" {
			writer := scrubber.NewWriter(os.Stdout)
			_, err := io.Copy(writer, os.Stdin)
			return errors.Join(err, writer.Close())
		}
		command, err := io.ReadAll(io.LimitReader(os.Stdin, maxScrubbedCommand+1))
		if err != nil {
			return err
		}
		if len(command) > maxScrubbedCommand {
			return fmt.Errorf("the input is over %d MB; --as output takes any size", maxScrubbedCommand>>20)
		}
		_, err = io.WriteString(os.Stdout, scrubber.Command(string(command)).String())
		return err
	}
	cmd.Flags().StringVar(&as, "as", "output", "What the text is: command or output.")
	completeFlag(cmd, "as", []string{"command", "output"})
	return cmd
}

func (a *app) scrubRuleCommand(use, short string, args cobra.PositionalArgs) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Long:  short + ".\nIt first shows what would change, because masking cannot be undone.",
		Args:  args,
		RunE: func(_ *cobra.Command, added []string) error {
			return a.withIngester(func(ingester *ingest.Ingester) error { return a.applyPatterns(ingester, added, yes) })
		},
	}
	addYesFlag(cmd, &yes)
	return cmd
}

func (a *app) applyPatterns(ingester *ingest.Ingester, added []string, yes bool) error {
	rules := scrub.Rules(ingester.Config.Scrub)
	added = slices.DeleteFunc(added, func(pattern string) bool { return slices.Contains(rules.Patterns, pattern) })
	const setting = "scrub.patterns"
	// The variable's patterns would be saved over the file's.
	if key, _ := ingester.Config.Key(setting); len(added) > 0 && os.Getenv(key.Variable()) != "" {
		return fmt.Errorf("%s is set here, and takes the place of the saved patterns; unset it, or put the pattern in it and run: nacre scrub apply", key.Variable())
	}
	rules.Patterns = slices.Concat(rules.Patterns, added)
	scrubber, err := scrub.New(rules)
	if err != nil {
		return usageError{err}
	}
	if _, err := ingester.CatchUp(); err != nil {
		return err
	}
	changes, err := ingester.Preview(scrubber)
	if err != nil {
		return err
	}
	printChanges(changes)
	if len(changes) > 0 {
		if err := confirm(yes, "Mask these for good?", false); err != nil {
			return err
		}
	}
	if len(added) > 0 {
		list, _ := json.Marshal(rules.Patterns) // a JSON array of strings is TOML too
		if err := setup.SetSetting(a.dirs, setting, string(list)); err != nil {
			return err
		}
	}
	if err := ingester.Reload(); err != nil {
		return err
	}
	return ingester.Approve()
}

// printChanges shows only the result, so that the preview does not print the secrets.
func printChanges(changes []ingest.Change) {
	const most, longest = 20, 200
	clearProgress()
	fmt.Printf("%s would change\n", visible.Count(len(changes), "stored text"))
	for _, change := range changes[:min(most, len(changes))] {
		fmt.Println("    " + visible.Line(visible.Cut(change.Scrubbed.String(), longest)))
	}
	if len(changes) > most {
		fmt.Printf("and %d more\n", len(changes)-most)
	}
}
