package llm

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/visible"
)

// maxBody bounds a reply. A batch of large vectors is the longest honest one.
const maxBody = 64 << 20

// Client is the way to one server. It is safe for concurrent use.
type Client struct {
	base    *url.URL
	http    *http.Client
	key     apiKey
	silence time.Duration
}

// New contacts nothing, and does not look for the key yet.
func New(settings config.LLM) (*Client, error) {
	base, err := url.Parse(settings.BaseURL)
	if err != nil {
		return nil, failure(Settings, "the server's address is not a URL; %s", checkURL)
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), chatPath)
	return &Client{
		base: base, http: newHTTPClient(settings.AllowRemote), silence: settings.Timeout(),
		key: apiKey{variable: settings.APIKeyEnv, command: settings.APIKeyCommand},
	}, nil
}

// String names the server, without the path and query, which may hold a token.
func (c *Client) String() string { return "the model server at " + visible.Line(c.base.Host) }

// Close drops the connections that are kept for the next request.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// exchange posts payload as JSON, or gets path if it is nil, and has read take a
// successful reply's body. Every backend goes through here, for the guard and the limits.
func (c *Client) exchange(ctx context.Context, path string, payload any, read func(io.Reader) error) error {
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	request, err := c.request(watched, path, payload)
	if err == nil {
		body := &watchedBody{client: c, ctx: watched}
		body.timer = time.AfterFunc(c.silence, func() { cancel(errSilence) })
		defer body.timer.Stop()
		err = c.send(request, body, read)
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (c *Client) request(ctx context.Context, path string, payload any) (*http.Request, error) {
	key, err := c.key.get(ctx)
	if err != nil {
		return nil, err
	}
	method, data := http.MethodGet, []byte(nil)
	if payload != nil {
		method = http.MethodPost
		if data, err = json.Marshal(payload); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base.JoinPath(path).String(), bytes.NewReader(data))
	if err != nil {
		return nil, failure(Settings, "the server's address is not a URL; %s", checkURL)
	}
	request.Header.Set("User-Agent", "nacre")
	request.Header.Set("Content-Type", "application/json")
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	return request, nil
}

func (c *Client) send(request *http.Request, body *watchedBody, read func(io.Reader) error) error {
	response, err := c.http.Do(request)
	if err != nil {
		return c.unreachable(request.Context(), err)
	}
	defer response.Body.Close()
	if to, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return failure(Rejected, "%s redirects to %s, which is not followed; if you trust it, name it in llm.base_url (another machine also needs llm.allow_remote)",
			c, c.quote(to.Scheme+"://"+to.Host))
	}
	if response.StatusCode/100 != 2 {
		return c.rejection(response)
	}
	body.from = response.Body
	return read(body)
}

func (c *Client) unreachable(ctx context.Context, err error) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the URL
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, errRemote):
		return failure(Settings, "%s is refused, because that is not a loopback address; if scrubbed text may leave this machine, set llm.allow_remote to true", c)
	case errors.Is(context.Cause(ctx), errSilence):
		return c.silent(false)
	case untrusted:
		return failure(Network, "%s is not trusted: %s; add its certificate to the system's", c, c.quote(err.Error()))
	}
	return failure(Network, "cannot reach %s: %s; start it, or correct llm.base_url", c, c.quote(err.Error()))
}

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
	return count, failure(Network, "%s broke off its reply: %s; %s", b.client, b.client.quote(err.Error()), checkServer)
}

// exchangeJSON is exchange for a reply that is one JSON value.
func (c *Client) exchangeJSON(ctx context.Context, path string, payload, reply any) error {
	return c.exchange(ctx, path, payload, func(body io.Reader) error {
		data, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		var failed struct{ Error any }
		if json.Unmarshal(data, &failed) == nil && failed.Error != nil {
			return c.reported(data)
		}
		if json.Unmarshal(data, reply) != nil {
			return c.garbled("did not answer with the expected JSON", checkURL)
		}
		return nil
	})
}

// Models lists the names that the server offers.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	var list struct{ Data []struct{ ID string } }
	err := c.exchangeJSON(ctx, "/models", nil, &list)
	var names []string
	for _, model := range list.Data {
		names = append(names, model.ID)
	}
	return names, err
}
