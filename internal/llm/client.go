package llm

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"nacre/internal/config"
	"nacre/internal/visible"
)

// Client is the way to one server. It is safe for concurrent use.
type Client struct {
	base        *url.URL
	http        *http.Client
	settings    config.LLM
	backend     backend
	credentials credentials
	silence     time.Duration
	fields      map[string]json.RawMessage // the user's, for each chat request
	sent        atomic.Pointer[string]     // the last secret
	learned     *recent[string]            // by model: the form of request that works
	opaque      *recent[json.RawMessage]   // by call id: what the server wants back with that call
}

// New contacts nothing, and does not look for the key yet.
func New(settings config.LLM) (*Client, error) {
	base, err := url.Parse(settings.Address())
	if err != nil || base.Host == "" {
		return nil, failure(Settings, "the server's address is not a URL; %s", checkURL)
	}
	root := strings.TrimRight(base.EscapedPath(), "/")
	for _, path := range []string{chatPath, responsesPath, messagesPath} {
		root = strings.TrimSuffix(root, path)
	}
	backend := backends[config.BackendNamed(settings.Backend).Name]()
	base.RawPath = strings.TrimSuffix(root, backend.pathEnd) + backend.pathEnd
	base.Path, _ = url.PathUnescape(base.RawPath) // it was escaped a moment ago
	c := &Client{
		base: base, http: newHTTPClient(settings.AllowRemote || settings.AllowOwnServer), settings: settings, silence: settings.Timeout(),
		backend: backend, learned: newRecent[string](), opaque: newRecent[json.RawMessage](),
	}
	key := &apiKey{variable: settings.APIKeyEnv, command: settings.APIKeyCommand}
	if c.credentials = key; backend.credentials != nil {
		c.credentials = backend.credentials(settings, c.http, key)
	}
	if settings.Body != "" && json.Unmarshal([]byte(settings.Body), &c.fields) != nil {
		return nil, failure(Settings, "llm.body is not a JSON object; correct it")
	}
	return c, nil
}

// String names the server, without the path and query, which may hold a token.
func (c *Client) String() string { return "the model server at " + visible.Line(c.base.Host) }

// Close drops the connections that are kept for the next request.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// outgoing is a request: a POST of payload as JSON, or a GET if that is nil.
type outgoing struct {
	path    string
	header  http.Header
	payload any
}

// exchange has read take a successful reply's body. Every backend goes through here, for the guard and the limits.
// A request is built again when it is needed again, since a gateway cannot keep a thousand while their replies last.
func (c *Client) exchange(ctx context.Context, out func() outgoing, read func(io.Reader) error) error {
	secret, err := c.attempt(ctx, out, read)
	if refused(err, http.StatusUnauthorized) != nil {
		if renewed, failed := c.credentials.renew(ctx, secret); failed != nil {
			err = failed
		} else if renewed {
			_, err = c.attempt(ctx, out, read)
		}
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// refused gives err if it is a refusal with one of these statuses.
func refused(err error, statuses ...int) *Error {
	if refusal, ok := errors.AsType[*Error](err); ok && slices.Contains(statuses, refusal.Status) {
		return refusal
	}
	return nil
}

func (c *Client) attempt(ctx context.Context, out func() outgoing, read func(io.Reader) error) (secret string, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	request, err := c.request(ctx, out)
	if err != nil {
		return "", err
	}
	if secret, err = c.authorise(request); err != nil {
		return "", err
	}
	body := &watchedBody{client: c, ctx: ctx}
	body.timer = time.AfterFunc(c.silence, func() { cancel(errSilence) })
	defer body.timer.Stop()
	return secret, c.send(request, body, read)
}

func (c *Client) request(ctx context.Context, build func() outgoing) (*http.Request, error) {
	out, method, data := build(), http.MethodGet, []byte(nil)
	if out.payload != nil {
		var err error
		if data, err = json.Marshal(out.payload); err != nil {
			return nil, err
		}
		method = http.MethodPost
	}
	body := bytes.NewReader(data)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) {
		if body.Len() == 0 {
			body.Reset(nil) // frees the data
		}
	}})
	request, err := http.NewRequestWithContext(ctx, method, c.base.JoinPath(out.path).String(), body)
	if err != nil {
		return nil, failure(Settings, "the server's address is not a URL; %s", checkURL)
	}
	if data != nil {
		request.GetBody = func() (io.ReadCloser, error) {
			data, err := json.Marshal(build().payload)
			return io.NopCloser(bytes.NewReader(data)), err
		}
	}
	request.Header.Set("User-Agent", "nacre")
	request.Header.Set("Content-Type", "application/json")
	// This is not sent. It has net/http try again when a kept connection turns out to be closed, as llama.cpp's is after a stream.
	request.Header["Idempotency-Key"] = nil
	maps.Copy(request.Header, c.backend.header)
	maps.Copy(request.Header, out.header)
	return request, nil
}

func (c *Client) send(request *http.Request, body *watchedBody, read func(io.Reader) error) error {
	response, err := c.http.Do(request)
	if err != nil {
		return c.unreachable(request.Context(), err)
	}
	defer response.Body.Close()
	logOf(request.Context()).Debug("upstream answered", "path", path.Base(request.URL.Path), "status", response.StatusCode)
	if to, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return failure(Rejected, "%s redirects to %s, which is not followed; if you trust it, name it in llm.base_url (another machine also needs llm.allow_remote)",
			c, c.quote(to.Scheme+"://"+to.Host))
	}
	if response.StatusCode/100 != 2 {
		return c.rejection(response)
	}
	body.from = response.Body
	if err = read(body); errors.Is(err, errDone) {
		// A connection is kept only if its body is read to the end, which is at hand or not worth waiting for.
		body.timer.Reset(20 * time.Millisecond)
		_, _ = io.CopyN(io.Discard, response.Body, 4<<10)
		return nil
	}
	return err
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
	return failure(Network, "cannot reach %s: %s; start it, or correct llm.base_url", c, c.quote(err.Error())).passing()
}

// exchangeJSON is exchange for a reply that is one JSON value.
func (c *Client) exchangeJSON(ctx context.Context, path string, payload, reply any) error {
	return c.exchange(ctx, func() outgoing { return outgoing{path: path, payload: payload} }, func(body io.Reader) error {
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

// ErrUnlisted says that the credentials are at hand, but that the backend has no list of models.
var ErrUnlisted = errors.New("the backend does not list its models")

// Models lists the names that the server offers.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	if !c.backend.listsModels {
		_, err := c.credentials.sign(ctx, http.Header{})
		return nil, cmp.Or(c.rename(err), ErrUnlisted)
	}
	var list struct{ Data []struct{ ID string } }
	err := c.exchangeJSON(ctx, "/models", nil, &list)
	var names []string
	for _, model := range list.Data {
		names = append(names, model.ID)
	}
	return names, c.rename(err)
}
