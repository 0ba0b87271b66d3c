package setup

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"nacre/internal/config"
	"nacre/internal/setup/document"
)

// SetSetting writes one key of config.toml, from a value as a person types it.
// The file's other values may be wrong, so that they can be repaired one by one.
func SetSetting(dirs config.Dirs, name, value string) error {
	cfg := config.Defaults()
	key, err := cfg.Key(name)
	if err == nil {
		err = key.Set(value)
	}
	if err != nil {
		return err
	}
	_, err = editSetting(dirs, name, func(doc *document.Document, path []string) error { return doc.Set(path, key.Value()) })
	return err
}

// UnsetSetting removes one key from config.toml, and says whether it was there.
// The key may be one that nacre does not know, but not a whole section that it does.
func UnsetSetting(dirs config.Dirs, name string) (removed bool, err error) {
	cfg := config.Defaults()
	section := slices.ContainsFunc(cfg.Keys(), func(key config.Key) bool { return strings.HasPrefix(key.Name, name+".") })
	return editSetting(dirs, name, func(doc *document.Document, path []string) error {
		value, _ := doc.Get(path...)
		if _, table := value.(map[string]any); table && section {
			return nil
		}
		return doc.Remove(path, 0)
	})
}

func editSetting(dirs config.Dirs, name string, change func(*document.Document, []string) error) (bool, error) {
	path := config.Path(name)
	return editFile(dirs.ConfigFile(), func(old []byte) ([]byte, error) {
		doc, err := document.Parse(document.TOML, old)
		if fault, ok := errors.AsType[*document.SyntaxError](err); ok {
			if doc = withoutBadValue(old, fault.Line, path); doc != nil {
				err = nil
			}
		}
		if err != nil {
			return nil, err
		}
		err = change(doc, path)
		return doc.Bytes(), err
	})
}

// withoutBadValue parses a file whose only fault is path's value on that line,
// such as a word without its quotes. It gives nil if the fault is another.
func withoutBadValue(text []byte, line int, path []string) *document.Document {
	const standIn = "\x00"
	lines := bytes.SplitAfter(text, []byte("\n"))
	if line > len(lines) {
		return nil
	}
	key, value, found := strings.Cut(string(lines[line-1]), "=")
	if !found {
		return nil
	}
	value, _, _ = strings.Cut(value, " #")
	rest := lines[line-1][len(key)+len("=")+len(strings.TrimRight(value, " \t\r\n")):]
	lines[line-1] = slices.Concat([]byte(key+"= "+document.TOMLValue(standIn)), rest)
	doc, err := document.Parse(document.TOML, bytes.Join(lines, nil))
	if err != nil || !doc.Holds(path, standIn) {
		return nil
	}
	return doc
}
