package config

import (
	"errors"
	"net/url"
	"strings"
	"time"
)

// LLM names a model server. It holds no API key, only where to find one.
type LLM struct {
	BaseURL        string `toml:"base_url" form:"url" help:"An OpenAI-compatible server. The default is Ollama's address."`
	Model          string `toml:"model" help:"The chat model. With none, nacre ask lists the entries that it finds."`
	AllowRemote    bool   `toml:"allow_remote" help:"Allow a server that is not on this machine's loopback interface."`
	APIKeyEnv      string `toml:"api_key_env" form:"variable" help:"The name of the environment variable that holds the server's API key."`
	APIKeyCommand  string `toml:"api_key_command" help:"A shell command that prints the API key, used if that variable is empty."`
	TimeoutSeconds int    `toml:"timeout_seconds" positive:"true" help:"How long the server may stay silent, before its reply or within it."`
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
	case "variable":
		if strings.Trim(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
			return errors.New("takes the name of a variable, in capitals and with no $, and not its value")
		}
	}
	return nil
}

// Timeout is how long the server may stay silent.
func (l LLM) Timeout() time.Duration {
	const day = 24 * 60 * 60
	return time.Duration(min(l.TimeoutSeconds, day)) * time.Second
}
