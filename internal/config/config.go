// Package config finds nacre's directories and reads its settings.
//
// A setting is a field of [Config]: its key, environment variable and help all
// follow from the field's tags.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"nacre/internal/safefile"
)

// Config holds every setting.
type Config struct {
	History   History   `toml:"history"`
	Scrub     Scrub     `toml:"scrub"`
	Picker    Picker    `toml:"picker"`
	Output    Output    `toml:"output"`
	Threads   Threads   `toml:"threads"`
	Semantic  Semantic  `toml:"semantic"`
	Assistant Assistant `toml:"assistant"`
	LLM       LLM       `toml:"llm"`
	Gateway   Gateway   `toml:"gateway"`
}

// History says which commands are kept.
type History struct {
	Discover   bool     `toml:"discover" help:"Find the usual history files and databases, and follow them."`
	Ignore     []string `toml:"ignore" regexp:"true" help:"Commands that match one of these regular expressions are not kept."`
	IgnoreDirs []string `toml:"ignore_dirs" help:"Commands run in or below one of these directories are not kept. ~ and * work."`
}

// Scrub holds the user's additions to the scrubber's rules.
type Scrub struct {
	Patterns   []string `toml:"patterns" regexp:"true" help:"Regular expressions to mask: the first group, or else the whole match."`
	Exceptions []string `toml:"exceptions" regexp:"true" help:"A would-be secret that one of these regular expressions matches in full is kept."`
}

// Picker configures Ctrl-R.
type Picker struct {
	CtrlR       bool   `toml:"ctrl_r" help:"Bind Ctrl-R."`
	UpArrow     bool   `toml:"up_arrow" help:"Open the picker with the up arrow too."`
	EnterRuns   bool   `toml:"enter_runs" help:"Enter runs the command instead of putting it on the prompt."`
	Keymap      string `toml:"keymap" choices:"auto,emacs,vi" help:"Editing keys; auto follows the shell."`
	Autosuggest bool   `toml:"autosuggest" help:"Let zsh-autosuggestions draw on nacre's history."`
}

// Vi says whether to edit with vi's keys, given whether the shell does.
func (p Picker) Vi(inShell bool) bool { return p.Keymap == "vi" || p.Keymap == "auto" && inShell }

// Output says whether what commands print is kept, and for how long.
type Output struct {
	Enabled    bool `toml:"enabled" help:"Keep what commands print. nacre config enable output sets it."`
	MaxRunMB   int  `toml:"max_run_mb" positive:"true" help:"Of a longer output, only the start and the end are kept."`
	MaxTotalMB int  `toml:"max_total_mb" positive:"true" help:"The oldest output expires when all of it takes more disk than this."`
	MaxAgeDays int  `toml:"max_age_days" positive:"true" help:"Output expires after this many days, unless it is part of a thread. Its run stays."`
}

// RunBytes is the most that is kept of one run's output.
func (o Output) RunBytes() int { return min(o.MaxRunMB, 1<<10) << 20 }

// Defaults are the settings of a user who has changed none.
func Defaults() Config {
	return Config{
		History:   History{Discover: true},
		Picker:    Picker{CtrlR: true, Keymap: "auto"},
		Semantic:  defaultSemantic(),
		Output:    Output{MaxRunMB: 4, MaxTotalMB: 2048, MaxAgeDays: 365},
		Assistant: defaultAssistant(),
		LLM:       defaultLLM(),
	}
}

// Load reads config.toml, if there is one, and then the NACRE_ variables.
func Load(dirs Dirs) (Config, error) {
	text, err := safefile.ReadText(dirs.ConfigFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Config{}, err
	}
	cfg, err := Parse(text)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", dirs.ConfigFile(), err)
	}
	for _, key := range cfg.Keys() {
		if value := os.Getenv(key.Variable()); value != "" {
			if err := key.Set(value); err != nil {
				return Config{}, fmt.Errorf("%s: %w", key.Variable(), err)
			}
		}
	}
	cfg.LLM.Codex.LoginFile = dirs.CodexLoginFile()
	return cfg, nil
}

// Parse reads the text of a config file. An unknown key is an error, since a
// misspelt ignore rule would otherwise let through what it was meant to hide.
func Parse(text []byte) (Config, error) {
	cfg := Defaults()
	if len(text) == 0 {
		return cfg, nil
	}
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&cfg)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return cfg, fmt.Errorf("line %d: %w", line, cfg.unknownKey(strings.Join(unknown.Errors[0].Key(), ".")))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return cfg, fmt.Errorf("line %d: %s", line, strings.TrimPrefix(syntax.Error(), "toml: "))
	}
	if err != nil {
		return cfg, err
	}
	for alias, model := range cfg.LLM.Models {
		if model == nil { // an empty table
			cfg.LLM.Models[alias] = &NamedModel{}
		}
	}
	for _, key := range cfg.Keys() {
		if err := key.check(); err != nil {
			return cfg, err
		}
	}
	return cfg, nil
}
