package setup

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nacre/internal/source/agent"
)

// FoundAgents lists the agents that are installed for this user.
func FoundAgents() []agent.Agent {
	return slices.DeleteFunc(agent.All(), func(a agent.Agent) bool { return !a.Installed() })
}

// ConnectedAgents lists the agents that [UninstallMCP] has work to do for. Their
// homes include those that a variable, no longer set, led to at install time.
func ConnectedAgents() []agent.Agent {
	var connected []agent.Agent
	noted := readLedger().Entries
	for _, a := range agent.All() {
		homes, known := a.Homes(), undoFiles(a, noted)
		usual := len(homes)
		for _, path := range slices.Sorted(maps.Keys(noted)) {
			if noted[path].Agent == a.Name && !slices.ContainsFunc(known, func(file string) bool { return realPath(file) == path }) {
				homes = append(homes, agent.Home{Settings: path, Idle: true})
			}
		}
		a.Homes = func() []agent.Home { return slices.Clone(homes) }
		if len(known) > 0 || len(homes) > usual {
			connected = append(connected, a)
		}
	}
	return connected
}

// RegisteredFiles lists the files that [UninstallMCP] would look into, idle profiles' too.
func RegisteredFiles(a agent.Agent) []string { return undoFiles(a, readLedger().Entries) }

// undoFiles counts a file whose entry was removed by hand, as the ledger must forget that too.
func undoFiles(a agent.Agent, noted map[string]entryNote) []string {
	var paths []string
	for _, home := range a.Homes() {
		for _, path := range homeFiles(a, home) {
			if _, found := noted[realPath(path)]; found || hasEntry(a, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// InstallMCP registers the server with an agent, and lists the files that it
// changed: none if all was up to date. For a file that it has to leave alone,
// the error gives the reason and the text to add by hand.
func InstallMCP(a agent.Agent, server Server) (changed []string, err error) {
	return editEach(a, MCPFiles(a), func(l *ledger, path string) (bool, error) {
		var note entryNote
		edited, err := l.edit(path, func(old []byte) ([]byte, error) {
			e, err := parseEntry(a, old)
			if err != nil {
				return nil, err
			}
			note, err = e.register(server, l.Entries[realPath(path)])
			return e.doc.Bytes(), err
		})
		if err != nil {
			snippet, snippetErr := server.Snippet(a.MCP)
			if snippetErr != nil {
				return false, err
			}
			return false, fmt.Errorf("%w\nthe file was left alone; put that right and try again, or add this by hand:\n%s", err, strings.TrimSpace(snippet))
		}
		if edited {
			note.Agent = a.Name
			l.Entries[realPath(path)] = note
		}
		return edited, nil
	})
}

// UninstallMCP takes the server out of an agent's files, together with every
// table, file and directory that was created for it, and lists the files that it changed.
func UninstallMCP(a agent.Agent) (changed []string, err error) {
	return editEach(a, RegisteredFiles(a), func(l *ledger, path string) (bool, error) {
		edited, err := editFile(path, func(old []byte) ([]byte, error) {
			e, err := parseEntry(a, old)
			if err == nil {
				err = e.unregister(l.Entries[realPath(path)])
			}
			switch {
			case err != nil:
				return nil, err
			case e.doc.Blank() && l.created(path):
				return nil, errRemoveFile
			}
			return e.doc.Bytes(), nil
		})
		if err != nil {
			return false, fmt.Errorf("%w\nthe file was left alone; put that right and try again, or remove its %s entry by hand", err, serverName)
		}
		l.release(path)
		delete(l.Entries, realPath(path))
		return edited, nil
	})
}

// editEach goes on after a failure, and lists the files that were changed.
func editEach(a agent.Agent, paths []string, edit func(*ledger, string) (bool, error)) (changed []string, err error) {
	err = withLedger(func(l *ledger) error {
		var failures []error
		for _, path := range paths {
			unlock := lockAsAgent(a, path)
			edited, err := edit(l, path)
			unlock()
			if failures = append(failures, err); edited {
				changed = append(changed, path)
			}
		}
		return errors.Join(failures...)
	})
	return changed, err
}
