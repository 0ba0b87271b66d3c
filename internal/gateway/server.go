// Package gateway serves Atuin's AI protocol from the user's own models.
//
// Make a [Server] and call [Server.Serve]. It keeps no conversation, since the
// client sends all of it each time, and it reads nothing of the personal store.
// Who may chat, and how much, is up to its [Accounts].
package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/llm"
	"nacre/internal/scrub"
)

// Server is a gateway. Set its fields before it serves; only TLS and Routes may be left out.
type Server struct {
	Models   *llm.Catalog
	Scrubber *scrub.Scrubber
	Accounts Accounts
	Limits   Limits
	TLS      *tls.Config
	// Routes are served beside Atuin's, by method and path. They are kept from web pages, and check their own tokens.
	Routes map[string]http.Handler

	Log *slog.Logger
	// PayloadBytes bounds each payload in the log, and an error's details.
	PayloadBytes int

	chats, bodyBytes atomic.Int64 // of the open chats
}

// Limits bound what clients and models can make a gateway do.
type Limits struct {
	Chats     int           // open at once
	Body      int64         // bytes of one request
	Bodies    int64         // bytes of all open chats' requests
	Header    time.Duration // for a request's header to arrive
	Request   time.Duration // for all of it
	Heartbeat time.Duration // the longest that a chat is silent, before its headers or after
	Chat      time.Duration // in all
	Drain     time.Duration // for open chats to end, once the server stops
}

// DefaultLimits suit a laptop as well as a team.
func DefaultLimits() Limits {
	return Limits{
		Chats: 2000, Body: 16 << 20, Bodies: 256 << 20,
		Header: 10 * time.Second, Request: time.Minute, Heartbeat: 5 * time.Second, Chat: 30 * time.Minute, Drain: 25 * time.Second,
	}
}

// ErrExposed says that an address would let others in with no token.
var ErrExposed = errors.New("it is not a loopback address, and anyone who can reach it could use your models")

// Listen binds address, unless that would serve other machines with no token.
func (s *Server) Listen(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if s.Accounts.Open() && !resolved.IP.IsLoopback() {
		return nil, ErrExposed
	}
	return net.ListenTCP("tcp", resolved)
}

// Serve serves until ctx ends, and then lets open chats finish. Any that outlast Limits.Drain end with an error.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	chats, endChats := context.WithCancelCause(context.WithoutCancel(ctx))
	defer endChats(nil)
	server := &http.Server{
		Handler: http.HandlerFunc(s.route), TLSConfig: s.TLS, BaseContext: func(net.Listener) context.Context { return chats },
		ReadHeaderTimeout: s.Limits.Header, ReadTimeout: s.Limits.Request, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() {
		if s.TLS != nil {
			failed <- server.ServeTLS(listener, "", "")
		} else {
			failed <- server.Serve(listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	s.Log.Info("shutting down", "open_chats", s.chats.Load())
	overdue := time.AfterFunc(s.Limits.Drain, func() {
		endChats(&Failure{Status: http.StatusServiceUnavailable, Code: "shutting_down", Message: "the gateway is shutting down; try again"})
	})
	defer overdue.Stop()
	const forLastEvents = 3 * time.Second
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Limits.Drain+forLastEvents)
	defer cancel()
	_ = server.Shutdown(deadline) // what is left is closed
	return nil
}

// OpenChats is how many chats are being served now.
func (s *Server) OpenChats() int { return int(s.chats.Load()) }

// exchange is one request and its reply.
type exchange struct {
	*Server
	writer  http.ResponseWriter
	request *http.Request
	id      string
	log     *slog.Logger
	started time.Time
}

func (s *Server) route(writer http.ResponseWriter, request *http.Request) {
	var random [6]byte
	rand.Read(random[:])
	x := &exchange{Server: s, writer: writer, request: request, id: "req_" + hex.EncodeToString(random[:]), started: time.Now()}
	x.log = s.Log.With("request_id", x.id)
	writer.Header().Set("X-Request-ID", x.id)
	if err := x.serve(); err != nil {
		x.refuse(x.failure(err))
	}
}

func (x *exchange) serve() error {
	if err := refuseWebPages(x.request, x.Accounts); err != nil {
		return err
	}
	route := strings.Replace(x.request.Method, http.MethodHead, http.MethodGet, 1) + " " + x.request.URL.Path
	if handler := x.Routes[route]; handler != nil {
		handler.ServeHTTP(x.writer, x.request)
		return nil
	}
	var handle func(Account) error
	switch route {
	case "GET /healthz":
		x.reply(http.StatusOK, map[string]bool{"ok": true})
		return nil
	case "POST /api/cli/chat":
		handle = x.chat
	case "GET /api/cli/models":
		handle = x.models
	case "GET /api/cli/usage":
		handle = x.usage
	default:
		return &Failure{Status: http.StatusNotFound, Code: "not_found", Message: "there is no such route; Atuin's ai.endpoint takes the gateway's address with no path"}
	}
	account, err := x.Accounts.Find(x.request.Context(), BearerToken(x.request))
	if err != nil {
		return err
	}
	return handle(account)
}

// BearerToken is empty if the request has none.
func BearerToken(request *http.Request) string {
	if scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func (x *exchange) reply(status int, body any) {
	x.writer.Header().Set("Content-Type", "application/json")
	x.writer.WriteHeader(status)
	_ = json.MarshalWrite(x.writer, body, jsontext.AllowInvalidUTF8(true)) // the client has gone
}

func (x *exchange) models(Account) error {
	type model struct {
		Alias       string `json:"alias"`
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	var list struct {
		Default string  `json:"default"`
		Models  []model `json:"models"`
	}
	for _, choice := range x.Models.List() {
		list.Default = cmp.Or(list.Default, choice.Alias)
		list.Models = append(list.Models, model{choice.Alias, choice.Name, choice.Description})
	}
	x.reply(http.StatusOK, list)
	return nil
}

func (x *exchange) usage(account Account) error {
	credits, err := account.Credits(x.request.Context())
	if err == nil {
		x.reply(http.StatusOK, credits)
	}
	return err
}
