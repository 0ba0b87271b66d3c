package agent

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed plugins/*.ts
var plugins embed.FS

// Reports says how an agent is made to report the commands that it runs: by
// entries in its settings, or by a plugin that has a file to itself.
type Reports struct {
	File string // in a Home; empty if the agent cannot report

	Events  []string // those that need an entry; none for a plugin
	Matcher string   // names the shell tool
	// TrustFile is where the agent notes the entries that the user trusts, if it runs no others.
	TrustFile string
}

// Hook is an agent that can report its commands.
type Hook struct {
	Agent
	Reports
}

// Hooks lists the agents that can be hooked.
func Hooks() (hooks []Hook) {
	for _, a := range All() {
		if a.Reports.File != "" {
			hooks = append(hooks, Hook{a, a.Reports})
		}
	}
	return hooks
}

// IsPlugin says that File is all ours.
func (h Hook) IsPlugin() bool { return h.Events == nil }

// PluginMark starts every plugin.
const PluginMark = "// Written by nacre,"

// Plugin gives the source of a plugin that starts the program which a JSON object describes.
func (h Hook) Plugin(recorder []byte) string {
	common, _ := plugins.ReadFile("plugins/record.ts") // embedded
	own, _ := plugins.ReadFile("plugins/" + h.Name + ".ts")
	return fmt.Sprintf("%s which may replace it. To remove it: nacre hook uninstall %s\n%s\n%s",
		PluginMark, h.Name, strings.Replace(string(common), "RECORDER", string(recorder), 1), own)
}
