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
		if registered := withEntry(a, files); len(registered) > 0 {
			paths = append(paths, registered...)
			continue
		}
		paths = append(paths, files[max(0, slices.IndexFunc(files, func(file string) bool { return !missing(file) }))])
	}
	return paths
}

// RegisteredFiles lists the files that [UninstallMCP] would change, idle profiles' too.
func RegisteredFiles(a agent.Agent) []string {
	var paths []string
	for _, home := range a.Homes() {
		paths = append(paths, withEntry(a, homeFiles(a, home))...)
	}
	return paths
}

// withEntry keeps the files that have our entry, or may have: they cannot be read, or do not parse but mention nacre.
func withEntry(a agent.Agent, files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		data, _, err := readFile(path)
		if errors.Is(err, fs.ErrPermission) {
			return false
		}
		e, err := parseEntry(a, data)
		if err != nil {
			return !bytes.Contains(data, []byte(serverName))
		}
		return !e.found || e.foreign()
	})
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
