package gateway

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"

	"nacre/internal/config"
	"nacre/internal/llm/codex"
)

// This file reads Atuin AI Proxy's environment variables, which only the gateway's commands heed.

const openAIURL = "https://api.openai.com/v1"

// Variable takes an empty variable for an unset one, and drops the CR that a file from Windows leaves.
func Variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// Number reads a variable that holds a whole number, from 0 up.
func Number(name string, unset int) (int, error) {
	number, err := strconv.ParseUint(cmp.Or(Variable(name), strconv.Itoa(unset)), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%s takes a whole number, from 0 up", name)
	}
	return int(number), nil
}

// ModelSettings lays the variables that name a model and its upstream over cfg's.
func ModelSettings(cfg config.Config) (config.LLM, error) {
	own := cfg.LLM
	settings := &cfg.LLM
	settings.Called, settings.Codex = map[string]string{}, codex.FromEnvironment(settings.Codex)
	var failed error
	set := func(key, variable, value string) {
		if value == "" || failed != nil {
			return
		}
		setting, _ := cfg.Key(key) // the names are our own
		settings.Called[key] = variable
		if err := setting.Set(value); err != nil {
			failed = fmt.Errorf("%s%s", variable, strings.TrimPrefix(err.Error(), key))
		}
	}
	set("llm.model", "MODEL", Variable("MODEL"))
	set("llm.api", "OPENAI_API", strings.ReplaceAll(strings.ToLower(Variable("OPENAI_API")), "-", "_"))
	set("llm.timeout_seconds", "REQUEST_TIMEOUT_SECONDS", Variable("REQUEST_TIMEOUT_SECONDS"))
	backend := strings.ToLower(Variable("BACKEND"))
	if backend == "" && Variable("OPENAI_BASE_URL") != "" {
		backend = config.OpenAI
	}
	set("llm.backend", "BACKEND", backend)

	keyVariable, urlVariable, usualURL := upstreamVariables(settings.Backend)
	switch {
	case failed != nil:
	case backend != "" || Variable(urlVariable) != "":
		settings.BaseURL = usualURL
		set("llm.base_url", urlVariable, cmp.Or(Variable(urlVariable), usualURL))
		settings.Called["llm.base_url"] = urlVariable
		consent(settings, own, keyVariable)
	case !own.HasModel() && !namesUpstream(own):
		failed = refuseKeyAlone()
	}
	return *settings, failed
}

// upstreamVariables names a backend's variables. With no address of its own, it has the usual one.
func upstreamVariables(name string) (key, url, usualURL string) {
	if name == config.OpenAI { // whose default in the settings is a local engine
		usualURL = openAIURL
	}
	backend := config.BackendNamed(name)
	return backend.KeyVariable, backend.URLVariable, usualURL
}

func namesUpstream(settings config.LLM) bool {
	return settings.Address() != config.Defaults().LLM.Address()
}

// moved reports whether the variables have put another server in the place of one that the user named.
func moved(before, after config.LLM) bool {
	return namesUpstream(before) && strings.TrimRight(before.Address(), "/") != strings.TrimRight(after.Address(), "/")
}

// consent allows the upstream that the variables name, and no other. What own holds for another server is not sent to it.
func consent(settings *config.LLM, own config.LLM, keyVariable string) {
	settings.AllowOwnServer = true
	if moved(own, *settings) {
		settings.APIKeyEnv, settings.APIKeyCommand, settings.Headers, settings.Body = "", "", nil, ""
	}
	settings.Models = maps.Clone(own.Models)
	for alias, model := range own.Models {
		if moved(own.Named(alias), settings.Named(alias)) {
			bare := *model
			bare.APIKeyEnv, bare.APIKeyCommand, bare.Headers, bare.Body = "", "", nil, ""
			settings.Models[alias] = &bare
		}
	}
	// A local engine needs no key, and the others are not asked without one.
	needsKey := settings.Backend != config.OpenAI || strings.HasPrefix(settings.BaseURL, openAIURL)
	if Variable(keyVariable) != "" || needsKey && settings.APIKeyEnv+settings.APIKeyCommand == "" {
		settings.APIKeyEnv = keyVariable
	}
	if keyVariable != "" && (settings.APIKeyEnv == keyVariable || settings.APIKeyEnv == "") {
		settings.Called["llm.api_key_env"] = keyVariable
	}
}

// refuseKeyAlone stops someone who expects a key to choose the upstream, as it does in the proxy.
func refuseKeyAlone() error {
	for _, backend := range []string{config.OpenAI, config.CodexToken} {
		if key, url, _ := upstreamVariables(backend); Variable(key) != "" {
			return fmt.Errorf("%s alone is not consent to send anything off this machine; set BACKEND=%s to use that service, or %s to name a server, or run: nacre config set llm.model NAME", key, backend, url)
		}
	}
	return nil
}
