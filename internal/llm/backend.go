package llm

import (
	"net/http"

	"nacre/internal/config"
)

// backend is how to talk to one kind of server. Only route is required.
type backend struct {
	route func(settings config.LLM, model string) route
	// pathEnd is added to an address that lacks it.
	pathEnd string
	// keyHeader takes the key, if that is no bearer token. header goes with every request.
	keyHeader string
	header    http.Header
	// credentials stand in for the user's key.
	credentials func(settings config.LLM, client *http.Client, key *apiKey) credentials
	// warning names a setting that is not followed, if there is one.
	warning             func(config.LLM) string
	listsModels, embeds bool
}

// backends has an entry for each row of [config.Backends], which the backend's own file adds.
var backends = map[string]func() backend{}
