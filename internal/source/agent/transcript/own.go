package transcript

import "strings"

// isOwnTool recognises nacre's MCP tools, however an agent joins the server's name to theirs.
func isOwnTool(name string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(strings.TrimPrefix(name, "mcp"), "_"), "nacre")
	return found && (rest == "" || strings.ContainsAny(rest[:1], "_-./"))
}

// callsOwnTool reports whether a script, which can call any tool, names one of nacre's.
func callsOwnTool(script string) bool {
	return containsAny(script, "mcp__nacre", "tools.nacre", "tools[\"nacre", "tools['nacre")
}
