package agent

import (
	"nacre/internal/config"
	"nacre/internal/source/agent/transcript"
)

// All lists every supported agent.
func All() []Agent {
	stdio := Setting{"type", "stdio"}
	return []Agent{{
		Name: "claude-code", Title: "Claude Code", Homes: claudeHomes,
		MCP:         servers("json", "mcpServers", stdio).locked(),
		Transcripts: Transcripts{under(claudeHomes, "projects"), transcript.ClaudeCode()},
		Reports:     Reports{File: "settings.json", Events: []string{"PreToolUse", "PostToolUse", "PostToolUseFailure"}, Matcher: "Bash"},
	}, {
		Name: "codex", Title: "Codex", Homes: homeAt("CODEX_HOME", ".codex"),
		MCP:         servers("toml", "mcp_servers").in("config.toml"),
		Transcripts: Transcripts{under(homeAt("CODEX_HOME", ".codex"), "."), transcript.Codex()},
		Reports:     Reports{File: "hooks.json", Events: []string{"PreToolUse", "PostToolUse"}, Matcher: "^Bash$", TrustFile: "config.toml"},
	}, {
		Name: "grok", Title: "Grok Build", Homes: homeAt("GROK_HOME", ".grok"),
		MCP:         servers("toml", "mcp_servers", Setting{"enabled", true}).in("config.toml"),
		Transcripts: Transcripts{under(homeAt("GROK_HOME", ".grok"), "sessions"), transcript.Grok()},
	}, {
		Name: "hermes", Title: "Hermes Agent", Homes: hermesHomes,
		MCP:         servers("yaml", "mcp_servers").in("config.yaml"),
		Transcripts: Transcripts{under(hermesHomes, "."), transcript.Hermes()},
	}, {
		Name: "kiro", Title: "Kiro", Homes: kiroHomes,
		MCP:         servers("jsonc", "mcpServers").in("settings/mcp.json"),
		Transcripts: Transcripts{kiroRoots, transcript.Kiro()},
	}, {
		Name: "opencode", Title: "opencode", Homes: opencodeHomes,
		MCP: MCP{
			Files: []string{"opencode.json", "opencode.jsonc"}, Format: "jsonc",
			Tables: [][]string{{"mcp"}, {"mcp", "servers"}}, Env: "environment", Argv: true,
			Extra: []Setting{{"type", "local"}, {"enabled", true}},
		},
		Transcripts: Transcripts{opencodeRoots, transcript.Opencode()},
		Reports:     Reports{File: "plugins/nacre.ts"},
	}, {
		// Unless they are exposed directly, pi hides a server's tools behind a script tool.
		Name: "pi", Title: "pi", Homes: homeAt(piVariable, ".pi/agent"),
		MCP:         servers("json", "mcpServers", Setting{"exposure", "direct"}).in("mcp.json"),
		Transcripts: Transcripts{piRoots, transcript.Pi()},
		Reports:     Reports{File: "extensions/nacre.ts"},
	}, {
		Name: "omp", Title: "oh-my-pi", Homes: ompHomes,
		MCP:         servers("jsonc", "mcpServers", stdio).in("mcp.json"),
		Transcripts: Transcripts{ompRoots, transcript.Omp()},
	}, {
		Name: "gemini-cli", Title: "Gemini CLI", Homes: geminiHomes,
		MCP:         servers("jsonc", "mcpServers").in("settings.json"),
		Transcripts: Transcripts{under(geminiHomes, "tmp"), transcript.Gemini()},
	}, {
		Name: "copilot-cli", Title: "GitHub Copilot CLI", Alias: "copilot", Homes: homeAt("COPILOT_HOME", ".copilot"),
		MCP:         servers("jsonc", "mcpServers", stdio, Setting{"tools", []string{"*"}}).in("mcp-config.json"),
		Transcripts: Transcripts{under(homeAt("COPILOT_HOME", ".copilot"), "session-state"), transcript.Copilot()},
	}, {
		Name: "cursor", Title: "Cursor", Alias: "cursor", Homes: func() []Home { return homes(config.Home(".cursor")) },
		MCP: servers("jsonc", "mcpServers").in("mcp.json"),
	}, {
		Name: "vscode", Title: "VS Code", Homes: vscodeHomes,
		MCP: servers("jsonc", "servers", stdio).in("mcp.json"),
	}, {
		Name: "claude-desktop", Title: "Claude Desktop", Homes: claudeDesktopHomes,
		MCP: servers("json", "mcpServers").in("claude_desktop_config.json"),
	}, {
		Name: "zed", Title: "Zed", Homes: func() []Home { return homes(xdgOrAppData("zed")) },
		MCP: servers("jsonc", "context_servers").in("settings.json"),
	}, {
		Name: "windsurf", Title: "Windsurf",
		Homes: func() []Home { return homes(config.Home(".codeium/windsurf"), xdgOrAppData("devin")) },
		MCP:   servers("jsonc", "mcpServers").in("mcp_config.json"),
	}, {
		Name: "cline", Title: "Cline", Homes: clineHomes,
		MCP: servers("jsonc", "mcpServers").in("settings/cline_mcp_settings.json"),
	}}
}

// Project stands for every client that reads the .mcp.json in dir.
func Project(dir string) Agent {
	return Agent{
		Name: "project", Title: "the project's agents", Homes: func() []Home { return homes(dir) },
		MCP: servers("json", "mcpServers", Setting{"type", "stdio"}).in(".mcp.json"),
	}
}

// Generic is the shape of entry that most clients take.
func Generic() MCP { return servers("json", "mcpServers") }

func servers(format, table string, extra ...Setting) MCP {
	return MCP{Format: format, Tables: [][]string{{table}}, Env: "env", Extra: extra}
}

func (m MCP) in(file string) MCP {
	m.Files = []string{file}
	return m
}

func (m MCP) locked() MCP {
	m.Locked = true
	return m
}
