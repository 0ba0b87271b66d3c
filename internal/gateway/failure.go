package gateway

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"nacre/internal/engine"
	"nacre/internal/llm"
	"nacre/internal/visible"
)

// Failure is an error as the client is told it: an HTTP error, or once a stream has begun, its last event.
type Failure struct {
	Status     int           `json:"-"`
	RetryAfter time.Duration `json:"-"`

	Code           string `json:"code"`
	Message        string `json:"message"`    // the cause and the remedy
	RequestID      string `json:"request_id"` // the server fills it in
	UpstreamStatus int    `json:"upstream_status,omitzero"`
	Details        string `json:"details,omitzero"`
}

func (f *Failure) Error() string { return f.Message }

const (
	protocolError = "upstream_protocol_error"
	// ClientGone is the outcome of a chat that its client dropped, as Atuin does on Esc.
	ClientGone = "client_gone"
)

// failure words err for the client, and logs it.
func (x *exchange) failure(err error) *Failure {
	failure, cause := classify(err), x.Scrubber.Output(err.Error()).String()
	failure.RequestID = x.id
	failure.Message = x.Scrubber.Output(failure.Message).String()
	failure.Details = visible.Cut(x.Scrubber.Output(failure.Details).String(), x.PayloadBytes)
	if failure.Code != ClientGone {
		x.log.Error("request failed", "status", failure.Status, "code", failure.Code, "upstream_status", failure.UpstreamStatus, "cause", cause)
	}
	return &failure
}

func classify(err error) Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return *failure
	}
	if upstream, ok := errors.AsType[*llm.Error](err); ok {
		return upstreamFailure(upstream)
	}
	switch {
	case errors.Is(err, llm.ErrNoModel):
		return Failure{Status: http.StatusBadRequest, Code: "missing_model", Message: "no model is named; set MODEL or llm.model for the gateway, or run: atuin config set ai.model NAME"}
	case errors.Is(err, engine.ErrUnusable):
		return Failure{Status: http.StatusBadGateway, Code: protocolError, Message: err.Error()}
	case errors.Is(err, context.Canceled):
		return Failure{Status: http.StatusBadRequest, Code: ClientGone, Message: "the client closed its connection"}
	}
	return Failure{Status: http.StatusInternalServerError, Code: "internal_error", Message: "the gateway failed; its log has the cause"}
}

// upstreamFailure never passes a status on: Atuin would take a 401 to be about its own token.
func upstreamFailure(err *llm.Error) Failure {
	failure := Failure{Status: http.StatusBadGateway, Code: protocolError, Message: err.Error(), UpstreamStatus: err.Status, Details: err.Details, RetryAfter: err.RetryAfter}
	switch {
	case err.Fault == llm.Settings, err.Fault == llm.Credentials:
		failure.Code = "auth_error"
	case err.Fault == llm.Network:
		failure.Code = "upstream_network_error"
	case err.Fault == llm.Timeout:
		failure.Status, failure.Code = http.StatusGatewayTimeout, "upstream_timeout"
	case err.Status != 0:
		failure.Code = "upstream_http_error"
	}
	return failure
}

func (x *exchange) refuse(failure *Failure) {
	if failure.RetryAfter > 0 {
		x.writer.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(failure.RetryAfter.Seconds()))))
	}
	if failure.Status == http.StatusUnauthorized {
		x.writer.Header().Set("WWW-Authenticate", "Bearer")
	}
	x.reply(failure.Status, map[string]*Failure{"error": failure})
}
