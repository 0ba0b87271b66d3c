package cli

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/llm"
	"nacre/internal/visible"
)

// model contacts a server only if the user has named a chat model, and then only asks for its list of models.
func (c *checkup) model() {
	cfg, err := config.Load(c.dirs)
	if err != nil || cfg.LLM.Model == "" {
		return // the store's check reports faults in the settings
	}
	client, err := llm.New(cfg.LLM)
	if err != nil {
		c.fault("model", "%v", err)
		return
	}
	defer client.Close()
	ctx, cancel := context.WithTimeoutCause(context.Background(), 15*time.Second,
		errors.New(client.String()+" did not list its models in 15s; restart it, or correct llm.base_url"))
	defer cancel()
	names, err := client.Models(ctx)
	switch refusal, _ := errors.AsType[*llm.Error](err); {
	case refusal != nil && refusal.Status == http.StatusNotFound:
		c.note("model", "%s has no list of models; check that llm.base_url ends in the API's path, usually /v1", client)
	case err != nil:
		c.fault("model", "%v", err)
	case slices.Contains(names, cfg.LLM.Model) || slices.Contains(names, cfg.LLM.Model+":latest"):
		c.ok("model", "%s has %s", client, cfg.LLM.Model)
	default: // not a fault, since a server of one model answers to any name
		c.note("model", "%s does not list %s; install it there, or set llm.model to one of: %s",
			client, cfg.LLM.Model, visible.Cut(visible.Line(strings.Join(names, ", ")), 200))
	}
}
