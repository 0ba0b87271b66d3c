package llm

import (
	"context"
	"encoding/json"
	"log/slog"

	"nacre/internal/visible"
)

// LevelTrace is the level of payloads, which hold prompts.
const LevelTrace = slog.LevelDebug - 4

type logKey struct{}

type requestLog struct {
	*slog.Logger
	payloadBytes int
}

// WithLog has the requests made under ctx logged: retries, fallbacks and refreshes as Info, protocols, statuses
// and the names of events as Debug, and at [LevelTrace] the first payloadBytes of each body. All of it is scrubbed.
func WithLog(ctx context.Context, logger *slog.Logger, payloadBytes int) context.Context {
	return context.WithValue(ctx, logKey{}, requestLog{logger, payloadBytes})
}

func logOf(ctx context.Context) requestLog {
	if log, ok := ctx.Value(logKey{}).(requestLog); ok {
		return log
	}
	return requestLog{Logger: slog.New(slog.DiscardHandler)}
}

// trace takes a whole request or reply, since a secret may span two events.
func (c *Client) trace(ctx context.Context, message string, payload any) {
	if log := logOf(ctx); log.Enabled(ctx, LevelTrace) {
		data, _ := json.Marshal(payload) // sending it reports a failure
		log.Log(ctx, LevelTrace, message, "payload", visible.Cut(c.details(data), log.payloadBytes))
	}
}
