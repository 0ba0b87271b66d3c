//go:build integration && linux

package realagent

import (
	"cmp"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
)

// Client says how to drive one agent.
type Client struct {
	Name string // as in package agent

	program    string
	headless   []string // the arguments before a prompt
	configure  func(home *testkit.Home, url string) (env []string)
	prefix     string // of nacre's tools
	namespace  string
	shell      string // the tool that runs a command
	commandKey string // its argument, if not "command"
}

// Call is the reply with which a model calls one of nacre's tools in this client.
func (c Client) Call(tool string, arguments map[string]any) mockmodel.Reply {
	return mockmodel.Reply{Tool: c.prefix + tool, Namespace: c.namespace, Arguments: arguments}
}

// Shell is the reply with which a model runs a command in this client.
func (c Client) Shell(command string) mockmodel.Reply {
	return mockmodel.Reply{Tool: c.shell, Arguments: map[string]any{cmp.Or(c.commandKey, "command"): command}}
}

// Clients lists the agents that .ci/install-agents installs.
func Clients() []Client {
	return []Client{{
		Name: "claude-code", program: "claude", prefix: "mcp__nacre__", shell: "Bash",
		headless: []string{"--allowedTools=mcp__nacre,Bash", "-p"},
		configure: func(home *testkit.Home, url string) []string {
			home.Write(".claude.json", `{"projects": {"`+home.Path("project")+`": {"hasTrustDialogAccepted": true}}}`)
			return []string{
				"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=none",
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_TMPDIR=" + home.Path("tmp"),
			}
		},
	}, {
		Name: "codex", program: "codex", namespace: "mcp__nacre", shell: "exec_command", commandKey: "cmd",
		headless: []string{"exec", "--skip-git-repo-check", "--model=gpt-5.5"},
		configure: func(home *testkit.Home, url string) []string {
			home.Write(".codex/config.toml", `model_provider = "mock"
approval_policy = "never"

[model_providers.mock]
name = "mock"
base_url = "`+url+`/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
`)
			return []string{"MOCK_KEY=none"}
		},
	}, {
		Name: "gemini-cli", program: "gemini", prefix: "mcp_nacre_", shell: "run_shell_command",
		headless: []string{"--model=gemini-2.5-pro", "--approval-mode=yolo", "-p"},
		configure: func(home *testkit.Home, url string) []string {
			home.Write(".gemini/settings.json", `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false}
}`)
			return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=none", "GEMINI_CLI_TRUST_WORKSPACE=true"}
		},
	}, {
		Name: "opencode", program: "opencode", prefix: "nacre_", shell: "bash",
		headless: []string{"run", "--auto"},
		configure: func(home *testkit.Home, url string) []string {
			home.Write(".config/opencode/opencode.json", `{
  "model": "mock/mock",
  "provider": {"mock": {
    "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "`+url+`/v1", "apiKey": "none"}, "models": {"mock": {}}
  }}
}`)
			return []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true"}
		},
	}, {
		Name: "pi", program: "pi", prefix: "mcp__nacre__", shell: "bash",
		headless: []string{"--provider", "mock", "--model", "mock", "-p"},
		configure: func(home *testkit.Home, url string) []string {
			home.Write(".pi/agent/models.json", `{"providers": {"mock": {
  "baseUrl": "`+url+`/v1", "api": "openai-completions", "apiKey": "none", "models": [{"id": "mock"}]
}}}`)
			return []string{"PI_OFFLINE=1"}
		},
	}}
}
