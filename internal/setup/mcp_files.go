package setup

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"nacre/internal/safefile"
	"nacre/internal/setup/document"
	"nacre/internal/source/agent"
)

// homeFiles lists the files in home from which the agent reads servers.
func homeFiles(a agent.Agent, home agent.Home) []string {
	if home.Settings != "" {
		return []string{home.Settings}
	}
	var paths []string
	for _, name := range a.MCP.Files {
		paths = append(paths, filepath.Join(home.Dir, name))
	}
	return paths
}

// MCPFiles lists the files that [InstallMCP] would write for an agent:
// one in each home that is in use, or else one in its usual home.
func MCPFiles(a agent.Agent) []string {
	homes := a.Homes()
	if a.Installed() {
		homes = slices.DeleteFunc(homes, func(home agent.Home) bool { return !home.InUse() })
	} else {
		homes = homes[:1]
	}
	var paths []string
	for _, home := range homes {
		files := homeFiles(a, home)
		if len(files) > 1 {
			files = chooseFiles(a, files)
		}
		paths = append(paths, files...)
	}
	return paths
}

// chooseFiles prefers those that have our entry, then the first that exists.
func chooseFiles(a agent.Agent, files []string) []string {
	registered := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !hasEntry(a, file) })
	if len(registered) > 0 {
		return registered
	}
	first := max(0, slices.IndexFunc(files, func(file string) bool { return !missing(file) }))
	return files[first : first+1]
}

// hasEntry is also true of a file that may have it: one that cannot be read, or does not parse but mentions nacre.
func hasEntry(a agent.Agent, path string) bool {
	data, _, err := readFile(path)
	if errors.Is(err, fs.ErrPermission) {
		return true
	}
	e, err := parseEntry(a, data)
	if err != nil {
		return bytes.Contains(data, []byte(serverName))
	}
	return e.found && !e.foreign()
}

func parseEntry(a agent.Agent, data []byte) (entry, error) {
	doc, err := document.Parse(document.Format(a.MCP.Format), data)
	if err != nil {
		return entry{}, err
	}
	return findEntry(doc, a.MCP), nil
}

// lockAsAgent takes the agent's own lock on a file, or the agent could save what
// it read before our edit. One that stays held was left by a crash, and is ignored.
func lockAsAgent(a agent.Agent, path string) (unlock func()) {
	const stale = 10 * time.Second
	lock := path + ".lock"
	for start := time.Now(); a.MCP.Locked && time.Since(start) < stale; time.Sleep(10 * time.Millisecond) {
		err := os.Mkdir(lock, safefile.DirMode)
		if err == nil {
			return func() { _ = os.Remove(lock) }
		}
		if info, _ := os.Stat(lock); !errors.Is(err, fs.ErrExist) || info != nil && time.Since(info.ModTime()) > stale {
			break
		}
	}
	return func() {}
}
