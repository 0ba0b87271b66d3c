package llm

import (
	"net/http"

	"nacre/internal/config"
)

func init() { backends[config.OpenAI] = openAI }

// openAI is any server with OpenAI's API.
func openAI() backend { return backend{route: openAIRoute, listsModels: true, embeds: true} }

func openAIRoute(settings config.LLM, _ string) route {
	switch settings.API {
	case config.ChatCompletions:
		return route{protocols: []protocol{chatCompletions()}}
	case config.Responses:
		return route{protocols: []protocol{responses()}}
	}
	return route{[]protocol{chatCompletions(), responses()}, wrongEndpoint}
}

// wrongEndpoint tells a server or model that lacks an API from one that dislikes the request, say for its length.
func wrongEndpoint(refusal *Error) bool {
	switch refusal.Status {
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return true
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return !refusal.TooLong() && refusal.mentions("/responses", "responses api", "chat/completions", "chat completions", "chatcompletion", "endpoint",
			"not a chat model", "unsupported_api", "unsupported model", "unsupported_model", "model_not_supported", "model is not supported")
	}
	return false
}
