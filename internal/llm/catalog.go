package llm

import (
	"cmp"
	"errors"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"nacre/internal/config"
	"nacre/internal/visible"
)

// ErrNoModel says that neither the settings nor the caller named a model.
var ErrNoModel = errors.New("no chat model is set; run: nacre config set llm.model NAME")

// Choice is a chat model that can be picked.
type Choice struct {
	Model
	Alias, Name, Description string
	Window                   int // in tokens, for the request and the reply together

	Server   *Client
	Upstream string // the server's name for the model
}

// Catalog is every chat model of the settings. It is safe for concurrent use.
type Catalog struct {
	main    *Client
	named   map[string]*Client
	choices []Choice
}

// Open contacts nothing, and does not look for keys yet. Settings made in code should
// start from config.Load's or config.Defaults', and may name no model at all.
func Open(settings config.LLM) (*Catalog, error) {
	main, err := New(settings)
	if err != nil {
		return nil, err
	}
	c := &Catalog{main: main, named: map[string]*Client{}}
	aliases := slices.Sorted(maps.Keys(settings.Models))
	for _, alias := range aliases {
		if c.named[alias], err = New(settings.Named(alias)); err != nil {
			return nil, err
		}
	}
	if settings.Model != "" {
		aliases = slices.Insert(slices.DeleteFunc(aliases, func(alias string) bool { return alias == settings.Model }), 0, settings.Model)
	}
	for _, alias := range aliases {
		c.choices = append(c.choices, c.choice(alias))
	}
	return c, nil
}

// List gives the models, the default first: that is llm.model, or else the first alias in the alphabet.
func (c *Catalog) List() []Choice { return slices.Clone(c.choices) }

// Pick gives the default for an empty name. If there are named models, it gives the default for an
// unknown name too; if there are none, the server is asked for whatever the name is.
func (c *Catalog) Pick(name string) (Choice, error) {
	switch at := slices.IndexFunc(c.choices, func(choice Choice) bool { return choice.Alias == name }); {
	case at >= 0:
		return c.choices[at], nil
	case name != "" && len(c.named) == 0:
		return c.choice(builtInRules().Name(name).String()), nil
	case len(c.choices) == 0:
		return Choice{}, ErrNoModel
	}
	return c.choices[0], nil
}

func (c *Catalog) choice(alias string) Choice {
	model := c.model(alias)
	if fallback := model.client.settings.Fallback; fallback != "" && fallback != alias {
		model.fallback = c.model(fallback)
	}
	labels := cmp.Or(c.main.settings.Models[alias], &config.NamedModel{})
	return Choice{
		Model: model, Alias: alias, Name: cmp.Or(labels.Name, alias), Description: labels.Description,
		Window: model.client.window(), Server: model.client, Upstream: model.name,
	}
}

// model takes a name that is no alias for a model on the main server.
func (c *Catalog) model(alias string) *persistent {
	if client := c.named[alias]; client != nil {
		return &persistent{serverModel: serverModel{client, client.settings.Model}, alias: visible.Line(alias)}
	}
	return &persistent{serverModel: serverModel{c.main, alias}, alias: visible.Line(alias)}
}

// Warnings lists the settings that are not followed, for a server to print as it starts.
func (c *Catalog) Warnings() []string {
	var warnings []string
	for _, client := range c.clients() {
		if warning := client.backend.warning; warning != nil && warning(client.settings) != "" {
			warnings = append(warnings, warning(client.settings))
		}
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

// Close drops the connections that are kept for the next request.
func (c *Catalog) Close() {
	for _, client := range c.clients() {
		client.Close()
	}
}

func (c *Catalog) clients() []*Client { return append(slices.Collect(maps.Values(c.named)), c.main) }

// window errs on the small side for a server on this machine, where memory sets the limit.
func (c *Client) window() int {
	const local, hosted = 32_768, 128_000
	address, _ := netip.ParseAddr(c.base.Hostname())
	if address.IsLoopback() || strings.EqualFold(c.base.Hostname(), "localhost") {
		return cmp.Or(c.settings.WindowTokens, local)
	}
	return cmp.Or(c.settings.WindowTokens, hosted)
}
