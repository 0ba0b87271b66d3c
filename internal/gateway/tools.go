package gateway

import (
	"slices"
	"sync"

	"nacre/internal/engine"
)

const (
	searchHistory = "atuin_history"
	readOutput    = "atuin_output"
	readFile      = "read_file"
	loadSkill     = "load_skill"
)

// offered gives the tools that the client says it can run, always in one order.
func offered(capabilities []string) []engine.Tool {
	return slices.DeleteFunc(slices.Clone(clientTools()), func(tool engine.Tool) bool {
		return !slices.Contains(capabilities, "client_v1_"+tool.Name())
	})
}

// clientTools are those that Atuin runs, after asking its user.
var clientTools = sync.OnceValue(func() []engine.Tool {
	history := engine.NewTool(searchHistory, "Search the commands that the user has run. Gives each one's id, time, directory and exit code.", `{
		"type": "object", "required": ["query"], "properties": {
		"query": {"type": "string", "description": "A few words of the command; empty for the latest", "default": ""},
		"filter_modes": {"type": "array", "items": {"type": "string", "enum": ["global", "host", "session", "directory", "workspace"]}, "default": ["global"]},
		"limit": {"type": "integer", "description": "1 to 50; default 10"},
		"only_failed": {"type": "boolean"},
		"authors": {"type": "array", "items": {"type": "string"}, "description": "Names, $all-user or $all-agent"}}}`)

	output := engine.NewTool(readOutput, "Read what a past command printed.", `{
		"type": "object", "required": ["history_id"], "properties": {
		"history_id": {"type": "string"},
		"ranges": {"type": "array", "items": {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2},
			"description": "[first, last] lines, from 0; negative counts from the end. Start with [[-100, -1]]"}}}`)

	read := engine.NewTool(readFile, "Read a file, with numbered lines, or list a directory.", `{
		"type": "object", "required": ["file_path"], "properties": {
		"file_path": {"type": "string"},
		"offset": {"type": "integer", "description": "Lines to skip"},
		"limit": {"type": "integer", "description": "Lines to read, up to 1000; default 100"}}}`)

	edit := engine.NewTool("edit_file", "Replace exact text in a file that you have read.", `{
		"type": "object", "required": ["file_path", "old_string", "new_string"], "properties": {
		"file_path": {"type": "string"},
		"old_string": {"type": "string", "description": "Must occur just once, unless replace_all is set"},
		"new_string": {"type": "string"},
		"replace_all": {"type": "boolean"}}}`)
	edit.Writes = []string{"old_string", "new_string"}

	write := engine.NewTool("write_file", "Create a file. To change one, prefer edit_file.", `{
		"type": "object", "required": ["file_path", "content"], "properties": {
		"file_path": {"type": "string"},
		"content": {"type": "string"},
		"overwrite": {"type": "boolean", "description": "Needed if the file exists"}}}`)
	write.Writes = []string{"content"}
	write.Replaces = func(arguments map[string]any) (path string) {
		if arguments["overwrite"] == true {
			path, _ = arguments["file_path"].(string)
		}
		return path
	}

	// Atuin starts whatever program is named as the shell, and the guard can read only a shell's language.
	run := engine.NewTool("execute_shell_command", "Run a harmless command whose output you need. For one that the user asked for, use suggest_command.", `{
		"type": "object", "required": ["command"], "properties": {
		"command": {"type": "string"},
		"shell": {"type": "string", "enum": ["bash", "sh", "zsh", "fish", "nu", "pwsh", "powershell"], "description": "Default bash"},
		"dir": {"type": "string"},
		"timeout": {"type": "integer", "description": "Seconds, up to 600; default 30"}}}`)
	run.Runs = "command"

	skill := engine.NewTool(loadSkill, "Fetch the instructions of one of the user's skills.", `{
		"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}}`)

	return []engine.Tool{history, output, read, edit, write, run, skill}
})
