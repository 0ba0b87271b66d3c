package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"nacre/internal/cmdline"
	"nacre/internal/setup/document"
	"nacre/internal/source/agent"
)

// hookNote is the ledger's memory of one file with an agent's hook in it.
type hookNote struct {
	Agent   string                     `json:"agent"`
	Origins map[string]document.Origin `json:"origins,omitempty"` // of the events' lists that we created
}

// AgentHookFile is the file that [InstallAgentHook] writes.
func AgentHookFile(hook agent.Hook) string { return filepath.Join(hook.Homes()[0].Dir, hook.File) }

// InstallAgentHook makes an agent report its commands, and lists the files that it changed.
// It never touches what the agent notes of the user's trust.
func InstallAgentHook(hook agent.Hook, server Server) (changed []string, err error) {
	if runtime.GOOS == "windows" && !hook.IsPlugin() {
		return nil, fmt.Errorf("%s's hook needs Linux, macOS or WSL; to keep its commands anyway, run: nacre config enable threads", hook.Title)
	}
	return editHookFiles([]string{AgentHookFile(hook)}, func(l *ledger, path string) (bool, error) {
		note := hookNote{hook.Name, map[string]document.Origin{}}
		maps.Copy(note.Origins, l.Hooks[realPath(path)].Origins)
		edited, err := l.edit(path, func(old []byte) ([]byte, error) { return withHook(hook, server, old, note.Origins) })
		if edited {
			l.Hooks[realPath(path)] = note
		}
		return edited, err
	})
}

func withHook(hook agent.Hook, server Server, old []byte, origins map[string]document.Origin) ([]byte, error) {
	if hook.IsPlugin() {
		if len(old) > 0 && !hasHook(hook, old) {
			return nil, errors.New("it is a plugin that nacre did not write")
		}
		recorder, err := json.Marshal(server.recorder(hook))
		return []byte(hook.Plugin(recorder)), err
	}
	entries, err := parseHookEntries(hook, old)
	if err != nil {
		return nil, err
	}
	err = entries.register(server.recorder(hook).commandLine(), origins)
	return entries.doc.Bytes(), err
}

// hasHook is also true of a file that does not parse, but names the hook's command.
func hasHook(hook agent.Hook, data []byte) bool {
	if hook.IsPlugin() {
		return bytes.Contains(data, []byte(agent.PluginMark))
	}
	entries, err := parseHookEntries(hook, data)
	return err == nil && entries.hooked() || err != nil && bytes.Contains(data, []byte(" hook record "))
}

// UninstallAgentHook takes back [InstallAgentHook], also where a variable that is no longer set led it.
func UninstallAgentHook(hook agent.Hook) (changed []string, err error) {
	var paths []string
	for _, home := range hook.Homes() {
		path := filepath.Join(home.Dir, hook.File)
		if data, _, _ := readFile(path); hasHook(hook, data) {
			paths = append(paths, path)
		}
	}
	noted := readLedger().Hooks
	for _, path := range slices.Sorted(maps.Keys(noted)) {
		if noted[path].Agent == hook.Name && !slices.ContainsFunc(paths, func(other string) bool { return realPath(other) == path }) {
			paths = append(paths, path)
		}
	}
	return editHookFiles(paths, func(l *ledger, path string) (bool, error) {
		edited, err := editFile(path, func(old []byte) ([]byte, error) {
			return withoutHook(hook, old, l.Hooks[realPath(path)].Origins, l.created(path))
		})
		if err == nil {
			l.release(path)
			delete(l.Hooks, realPath(path))
		}
		return edited, err
	})
}

func withoutHook(hook agent.Hook, old []byte, origins map[string]document.Origin, created bool) ([]byte, error) {
	switch {
	case !hasHook(hook, old):
		return old, nil
	case hook.IsPlugin():
		return nil, errRemoveFile
	}
	entries, err := parseHookEntries(hook, old)
	if err == nil {
		err = entries.unregister(origins)
	}
	switch {
	case err != nil:
		return nil, err
	case created && entries.doc.Blank():
		return nil, errRemoveFile
	}
	return entries.doc.Bytes(), nil
}

func editHookFiles(paths []string, edit func(*ledger, string) (bool, error)) (changed []string, err error) {
	if changed, err = editEach(agent.Agent{}, paths, edit); err != nil {
		err = fmt.Errorf("%w\nthe file was left alone; put that right and try again", err)
	}
	return changed, err
}

// HookState is how things stand with an agent's hook.
type HookState int

// The states.
const (
	HookAbsent HookState = iota
	HookWorking
	HookOutdated   // it is incomplete, or names another binary or store
	HookUntrusted  // the agent waits for the user to trust it
	HookDisabled   // the user has turned all hooks off
	HookUnparsable // see the error
)

// CheckAgentHook changes nothing.
func CheckAgentHook(hook agent.Hook, server Server) (HookState, error) {
	path := AgentHookFile(hook)
	data, _, _ := readFile(path)
	if !hasHook(hook, data) {
		return HookAbsent, nil
	}
	if named := hookBinary(hook, data); sameFile(named, server.Binary) {
		server.Binary = named
	}
	switch wanted, err := withHook(hook, server, data, map[string]document.Origin{}); {
	case err != nil:
		return HookUnparsable, err
	case !bytes.Equal(wanted, data):
		return HookOutdated, nil
	case hook.IsPlugin():
		return HookWorking, nil
	}
	entries, _ := parseHookEntries(hook, data) // it just did
	if entries.doc.Holds([]string{"disableAllHooks"}, true) {
		return HookDisabled, nil
	}
	if hook.TrustFile == "" {
		return HookWorking, nil
	}
	return entries.trust(path), nil
}

// hookBinary gives the path by which a file names nacre, or nothing.
func hookBinary(hook agent.Hook, data []byte) string {
	if hook.IsPlugin() {
		var named recorder
		_ = json.NewDecoder(bytes.NewReader(data[max(0, bytes.Index(data, []byte(`{"program"`))):])).Decode(&named)
		return named.Program
	}
	entries, err := parseHookEntries(hook, data)
	if err != nil {
		return ""
	}
	value, _ := entries.doc.Get(append(entries.handler(hook.Events[0]), "command")...)
	line, _ := value.(string)
	for _, command := range cmdline.Parse(line) {
		if i := slices.IndexFunc(command.Words, func(word cmdline.Word) bool { return word.Text == "hook" }); i > 0 {
			return command.Words[i-1].Text
		}
	}
	return ""
}

// trust goes by whether there is a note for each handler. Only the agent can tell if one is of an older command.
func (e hookEntries) trust(path string) HookState {
	data, _, _ := readFile(filepath.Join(filepath.Dir(path), e.TrustFile))
	doc, err := document.Parse(document.TOML, data)
	if err != nil {
		return HookUntrusted
	}
	for _, name := range []string{path, realPath(path)} {
		keys := e.trustKeys(name)
		if slices.ContainsFunc(keys, func(key string) bool { return doc.Holds([]string{"hooks", "state", key, "enabled"}, false) }) {
			return HookDisabled
		}
		if !slices.ContainsFunc(keys, func(key string) bool {
			_, trusted := doc.Get("hooks", "state", key, "trusted_hash")
			return !trusted
		}) {
			return HookWorking
		}
	}
	return HookUntrusted
}
