package agent

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed plugins/*.ts
var plugins embed.FS

// Hook says how an agent is made to report the commands that it runs: by
// entries in its settings, or by a plugin that has a file to itself.
type Hook struct {
	Agent
	File string // in a Home

	Events  []string // those that need an entry; none for a plugin
	Matcher string   // names the shell tool
	// TrustFile is where the agent notes the entries that the user trusts, if it runs no others.
	TrustFile string
}

// Hooks lists the agents that can be hooked.
func Hooks() []Hook {
	named := func(name string) Agent {
		a, _ := Find(name) // the tests install each
		return a
	}
	return []Hook{
		{Agent: named("claude-code"), File: "settings.json", Events: []string{"PreToolUse", "PostToolUse", "PostToolUseFailure"}, Matcher: "Bash"},
		{Agent: named("codex"), File: "hooks.json", Events: []string{"PreToolUse", "PostToolUse"}, Matcher: "^Bash$", TrustFile: "config.toml"},
		{Agent: named("opencode"), File: "plugins/nacre.ts"},
		{Agent: named("pi"), File: "extensions/nacre.ts"},
	}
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
