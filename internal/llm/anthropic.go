package llm

import (
	"net/http"

	"nacre/internal/config"
)

func init() { backends[config.Anthropic] = anthropic }

func anthropic() backend {
	return backend{
		route:     func(config.LLM, string) route { return route{protocols: []protocol{messages()}} },
		pathEnd:   "/v1", // Anthropic's own clients take the address without it
		keyHeader: "X-Api-Key", header: http.Header{"Anthropic-Version": {"2023-06-01"}},
		listsModels: true,
	}
}
