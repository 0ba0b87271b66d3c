// Package agent knows where each coding agent keeps its files, and what goes in them.
//
// Supporting another agent is one entry in [All].
package agent

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// Agent is a program that can use nacre's MCP server.
type Agent struct {
	Name  string // as typed on the command line
	Title string // as its makers write it

	// Homes are its settings directories: several if it has editions or
	// profiles, the usual one first. They follow the environment, and need not exist.
	Homes func() []Home
	MCP   MCP

	Transcripts Transcripts
	Reports     Reports

	// Alias is another program's name for it as the author of a command.
	Alias string
}

// IsAuthor recognises a coding agent where a source gives only an author's name.
func IsAuthor(name string) bool { return authors()[name] }

var authors = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{"agent": true}
	for _, a := range WithTranscripts() { // an editor's name may be a person's: zed, cline
		names[a.Name] = true
	}
	for _, a := range All() {
		names[a.Alias] = a.Alias != ""
	}
	return names
})

// Home is one settings directory of an agent.
type Home struct {
	Dir      string
	Settings string // the file that lists MCP servers, if it is not MCP.Files in Dir
	Sign     string // what shows that the agent is installed, if not Dir
	Idle     bool   // a profile that is not the active one
}

// MCP says how an agent is told about a server.
type MCP struct {
	Files  []string   // in a Home; the agent reads them all, and a new entry goes in the first that exists
	Format string     // json, jsonc (comments allowed), toml or yaml
	Tables [][]string // the key paths under which it looks for servers; a new entry goes in the first
	Env    string     // the entry's key for environment variables
	Argv   bool       // the command is one list, with its arguments
	Extra  []Setting  // what else a new entry needs
	Locked bool       // the agent writes the file only while it holds the directory FILE.lock
}

// Setting is a key of an MCP entry and its value.
type Setting struct {
	Key   string
	Value any
}

// Find gives the agent of that name; the error suggests the nearest one.
func Find(name string) (Agent, error) {
	distance := func(a Agent) int {
		if strings.HasPrefix(a.Name, name) {
			return min(1, len(a.Name)-len(name))
		}
		return 2 * levenshtein.ComputeDistance(strings.ToLower(name), a.Name)
	}
	nearest := slices.MinFunc(All(), func(a, b Agent) int { return distance(a) - distance(b) })
	if nearest.Name != name {
		return Agent{}, fmt.Errorf("unknown agent %q; did you mean %s? The agents are %s", name, nearest.Name, strings.Join(Names(), ", "))
	}
	return nearest, nil
}

// Names lists the agents in the table's order.
func Names() []string {
	var names []string
	for _, a := range All() {
		names = append(names, a.Name)
	}
	return names
}

// Installed says whether any of the agent's homes is in use.
func (a Agent) Installed() bool { return slices.ContainsFunc(a.Homes(), Home.InUse) }

// InUse says that the agent has left its files here, and reads them now.
func (h Home) InUse() bool {
	if h.Sign != "" {
		return !h.Idle && exists(h.Sign)
	}
	return !h.Idle && (exists(h.Dir) || exists(h.Settings))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
