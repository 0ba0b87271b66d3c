package transcript

import "strings"

// isOwnTool recognises nacre's MCP tools, however an agent joins the server's name to theirs.
func isOwnTool(name string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(strings.TrimPrefix(name, "mcp"), "_"), "nacre")
	return found && (rest == "" || strings.ContainsAny(rest[:1], "_-./"))
}

// RunsNacre reports whether a command's output may be nacre's own.
func RunsNacre(command string) bool { return strings.HasPrefix(command, "nacre ") }
