package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"nacre/internal/scrub"
	"nacre/internal/visible"
)

// Fault is the kind of an [Error].
type Fault int

// The faults.
const (
	Settings Fault = iota + 1 // nothing was sent: the host is not allowed, or the key is missing
	Network
	Timeout
	Rejected // the server said no, with a status or within its stream
	Garbled  // the reply broke the protocol, was empty or was too large
)

// Error is a failed request. Its message names the cause and the remedy, on one
// line that is safe to show and holds no API key.
type Error struct {
	Fault      Fault
	Status     int // HTTP's, if the server rejected the request with one
	RetryAfter time.Duration
	message    string
}

func (e *Error) Error() string { return e.message }

func failure(fault Fault, format string, args ...any) *Error {
	return &Error{Fault: fault, message: fmt.Sprintf(format, args...)}
}

const (
	checkServer = "see the server's log"
	checkURL    = "check that llm.base_url names an OpenAI-compatible API, which usually ends in /v1"
	checkKey    = "check llm.api_key_env or llm.api_key_command"
)

func (c *Client) garbled(what, remedy string) *Error {
	return failure(Garbled, "%s %s; %s", c, what, remedy)
}

// quote makes another program's words fit for an error. Servers often echo the key.
func (c *Client) quote(text string) string {
	if key := c.key.known(); key != "" {
		text = strings.ReplaceAll(text, key, "[secret:api-key]")
	}
	scrubber, _ := scrub.New(scrub.Rules{}) // only a user's pattern can fail
	text = scrubber.Output(text).String()
	return visible.Cut(visible.Line(strings.Join(strings.Fields(text), " ")), 200)
}

func (c *Client) rejection(response *http.Response) *Error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status is enough without it
	status, remedy := response.StatusCode, checkServer
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		remedy = checkKey
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		remedy = "check the model's name, and that llm.base_url ends in the API's path, usually /v1"
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		remedy = "check the model's name, and what it can take"
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		remedy = "try again later"
	}
	cause := strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
	if detail := c.quote(complaint(body)); detail != "" {
		cause += ": " + detail
	}
	err := failure(Rejected, "%s answered %s; %s", c, cause, remedy)
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	err.Status, err.RetryAfter = status, time.Duration(seconds)*time.Second
	return err
}

// reported is an error that came in a body whose status was 200.
func (c *Client) reported(body []byte) *Error {
	return failure(Rejected, "%s reported an error: %s; %s", c, c.quote(complaint(body)), checkServer)
}

// complaint finds the message in any of the shapes that servers give an error.
func complaint(body []byte) string {
	var text string
	if json.Unmarshal(body, &text) == nil {
		return text
	}
	var shapes struct{ Error, Message, Detail json.RawMessage }
	if json.Unmarshal(body, &shapes) != nil || len(shapes.Error)+len(shapes.Message)+len(shapes.Detail) == 0 {
		return string(body)
	}
	return cmp.Or(complaint(shapes.Message), complaint(shapes.Detail), complaint(shapes.Error))
}
