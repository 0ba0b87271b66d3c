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
	if err != nil || !cfg.LLM.HasModel() {
		return // the store's check reports faults in the settings
	}
	catalog, err := llm.Open(cfg.LLM)
	if err != nil {
		c.fault("model", "%v", err)
		return
	}
	defer catalog.Close()
	for _, warning := range catalog.Warnings() {
		c.note("model", "%s", warning)
	}
	for _, choice := range catalog.List() {
		setting := "llm."
		if cfg.LLM.Models[choice.Alias] != nil {
			setting += "models." + choice.Alias + "."
		}
		c.listedModel(choice.Server, choice.Upstream, setting)
	}
}

func (c *checkup) listedModel(client *llm.Client, model, setting string) {
	ctx, cancel := context.WithTimeoutCause(context.Background(), 15*time.Second,
		errors.New(client.String()+" did not list its models in 15s; restart it, or correct "+setting+"base_url"))
	defer cancel()
	names, err := client.Models(ctx)
	switch refusal, _ := errors.AsType[*llm.Error](err); {
	case refusal != nil && refusal.Status == http.StatusNotFound:
		c.note("model", "%s has no list of models; check that %sbase_url ends in the API's path, usually /v1", client, setting)
	case errors.Is(err, llm.ErrUnlisted):
		c.ok("model", "there are credentials for %s, which was not asked for %s", client, model)
	case err != nil:
		c.fault("model", "%v", err)
	case slices.Contains(names, model) || slices.Contains(names, model+":latest"):
		c.ok("model", "%s has %s", client, model)
	default: // not a fault, since a server of one model answers to any name
		c.note("model", "%s does not list %s; install it there, or set %smodel to one of: %s",
			client, model, setting, visible.Cut(visible.Line(strings.Join(names, ", ")), 200))
	}
}
