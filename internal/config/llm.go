package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
)

// The protocols of the backend OpenAI.
const (
	AutoAPI         = "auto"
	ChatCompletions = "chat_completions"
	Responses       = "responses"
)

// LLM names a model server, and any further models. It holds no API key, only where to find one.
type LLM struct {
	BaseURL        string   `toml:"base_url" form:"url" help:"The model server. The default is Ollama's address, which for another backend stands for that backend's own."`
	Model          string   `toml:"model" help:"The chat model, or the alias of a named one. With none, nacre ask lists the entries that it finds."`
	AllowRemote    bool     `toml:"allow_remote" help:"Allow a server that is not on this machine's loopback interface."`
	APIKeyEnv      string   `toml:"api_key_env" form:"variable" help:"The name of the environment variable that holds the server's API key."`
	APIKeyCommand  string   `toml:"api_key_command" help:"A shell command that prints the API key, used if that variable is empty."`
	TimeoutSeconds int      `toml:"timeout_seconds" positive:"true" help:"How long the server may stay silent, before its reply or within it."`
	Backend        string   `toml:"backend" form:"backend" help:"The kind of server."`
	API            string   `toml:"api" choices:"auto,chat_completions,responses" help:"The protocol of an openai server; auto tries both."`
	WindowTokens   int      `toml:"window_tokens" help:"The model's context window. 0 means 32,768 on this machine, and 128,000 elsewhere."`
	Headers        []string `toml:"headers" form:"header" help:"More request headers, each as Name: value. {{api_key}} stands for the key."`
	Body           string   `toml:"body" form:"fields" help:"More fields for each chat request, as a JSON object. A null removes a field."`
	Retries        int      `toml:"retries" most:"10" help:"How often a request is repeated after a failure that may pass."`
	Fallback       string   `toml:"fallback" help:"A model or alias to ask when the chosen one fails."`

	Models map[string]*NamedModel `toml:"models"` // by alias

	// The rest is set in code.
	Codex Codex `toml:"-"`
	// AllowOwnServer is AllowRemote for this server alone, and not for a named model that has another.
	AllowOwnServer bool `toml:"-"`
	// Called gives what errors should call a setting, such as OPENAI_BASE_URL for llm.base_url.
	Called map[string]string `toml:"-"`
}

// NamedModel is a table [llm.models.ALIAS]. See [LLM.Named] for what it leaves out.
type NamedModel struct {
	Model          string   `toml:"model" help:"The server's name for the model, if it is not the alias."`
	Name           string   `toml:"name" help:"The name that lists show, if it is not the alias."`
	Description    string   `toml:"description" help:"What lists say of the model."`
	Backend        string   `toml:"backend" form:"backend"`
	BaseURL        string   `toml:"base_url" form:"url"`
	API            string   `toml:"api" choices:"auto,chat_completions,responses"`
	APIKeyEnv      string   `toml:"api_key_env" form:"variable"`
	APIKeyCommand  string   `toml:"api_key_command"`
	TimeoutSeconds int      `toml:"timeout_seconds"`
	WindowTokens   int      `toml:"window_tokens"`
	Headers        []string `toml:"headers" form:"header"`
	Body           string   `toml:"body" form:"fields"`
	Fallback       string   `toml:"fallback"`
}

// Codex is what the Codex backends need besides an address. An empty field has its default.
type Codex struct {
	LoginFile string // our own login; Load sets it
	AuthFile  string // Codex CLI's, which is only read
	AccountID string
	FedRAMP   bool
	Issuer    string
	AuthAPI   string // where a token's account is looked up
	ClientID  string
}

func defaultLLM() LLM {
	return LLM{BaseURL: ollamaURL, TimeoutSeconds: 120, Backend: OpenAI, API: AutoAPI, Retries: 2}
}

// HasModel says whether the user has named any chat model.
func (l LLM) HasModel() bool { return l.Model != "" || len(l.Models) > 0 }

// Address is the server's base URL.
func (l LLM) Address() string {
	if l.BaseURL != "" && l.BaseURL != ollamaURL {
		return l.BaseURL
	}
	return BackendNamed(l.Backend).Address
}

// Timeout is how long the server may stay silent.
func (l LLM) Timeout() time.Duration {
	const day = 24 * 60 * 60
	return time.Duration(min(l.TimeoutSeconds, day)) * time.Second
}

// Named gives the settings of one of Models, as if it were the only model. What its
// table leaves out comes from l, but nothing meant for l's server, least of all
// its key, goes to a model that names a server of its own.
func (l LLM) Named(alias string) LLM {
	own := l.Models[alias]
	called := map[string]string{}
	maps.Copy(called, l.Called)
	rename := func(leaves ...string) {
		for _, leaf := range leaves {
			called["llm."+leaf] = modelsPrefix + alias + "." + leaf
		}
	}
	if own.BaseURL != "" || own.Backend != "" && own.Backend != l.Backend {
		l.BaseURL, l.Backend, l.API = own.BaseURL, cmp.Or(own.Backend, OpenAI), AutoAPI
		l.APIKeyEnv, l.APIKeyCommand, l.Headers, l.Body, l.WindowTokens = "", "", nil, "", 0
		l.AllowOwnServer = false
		rename("base_url", "backend", "api_key_env", "api_key_command")
	}
	if own.APIKeyEnv != "" || own.APIKeyCommand != "" {
		l.APIKeyEnv, l.APIKeyCommand = own.APIKeyEnv, own.APIKeyCommand
		rename("api_key_env", "api_key_command")
	}
	rename("timeout_seconds", "window_tokens")
	l.Model, l.Models, l.Called = cmp.Or(own.Model, alias), nil, called
	l.API, l.Body, l.Fallback = cmp.Or(own.API, l.API), cmp.Or(own.Body, l.Body), cmp.Or(own.Fallback, l.Fallback)
	l.TimeoutSeconds, l.WindowTokens = cmp.Or(own.TimeoutSeconds, l.TimeoutSeconds), cmp.Or(own.WindowTokens, l.WindowTokens)
	l.Headers = slices.Concat(l.Headers, own.Headers)
	return l
}

// checkForm never repeats the value, which may be a key put in the wrong place.
func checkForm(form, value string) error {
	switch form {
	case "url":
		address, err := url.Parse(value)
		if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
			return errors.New("must be a URL such as http://localhost:11434/v1")
		}
		if address.User != nil {
			return errors.New("cannot hold a user name or password; use llm.api_key_env or llm.api_key_command")
		}
	case "postgres":
		if value != "" && !strings.HasPrefix(value, "postgres://") && !strings.HasPrefix(value, "postgresql://") {
			return errors.New("must be a URL such as postgres://nacre@localhost/nacre")
		}
	case "variable":
		if strings.Trim(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
			return errors.New("takes the name of a variable, in capitals and with no $, and not its value")
		}
	case "header":
		name, text, found := strings.Cut(value, ":")
		if !found || name == "" || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" ||
			strings.ContainsFunc(text, func(char rune) bool { return char < ' ' || char == 0x7f }) {
			return errors.New(`takes headers such as "X-Title: nacre", each on one line`)
		}
	case "fields":
		return checkFields(value)
	}
	return nil
}

func checkFields(text string) error {
	var fields map[string]json.RawMessage
	if text != "" && json.Unmarshal([]byte(text), &fields) != nil {
		return errors.New(`must be a JSON object such as {"top_p": 0.9}`)
	}
	for _, ours := range []string{"model", "stream", "messages", "input", "system", "instructions", "tools"} {
		if _, found := fields[ours]; found {
			return errors.New("cannot set the field " + ours + ", which nacre fills itself")
		}
	}
	return nil
}
