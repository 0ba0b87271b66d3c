package llm

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
)

type object = map[string]any

// protocol is one way to ask for a reply and to read it.
type protocol struct {
	name    string
	request func(c *Client, model string, request Request) outgoing
	read    func(*draft) handler
}

// route is the protocols that a server may speak for a model, the likeliest first.
type route struct {
	protocols []protocol
	// wrong says that a refusal is about the protocol, so that the next is worth trying.
	wrong func(*Error) bool
}

// serverModel is a model on one server, with no retries.
type serverModel struct {
	client *Client
	name   string
}

// Chat starts with the protocol that last worked for the model.
func (m serverModel) Chat(ctx context.Context, request Request, hear func(Delta) error) (Reply, error) {
	route := m.client.backend.route(m.client.settings, m.name)
	first, second := route.protocols[0], route.protocols[len(route.protocols)-1]
	if learned, _ := m.client.learned.get(m.name); learned == second.name {
		first, second = second, first
	}
	reply, err := m.speak(ctx, first, request, hear)
	refusal, failed := errors.AsType[*Error](err)
	if !failed || route.wrong == nil || !route.wrong(refusal) {
		return reply, err
	}
	logOf(ctx).Info("falling back to another API", "from", first.name, "to", second.name, "status", refusal.Status)
	reply, err = m.speak(ctx, second, request, hear)
	if err == nil {
		m.client.learned.put(m.name, second.name)
	}
	if again, failed := errors.AsType[*Error](err); failed && again.Status != 0 && again.message != refusal.message {
		again.message = first.name + ": " + refusal.message + "; then " + second.name + ": " + again.message
	}
	return reply, err
}

func (m serverModel) speak(ctx context.Context, p protocol, request Request, hear func(Delta) error) (Reply, error) {
	c, log := m.client, logOf(ctx)
	draft, out := &draft{client: c, hear: hear}, func() outgoing { return p.request(c, m.name, request) }
	handle := p.read(draft)
	if log.Enabled(ctx, slog.LevelDebug) {
		log.Debug("asking upstream", "api", p.name, "model", c.quote(m.name))
		handle = c.naming(log, handle)
	}
	if log.Enabled(ctx, LevelTrace) {
		c.trace(ctx, "upstream request", out().payload)
	}
	reply, err := draft.reply(c.exchange(ctx, out, func(body io.Reader) error { return c.readEvents(body, handle) }))
	c.trace(ctx, "upstream reply", &reply)
	// Reasoning models refuse any temperature but their own.
	if refusal := refused(err, http.StatusBadRequest); refusal != nil && request.Steady && refusal.mentions("temperature") {
		request.Steady = false
		return m.speak(ctx, p, request, hear)
	}
	return reply, err
}

// naming logs the name of each event that differs from the one before.
func (c *Client) naming(log requestLog, handle handler) handler {
	var last string
	return func(name string, data []byte) error {
		if named := cmp.Or(name, "data"); named != last {
			last = named
			log.Debug("upstream event", "name", c.quote(named))
		}
		return handle(name, data)
	}
}

// withFields lays the user's fields over a chat request's.
func (c *Client) withFields(body object) object {
	for name, value := range c.fields {
		if body[name] = value; string(value) == "null" {
			delete(body, name)
		}
	}
	return body
}
