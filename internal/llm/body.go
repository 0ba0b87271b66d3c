package llm

import (
	"context"
	"errors"
	"io"
	"time"
)

// maxBody bounds a reply. A batch of large vectors is the longest honest one.
const maxBody = 64 << 20

var errSilence = errors.New("the server is silent")

func (c *Client) silent(begun bool) *Error {
	what := "sent no reply for"
	if begun {
		what = "stalled in its reply for"
	}
	return failure(Timeout, "%s %s %s; if the model is just slow, raise llm.timeout_seconds", c, what, c.silence)
}

// watchedBody fails when the server says too much, or nothing for too long.
type watchedBody struct {
	client *Client
	ctx    context.Context
	from   io.Reader
	timer  *time.Timer
	size   int
}

func (b *watchedBody) Read(into []byte) (int, error) {
	// The clock runs only while we wait, so a slow listener is not blamed on the server.
	if b.size > 0 {
		b.timer.Reset(b.client.silence)
	}
	count, err := b.from.Read(into)
	if b.size += count; b.size > 0 {
		b.timer.Stop()
	}
	switch {
	case b.size > maxBody:
		return 0, b.client.garbled("sent a reply of over 64 MB", checkServer)
	case err == nil || errors.Is(err, io.EOF):
		return count, err
	case errors.Is(context.Cause(b.ctx), errSilence):
		return count, b.client.silent(b.size > 0)
	}
	return count, failure(Network, "%s broke off its reply: %s; %s", b.client, b.client.quote(err.Error()), checkServer).passing()
}
