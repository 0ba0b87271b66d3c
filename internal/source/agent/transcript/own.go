package transcript

import (
	"strings"

	"nacre/internal/wordlist"
)

// isOwnTool recognises nacre's MCP tools, however an agent joins the server's name to theirs.
func isOwnTool(name string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(strings.TrimPrefix(name, "mcp"), "_"), "nacre")
	return found && (rest == "" || strings.ContainsAny(rest[:1], "_-./"))
}

// isBareOwnTool is for an agent that leaves out the server's name.
func isBareOwnTool(name string) bool {
	return wordlist.Has("search_history ask_history read_output search_output search_threads list_threads read_thread list_projects "+
		"list_panes pane_status read_pane_output list_todos read_scratchpad find_fix project_briefing", name)
}

// callsOwnTool reports whether a script, which can call any tool, names one of nacre's.
func callsOwnTool(script string) bool {
	return containsAny(script, "mcp__nacre", "tools.nacre", "tools[\"nacre", "tools['nacre")
}
