package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"nacre/internal/engine"
	"nacre/internal/llm"
)

// chat serves one step of a conversation. Its error is for a chat that never started.
func (x *exchange) chat(account Account) error {
	x.log.Info("chat request started", "client", x.request.RemoteAddr, "user", account.Name())
	defer x.chats.Add(-1)
	if x.chats.Add(1) > int64(x.Limits.Chats) {
		return overloaded(fmt.Sprintf("%d open chats (--max-chats)", x.Limits.Chats))
	}
	body := &meteredBody{exchange: x}
	defer func() { x.bodyBytes.Add(-body.size) }()
	request, err := body.parse()
	if err != nil {
		return err
	}
	model, err := x.Models.Pick(request.Config.Model)
	if err != nil {
		return err
	}
	conversation, err := request.conversation(x.Scrubber)
	if err != nil {
		return err
	}
	r := &relay{exchange: x, account: account, session: request.session(), record: Chat{RequestID: x.id, Model: model.Alias, Bytes: int(body.size)}}
	if err := account.Admit(x.request.Context(), r.record); err != nil {
		return err
	}
	if x.log.Enabled(x.request.Context(), slog.LevelDebug) {
		x.describe(model.Alias, model.Alias == request.Config.Model, conversation)
	}

	ctx, cancel := context.WithTimeoutCause(llm.WithLog(x.request.Context(), x.log, x.PayloadBytes), x.Limits.Chat, &Failure{
		Status: http.StatusGatewayTimeout, Code: "upstream_timeout",
		Message: fmt.Sprintf("the model did not finish within %s; if it is just slow, raise --max-chat-time", x.Limits.Chat),
	})
	defer cancel()
	x.writer.Header().Set("X-Atuin-Ai-Session-Id", r.session)
	r.stream = newStream(x.writer, x.Limits.Heartbeat)
	defer r.stream.stop()
	r.end(engine.Engine{Model: model, Window: model.Window, Scrubber: x.Scrubber}.Step(ctx, conversation, r.hear))
	return nil
}

func (x *exchange) describe(model string, clientsChoice bool, conversation engine.Conversation) {
	source, tools := "proxy", []string{engine.SuggestCommand}
	if clientsChoice {
		source = "atuin"
	}
	for _, tool := range conversation.Tools {
		tools = append(tools, tool.Name())
	}
	x.log.Debug("chat request summary", "model", x.Scrubber.Name(model), "model_source", source, "tools", strings.Join(tools, ","))
}

func overloaded(limit string) *Failure {
	return &Failure{Status: http.StatusServiceUnavailable, Code: "overloaded", Message: "the gateway is at its limit of " + limit + "; try again", RetryAfter: time.Second}
}
