package setup

import (
	"errors"
	"regexp"
	"slices"

	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/setup/document"
	"nacre/internal/source/shell"
)

// CtrlROwner names the program that these shells' start-up files bind Ctrl-R to, if any.
func CtrlROwner(shells []shell.Shell) string {
	comments := regexp.MustCompile(`(?m)^\s*#.*$|^.*--disable-ctrl-r.*$`)
	owners := []struct{ name, sign string }{
		{"Atuin", `atuin"? init`},
		{"fzf", `fzf --(?:bash|zsh|fish)|\.fzf\.(?:bash|zsh)|fzf.*key[-_]bindings|plugins=\([^)]*\bfzf[\s)]`},
	}
	for _, owner := range owners {
		for _, sh := range shells {
			for _, file := range startupFiles(sh) {
				text, _ := safefile.ReadText(file)
				if regexp.MustCompile(owner.sign).Match(comments.ReplaceAll(text, nil)) {
					return owner.name
				}
			}
		}
	}
	return ""
}

// Chosen reports whether config.toml has a value for a key.
func Chosen(dirs config.Dirs, name string) bool {
	text, _ := safefile.ReadText(dirs.ConfigFile())
	doc, err := document.Parse(document.TOML, text)
	if err != nil {
		return false
	}
	_, chosen := doc.Get(config.Path(name)...)
	return chosen
}

// Choose makes a setting on the user's behalf, for UndoChoices to take back.
func Choose(dirs config.Dirs, name string, change func() error) error {
	return withLedger(func(l *ledger) error {
		l.expect(dirs.ConfigFile())
		if !Chosen(dirs, name) {
			l.Settings = append(l.Settings, setting{dirs.ConfigFile(), name})
		}
		return change()
	})
}

// setting is a key that setup put in a config file.
type setting struct{ File, Name string }

// UndoChoices takes back the settings that Choose made, and lists them.
func UndoChoices(dirs config.Dirs) (names []string, err error) {
	err = withLedger(func(l *ledger) (err error) {
		l.Settings = slices.DeleteFunc(l.Settings, func(made setting) bool {
			if made.File != dirs.ConfigFile() {
				return false
			}
			removed, failure := UnsetSetting(dirs, made.Name)
			if err = errors.Join(err, failure); removed {
				names = append(names, made.Name)
			}
			return failure == nil
		})
		if l.created(dirs.ConfigFile()) {
			_, failure := editFile(dirs.ConfigFile(), removeIfOnlyHeaders)
			err = errors.Join(err, failure)
		}
		l.release(dirs.ConfigFile())
		return err
	})
	return names, err
}

func removeIfOnlyHeaders(text []byte) ([]byte, error) {
	if regexp.MustCompile(`^(?:\s*\[\w+\])*\s*$`).Match(text) {
		return nil, errRemoveFile
	}
	return text, nil
}
