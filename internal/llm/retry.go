package llm

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

const (
	firstPause   = 150 * time.Millisecond // it doubles
	longestPause = 10 * time.Second       // a server that asks for more is not retried
)

// persistent repeats a request that failed, and then asks its fallback, but never once text has been heard.
type persistent struct {
	serverModel
	fallback *persistent // nil if there is none
	alias    string
}

func (m *persistent) Chat(ctx context.Context, request Request, hear func(Delta) error) (Reply, error) {
	reply, err := m.retry(ctx, request, hear)
	first, failed := errors.AsType[*Error](err)
	if !failed || m.fallback == nil || reply.Text != "" || first.Fault == Settings {
		return reply, err
	}
	logOf(ctx).Info("falling back to another model", "to", m.fallback.alias, "cause", first.message)
	spent := reply.Usage
	reply, err = m.fallback.retry(ctx, request, hear)
	reply.Usage.Add(spent)
	if second, failed := errors.AsType[*Error](err); failed {
		second.message = first.message + "; then the fallback " + m.fallback.alias + ": " + second.message
	}
	return reply, err
}

func (m *persistent) retry(ctx context.Context, request Request, hear func(Delta) error) (Reply, error) {
	var spent Usage
	for attempt := 0; ; attempt++ {
		reply, err := m.serverModel.Chat(ctx, request, hear)
		reply.Usage.Add(spent)
		failure, failed := errors.AsType[*Error](m.client.rename(err))
		if !failed || !failure.transient || reply.Text != "" || attempt >= m.client.settings.Retries || failure.RetryAfter > longestPause {
			return reply, err
		}
		spent = reply.Usage
		pause := min(firstPause<<attempt, longestPause)
		pause = max(pause/2+rand.N(pause/2), failure.RetryAfter)
		logOf(ctx).Info("retrying upstream", "in", pause.Round(time.Millisecond), "cause", failure.message)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return reply, context.Cause(ctx)
		}
	}
}
