package setup

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nacre/internal/setup/document"
	"nacre/internal/source/agent"
	"nacre/internal/source/terminal"
)

// recorder is the program that a hook starts.
type recorder struct {
	Program string            `json:"program"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

func (s Server) recorder(hook agent.Hook) recorder {
	r := recorder{s.Binary, withRoot([]string{"hook", "record", hook.Name}, s.Dirs.Root), s.pins()}
	delete(r.Env, rootFlag)
	return r
}

// detach takes the whole event, and hands it to its arguments in the background. So it succeeds
// at once and in silence, whatever they do. It names no variable, which an agent might expand.
const detach = `exec >/dev/null 2>&1; set -- "$(cat)" "$@"; printf %s "$1" | (shift; exec "$@") &`

// commandLine suits any shell that an agent may give it to.
func (r recorder) commandLine() string {
	argv := []string{"/bin/sh", "-c", detach, serverName}
	if len(r.Env) > 0 {
		argv = append(argv, "env")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		argv = append(argv, name+"="+r.Env[name])
	}
	return terminal.Words(slices.Concat(argv, []string{r.Program}, r.Args))
}

// hookEntries is a settings file in Claude Code's shape: for each event, a list of groups of handlers.
type hookEntries struct {
	agent.Hook
	doc *document.Document
}

func parseHookEntries(hook agent.Hook, data []byte) (hookEntries, error) {
	doc, err := document.Parse(document.JSON, data)
	return hookEntries{hook, doc}, err
}

func eventPath(event string) []string { return []string{"hooks", event} }

func (e hookEntries) list(path ...string) []any {
	value, _ := e.doc.Get(path...)
	list, _ := value.([]any)
	return list
}

// handler gives the path of our first one for an event, or nil.
func (e hookEntries) handler(event string) []string {
	for group := range e.list(eventPath(event)...) {
		handlers := append(eventPath(event), strconv.Itoa(group), "hooks")
		for i, handler := range e.list(handlers...) {
			fields, _ := handler.(map[string]any)
			if command, _ := fields["command"].(string); strings.Contains(command, serverName) && strings.Contains(command, " hook record "+e.Name) {
				return append(handlers, strconv.Itoa(i))
			}
		}
	}
	return nil
}

func (e hookEntries) hooked() bool {
	return slices.ContainsFunc(e.Events, func(event string) bool { return e.handler(event) != nil })
}

// register adds ours last, or updates it in place, since Codex trusts other hooks by their places.
// It notes in origins the lists that it creates.
func (e hookEntries) register(command string, origins map[string]document.Origin) (err error) {
	const timeoutSeconds = 5
	group := document.Table{{Key: "matcher", Value: e.Matcher}, {Key: "hooks", Value: []document.Table{{
		{Key: "type", Value: "command"}, {Key: "command", Value: command}, {Key: "timeout", Value: timeoutSeconds},
	}}}}
	for _, event := range e.Events {
		path := eventPath(event)
		value, _ := e.doc.Get(path...)
		switch groups, isList := value.([]any); {
		case e.handler(event) != nil:
			err = e.doc.SetWithin(append(e.handler(event), "command"), command)
		case isList:
			err = e.doc.SetWithin(append(path, strconv.Itoa(len(groups))), group)
		case value == nil:
			origins[event], err = e.doc.Add(path, []document.Table{group})
		default:
			err = fmt.Errorf("hooks.%s should hold a list, but holds something else", event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e hookEntries) unregister(origins map[string]document.Origin) (err error) {
	for _, event := range slices.Backward(e.Events) {
		for path := e.handler(event); path != nil && err == nil; path = e.handler(event) {
			if handlers := path[:len(path)-1]; len(e.list(handlers...)) == 1 {
				path = handlers[:len(handlers)-1]
			}
			err = e.doc.RemoveItem(path)
		}
		if origin, ours := origins[event]; ours && len(e.list(eventPath(event)...)) == 0 {
			err = errors.Join(err, e.doc.Withdraw(eventPath(event), origin))
		}
	}
	return err
}

// trustKeys are the names under which Codex notes that the user trusts our handlers in a file.
func (e hookEntries) trustKeys(file string) (keys []string) {
	for _, event := range e.Events {
		if path := e.handler(event); path != nil {
			name := strings.ToLower(strings.Replace(event, "ToolUse", "_tool_use", 1))
			keys = append(keys, strings.Join([]string{file, name, path[2], path[4]}, ":"))
		}
	}
	return keys
}
