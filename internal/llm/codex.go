package llm

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/google/uuid"

	"nacre/internal/config"
	"nacre/internal/llm/codex"
)

func init() { backends[config.CodexToken], backends[config.CodexOAuth] = chatGPT, chatGPT }

// chatGPT is the backend of a ChatGPT account, by a token or by a login.
func chatGPT() backend {
	return backend{
		route: codexRoute,
		credentials: func(settings config.LLM, client *http.Client, key *apiKey) credentials {
			if settings.Backend != config.CodexToken || key.variable+key.command == "" {
				key = nil
			}
			return codexCredentials{codex.New(settings.Codex, client), key}
		},
		warning: func(settings config.LLM) string {
			if settings.API != config.ChatCompletions {
				return ""
			}
			return "the backend " + settings.Backend + " does not speak chat_completions, so responses is used"
		},
	}
}

// CodexAccount is for the commands that manage the login. Running one is consent to contact its issuer.
func CodexAccount(settings config.Codex) *codex.Account {
	return codex.New(settings, newHTTPClient(true))
}

// codexCredentials are a token that the user gave, if key is set, and otherwise a login.
type codexCredentials struct {
	account *codex.Account
	key     *apiKey
}

func (c codexCredentials) remedy() string {
	if c.key != nil {
		return c.key.remedy()
	}
	return codex.Remedy
}

func (c codexCredentials) sign(ctx context.Context, header http.Header) (string, error) {
	grant, err := c.grant(ctx, "")
	header.Set("ChatGPT-Account-ID", grant.AccountID)
	if grant.FedRAMP {
		header.Set("X-OpenAI-Fedramp", "true")
	}
	return grant.Token, err
}

func (c codexCredentials) renew(ctx context.Context, refused string) (bool, error) {
	if c.key != nil {
		return c.key.renew(ctx, refused)
	}
	grant, err := c.grant(ctx, refused)
	return grant.Token != refused, err
}

func (c codexCredentials) grant(ctx context.Context, refused string) (grant codex.Grant, err error) {
	if c.key == nil {
		grant, err = c.account.Grant(ctx, refused)
	} else {
		if grant.Token, err = c.key.sign(ctx, nil); err != nil {
			return grant, err
		}
		grant, err = c.account.GrantFor(ctx, grant.Token)
	}
	switch {
	case errors.Is(err, errRemote):
		return grant, failure(Settings, "the Codex login service is refused, because that is not a loopback address; set llm.allow_remote to true")
	case errors.Is(err, codex.ErrUnavailable):
		return grant, failure(Network, "%v", err)
	case err != nil:
		return grant, failure(Credentials, "%v", err)
	case grant.Refreshed:
		logOf(ctx).Info("refreshed the Codex login")
	}
	return grant, nil
}

// codexRoute is Responses as ChatGPT's backend takes it. Some models there exist only in its "lite" form.
func codexRoute(_ config.LLM, model string) route {
	plain, lite := protocol{config.Responses, codexRequest, readResponses}, protocol{"responses-lite", liteRequest, readResponses}
	if slices.Contains([]string{"gpt-5.6-luna", "gpt-5.6-sol", "gpt-5.6-terra"}, model) {
		return route{protocols: []protocol{lite}}
	}
	return route{[]protocol{plain, lite}, func(refusal *Error) bool {
		return refusal.Status == http.StatusNotFound && refusal.mentions("model not found")
	}}
}

// codexBody has no temperature and always has instructions, or it would be refused.
func codexBody(model string, request Request) object {
	body := responsesBody(model, request)
	body["instructions"] = cmp.Or(request.System.String(), "Answer the user.")
	return body
}

func codexRequest(c *Client, model string, request Request) outgoing {
	return outgoing{responsesPath, http.Header{"Accept": {"text/event-stream"}}, c.withFields(codexBody(model, request))}
}

// liteSession lasts as long as the process, since it is also the key of the server's prompt cache.
var liteSession = sync.OnceValue(func() string { return uuid.Must(uuid.NewV7()).String() })

func liteRequest(c *Client, model string, request Request) outgoing {
	body, session := codexBody(model, request), liteSession()
	tools, _ := body["tools"].([]object)
	body["input"] = slices.Concat([]object{
		{"type": "additional_tools", "role": "developer", "tools": append([]object{}, tools...)},
		{"type": "message", "role": "developer", "content": []object{{"type": "input_text", "text": body["instructions"]}}},
	}, body["input"].([]object))
	delete(body, "tools")
	delete(body, "instructions")
	body["tool_choice"], body["parallel_tool_calls"], body["prompt_cache_key"] = "auto", false, session
	body["reasoning"] = object{"context": "all_turns"}
	return outgoing{responsesPath, http.Header{
		"Accept": {"text/event-stream"}, "X-Openai-Internal-Codex-Responses-Lite": {"true"}, "Version": {"0.144.0"},
		"Session-Id": {session}, "X-Session-Affinity": {session},
	}, c.withFields(body)}
}
