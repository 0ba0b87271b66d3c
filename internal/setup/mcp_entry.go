package setup

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nacre/internal/config"
	"nacre/internal/setup/document"
	"nacre/internal/source/agent"
)

const (
	serverName = "nacre"
	rootFlag   = "--root"
)

// Server is what an agent is told to start.
type Server struct {
	Binary string // absolute; see [Self]
	Dirs   config.Dirs
}

// pins are what leads the server to this store although its client passes on
// little environment: --root, or else each XDG variable that makes a difference.
func (s Server) pins() map[string]string {
	if s.Dirs.Root != "" {
		return map[string]string{rootFlag: s.Dirs.Root}
	}
	pins := map[string]string{}
	for variable, usual := range map[string]string{"XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share", "XDG_CACHE_HOME": ".cache"} {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) && filepath.Clean(dir) != config.Home(usual) {
			pins[variable] = dir
		}
	}
	return pins
}

// entryNote is the ledger's memory of one entry.
type entryNote struct {
	Agent  string           `json:"agent"`
	Origin *document.Origin `json:"origin,omitempty"` // nil if the user wrote the entry
	Pins   []string         `json:"pins,omitempty"`   // ours to drop, unlike any that the user added
}

// Snippet gives the text of a file that holds only the server's entry.
func (s Server) Snippet(shape agent.MCP) (string, error) {
	doc, err := document.Parse(document.Format(shape.Format), nil)
	if err == nil {
		_, err = findEntry(doc, shape).register(s, entryNote{})
	}
	if err != nil {
		return "", err
	}
	return string(doc.Bytes()), nil
}

// entry is nacre's place in one file's list of servers.
type entry struct {
	doc   *document.Document
	shape agent.MCP
	path  []string
	found bool
}

func findEntry(doc *document.Document, shape agent.MCP) entry {
	for _, table := range shape.Tables {
		path := append(slices.Clone(table), serverName)
		if _, found := doc.Get(path...); found {
			return entry{doc, shape, path, true}
		}
	}
	return entry{doc, shape, append(slices.Clone(shape.Tables[0]), serverName), false}
}

func (e entry) at(keys ...string) []string { return slices.Concat(e.path, keys) }

func (e entry) get(key string) any {
	value, _ := e.doc.Get(e.at(key)...)
	return value
}

// argv gives the entry's command and its arguments.
func (e entry) argv() []string {
	var argv []string
	for _, value := range []any{e.get("command"), e.get("args")} {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		for _, item := range items {
			if text, ok := item.(string); ok {
				argv = append(argv, text)
			}
		}
	}
	return argv
}

// foreign says that the name is taken by a remote server, which nacre never is.
func (e entry) foreign() bool {
	return e.get("command") == nil && (e.get("url") != nil || e.get("httpUrl") != nil || e.get("serverUrl") != nil)
}

func (e entry) disabled() bool { return e.get("enabled") == false || e.get("disabled") == true }

// register adds the entry, or brings its command and pins up to date and keeps the rest.
func (e entry) register(server Server, old entryNote) (entryNote, error) {
	if e.foreign() {
		return old, errors.New("it lists another server by the name of nacre; rename that one")
	}
	pins := server.pins()
	note := entryNote{Origin: old.Origin, Pins: slices.Sorted(maps.Keys(pins))}
	fields := e.commandFields(server, slices.Contains(old.Pins, rootFlag))
	if e.get("command") == nil {
		for _, extra := range e.shape.Extra {
			if e.get(extra.Key) == nil {
				fields = append(fields, document.Field(extra))
			}
		}
	}
	var env document.Table
	for _, name := range note.Pins {
		if name != rootFlag {
			env = append(env, document.Field{Key: name, Value: pins[name]})
		}
	}
	if !e.found {
		if env != nil {
			fields = append(fields, document.Field{Key: e.shape.Env, Value: env})
		}
		origin, err := e.doc.Add(e.path, fields)
		note.Origin = &origin
		return note, err
	}
	for _, field := range fields {
		if err := e.doc.Set(e.at(field.Key), field.Value); err != nil {
			return old, err
		}
	}
	return note, e.updateEnv(env, old.Pins)
}

func (e entry) updateEnv(env document.Table, oldPins []string) error {
	for _, field := range env {
		if err := e.doc.Set(e.at(e.shape.Env, field.Key), field.Value); err != nil {
			return err
		}
	}
	for _, name := range oldPins {
		if name == rootFlag || slices.ContainsFunc(env, func(field document.Field) bool { return field.Key == name }) {
			continue
		}
		if err := e.doc.Remove(e.at(e.shape.Env, name), len(e.path)); err != nil {
			return err
		}
	}
	return nil
}

// commandFields keeps the user's own arguments to nacre, but not those of some other command.
func (e entry) commandFields(server Server, rootIsOurs bool) document.Table {
	args := []string{"mcp"}
	if old := e.argv(); slices.Contains(old, "mcp") {
		at := slices.Index(old, "mcp")
		start := slices.IndexFunc(old[:at], func(arg string) bool { return strings.HasPrefix(arg, rootFlag) })
		if start < 0 {
			start = at
		}
		args = old[start:]
	}
	if root := server.Dirs.Root; root != "" || rootIsOurs {
		args = withRoot(args, root)
	}
	if e.shape.Argv {
		return document.Table{{Key: "command", Value: append([]string{server.Binary}, args...)}}
	}
	return document.Table{{Key: "command", Value: server.Binary}, {Key: "args", Value: args}}
}

// withRoot puts root in place of any --root in args; an empty one just removes it.
func withRoot(args []string, root string) []string {
	var flag []string
	if root != "" {
		flag = []string{rootFlag, root}
	}
	for i, arg := range args {
		if arg == rootFlag {
			return slices.Concat(args[:i], flag, args[min(i+2, len(args)):])
		}
		if strings.HasPrefix(arg, rootFlag+"=") {
			return slices.Concat(args[:i], flag, args[i+1:])
		}
	}
	return slices.Concat(args, flag)
}

// unregister removes the entry from each table that has it.
func (e entry) unregister(note entryNote) error {
	for ; e.found && !e.foreign(); e = findEntry(e.doc, e.shape) {
		origin := document.Origin{Parents: len(e.path)}
		if note.Origin != nil && len(e.path) == len(e.shape.Tables[0])+1 {
			origin = *note.Origin
		}
		if err := e.doc.Withdraw(e.path, origin); err != nil {
			return err
		}
	}
	return nil
}
