package config

import "slices"

// The backends.
const (
	OpenAI     = "openai"
	Anthropic  = "anthropic"
	CodexToken = "codex-token"
	CodexOAuth = "codex-oauth"
)

const (
	ollamaURL = "http://localhost:11434/v1"
	codexURL  = "https://chatgpt.com/backend-api/codex"
)

// Backend is a kind of model server. A file in package llm says how to talk to it.
type Backend struct {
	Name    string
	Address string // unless llm.base_url names another
	// Only the gateway heeds these environment variables.
	KeyVariable, URLVariable string
}

// Backends is the table. The first is the default.
func Backends() []Backend {
	return []Backend{
		{OpenAI, ollamaURL, "OPENAI_API_KEY", "OPENAI_BASE_URL"},
		{Anthropic, "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"},
		{CodexToken, codexURL, "CODEX_ACCESS_TOKEN", "CODEX_BASE_URL"},
		{CodexOAuth, codexURL, "", "CODEX_BASE_URL"},
	}
}

// BackendNamed gives the default for a name that is not in the table.
func BackendNamed(name string) Backend {
	all := Backends()
	return all[max(slices.IndexFunc(all, func(b Backend) bool { return b.Name == name }), 0)]
}

func backendNames() (names []string) {
	for _, backend := range Backends() {
		names = append(names, backend.Name)
	}
	return names
}
