package setup

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"

	"nacre/internal/source/agent"
)

// MCPState is how things stand in one of an agent's files.
type MCPState int

// The states. All but MCPDisabled and MCPUnparsable are put right by [InstallMCP].
const (
	MCPAbsent MCPState = iota
	MCPRegistered
	MCPOtherBinary
	MCPMissingBinary
	MCPOtherStore // the entry would serve another store than this one, or not serve at all
	MCPDisabled   // the user has turned the entry off
	MCPUnparsable
)

// MCPStatus describes one of an agent's files.
type MCPStatus struct {
	Path  string
	State MCPState
	Fault string // what is wrong and what to do; empty for MCPRegistered
}

// CheckMCP looks at each of [MCPFiles], and changes nothing.
func CheckMCP(a agent.Agent, server Server) []MCPStatus {
	var statuses []MCPStatus
	notes := readLedger().Entries
	for _, path := range MCPFiles(a) {
		state, fault := checkFile(a, server, path, notes[realPath(path)])
		statuses = append(statuses, MCPStatus{path, state, fault})
	}
	return statuses
}

func checkFile(a agent.Agent, server Server, path string, note entryNote) (MCPState, string) {
	remedy := "; run: nacre mcp install " + a.Name
	data, _, err := readFile(path)
	var e entry
	if err == nil {
		e, err = parseEntry(a, data)
	}
	if err != nil {
		return MCPUnparsable, fmt.Sprintf("%s: %v; put that right, then run: nacre mcp install %s", path, err, a.Name)
	}
	argv := e.argv()
	if len(argv) == 0 {
		return MCPAbsent, "not connected" + remedy
	}
	binary, err := exec.LookPath(argv[0])
	switch {
	case err != nil:
		return MCPMissingBinary, fmt.Sprintf("it starts %s, which is missing or cannot be run%s", argv[0], remedy)
	case !sameFile(binary, server.Binary):
		return MCPOtherBinary, fmt.Sprintf("it starts %s, not this nacre%s", argv[0], remedy)
	case e.disabled():
		return MCPDisabled, "its nacre entry is turned off; turn it on in " + path
	}
	server.Binary = argv[0]
	if _, err := e.register(server, note); err != nil || !bytes.Equal(e.doc.Bytes(), data) {
		return MCPOtherStore, "its nacre entry does not lead to this store" + remedy
	}
	return MCPRegistered, ""
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
