package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"nacre/internal/scrub"
	"nacre/internal/visible"
)

// Fault is the kind of an [Error].
type Fault int

// The faults.
const (
	Settings    Fault = iota + 1 // nothing was sent: the host is not allowed, or no model is named
	Credentials                  // the key or login is missing or unusable here; one that the server refuses is Rejected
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
	Details    string // the start of the server's error body, scrubbed
	message    string
	transient  bool // the same request may well succeed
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

// TooLong says that the server refused the request for not fitting the model's window.
func (e *Error) TooLong() bool {
	return e.Fault == Rejected && e.mentions("context length", "context_length", "context size", "context window", "prompt is too long")
}

func (e *Error) passing() *Error {
	e.transient = true
	return e
}

// mentions says whether the server's error body holds one of these lower-case words.
func (e *Error) mentions(words ...string) bool {
	details := strings.ToLower(e.Details)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(details, word) })
}

func (c *Client) garbled(what, remedy string) *Error {
	return failure(Garbled, "%s %s; %s", c, what, remedy)
}

// mask scrubs another program's words. Servers often echo the key.
func (c *Client) mask(text string) string {
	for _, secret := range c.secrets() {
		text = strings.ReplaceAll(text, secret, "[secret:api_key]")
	}
	return builtInRules().Output(text).String()
}

var builtInRules = sync.OnceValue(scrub.BuiltIn)

// quote makes another program's words fit for an error.
func (c *Client) quote(text string) string {
	return visible.Cut(visible.Line(strings.Join(strings.Fields(c.mask(text)), " ")), 200)
}

// details masks each string of a JSON body by itself too, since escapes can hide a secret's shape.
func (c *Client) details(body []byte) string {
	var value any
	if json.Unmarshal(body, &value) == nil {
		body, _ = json.Marshal(c.maskStrings(value)) // it was JSON a moment ago
	}
	return c.mask(strings.ToValidUTF8(string(body), "\uFFFD"))
}

func (c *Client) maskStrings(value any) any {
	switch value := value.(type) {
	case string:
		return c.mask(value)
	case []any:
		for i, item := range value {
			value[i] = c.maskStrings(item)
		}
	case object:
		for key, item := range value {
			value[key] = c.maskStrings(item)
		}
	}
	return value
}

const maxErrorBody = 64 << 10

func (c *Client) rejection(response *http.Response) *Error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // the status is enough without it
	status, remedy := response.StatusCode, checkServer
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		remedy = c.credentials.remedy()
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
	err.Status, err.RetryAfter, err.Details = status, retryAfter(response.Header.Get("Retry-After")), c.details(body)
	err.transient = status == http.StatusRequestTimeout || status == http.StatusTooManyRequests && !err.mentions("insufficient_quota", "usage_limit") ||
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented
	return err
}

func retryAfter(header string) time.Duration {
	if moment, err := http.ParseTime(header); err == nil {
		return max(time.Until(moment), 0)
	}
	seconds, _ := strconv.ParseUint(header, 10, 16)
	return time.Duration(seconds) * time.Second
}

// reported is an error that came in a body whose status was 200.
func (c *Client) reported(body []byte) *Error {
	err := &Error{Fault: Rejected, Details: c.details(body[:min(len(body), maxErrorBody)])}
	remedy := checkServer
	switch {
	case err.mentions("context_length_exceeded"):
		remedy = "start a new conversation, or lower llm.window_tokens"
	case err.mentions("insufficient_quota", "usage_not_included", "usage_limit"):
		remedy = "check the account's plan and limits"
	case err.mentions("overloaded", "rate_limit", "slow_down", "server_error", "api_error"):
		remedy, err.transient = "try again later", true
	}
	err.message = fmt.Sprintf("%s reported an error: %s; %s", c, c.quote(complaint(body)), remedy)
	return err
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

// rename has err call each setting what this server's user calls it, such as llm.models.fast.base_url.
func (c *Client) rename(err error) error {
	if failed, ok := errors.AsType[*Error](err); ok {
		failed.message = settingName().ReplaceAllStringFunc(failed.message, func(key string) string { return cmp.Or(c.settings.Called[key], key) })
	}
	return err
}

var settingName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bllm\.[a-z_]+`) })
