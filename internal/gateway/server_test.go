package gateway_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"nacre/internal/config"
	"nacre/internal/gateway"
	"nacre/internal/testkit"
)

// peek waits for a stream to show something, and leaves it to be read whole.
func peek(g *running, response *http.Response, until string) string {
	g.t.Helper()
	seen := ""
	for buffer := make([]byte, 4096); !strings.Contains(seen, until); {
		count, err := response.Body.Read(buffer)
		if seen += string(buffer[:count]); count == 0 {
			g.check(err)
		}
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(strings.NewReader(seen), response.Body), response.Body}
	return seen
}

// It is not parallel, because it counts goroutines.
func TestFailingUpstreamsEndClearlyAndLeakNothing(t *testing.T) {
	const protocol = "upstream_protocol_error"
	tests := []struct {
		play        []act
		status      int
		code, words string
	}{
		{[]act{refuses(429, "slow down")}, 502, "upstream_http_error", "slow down"},
		{[]act{refuses(500, "on fire")}, 502, "upstream_http_error", "on fire"},
		{[]act{refuses(401, "bad key")}, 502, "upstream_http_error", "bad key"},
		{[]act{breaks}, 502, "upstream_network_error", "cannot reach"},
		{[]act{raw("{oops")}, 502, protocol, "JSON"},
		{[]act{ends("stop")}, 502, protocol, "empty"},
		{[]act{calls(0, "suggest_command", `{"command":"rm -rf /tm`)}, 502, protocol, "early"},
		{[]act{says("a"), raw("{oops")}, 200, protocol, "JSON"},
		{[]act{says("a"), calls(0, "suggest_command", `{"command":"ls"}`), breaks}, 200, protocol, "broke off"},
		{[]act{says("a")}, 200, protocol, "early"},
		{[]act{says("a"), raw(`{"error":{"message":"out of memory"}}`), ends("stop")}, 200, protocol, "out of memory"},
		{[]act{stalls}, 504, "upstream_timeout", "no reply"},
		{[]act{says("a"), stalls}, 200, protocol, "stalled"},
	}
	var gateways []*running
	for _, test := range tests {
		gateways = append(gateways, start(t, test.play, func(_ *gateway.Server, settings *config.LLM) {
			if test.status == 504 || test.words == "stalled" {
				settings.TimeoutSeconds = 1
			}
		}))
	}
	dropped := start(t, []act{says("a"), stalls})
	for _, g := range append(gateways, dropped) {
		g.get("/healthz")
	}
	before := 0
	testkit.Eventually(t, "the gateways to be idle", func() bool {
		stacks := make([]byte, 1<<20)
		all := string(stacks[:runtime.Stack(stacks, true)])
		before = runtime.NumGoroutine()
		return !strings.Contains(all, "persistConn") && !strings.Contains(all, "(*conn).serve")
	})
	for i, test := range tests {
		g := gateways[i]
		r := g.chat(question)
		if g.wantFailure(r, test.status, test.code, test.words); test.code == "upstream_http_error" && (r.failure.UpstreamStatus < 400 || !strings.Contains(r.failure.Details, test.words)) {
			t.Error(r.body)
		}
		wantAll(t, g.log.String(), `level=ERROR msg="request failed" request_id=`+r.failure.RequestID)
	}
	dropped.open(chatRoute, question).Body.Close()
	testkit.Eventually(t, "every goroutine to end", func() bool {
		for _, g := range gateways {
			g.server.Models.Close()
		}
		return runtime.NumGoroutine() <= before
	})
	wantAll(t, dropped.log.String(), "outcome=client_gone")
}

func TestASilentModelGetsHeartbeatsAndALimit(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	g := start(t, []act{waitsFor(release), refuses(500, "late")}, func(server *gateway.Server, _ *config.LLM) { server.Limits.Heartbeat = time.Millisecond })
	response := g.open(chatRoute, question)
	wantAll(t, peek(g, response, ": keep-alive\n\n"), `"state":"processing"`)
	close(release)
	g.wantFailure(g.read(response), 200, "upstream_http_error", "late")

	g = start(t, []act{stalls}, func(server *gateway.Server, _ *config.LLM) { server.Limits.Chat = 20 * time.Millisecond })
	g.wantFailure(g.chat(question), 504, "upstream_timeout", "--max-chat-time")
}

func TestTokensAndWebPages(t *testing.T) {
	t.Parallel()
	open := start(t, hello)
	locked := start(t, hello, func(server *gateway.Server, _ *config.LLM) { server.Accounts = newAccounts(t, "sesame") })
	for _, token := range []string{"", "sesame", "Bearer ", "Bearer sesam", "Bearer sesame2", "Basic sesame"} {
		for _, r := range []reply{locked.chat(question, "Authorization", token), locked.get("/api/cli/models", "Authorization", token), locked.get("/api/cli/usage", "Authorization", token)} {
			locked.wantFailure(r, 401, "unauthorized", "ai.api_token")
		}
	}
	locked.wantFailure(locked.chat(question, "Authorization", "Bearer sesame", "Origin", "https://page.example"), 403, "forbidden", "web page")
	for _, header := range [][]string{{"Origin", "null"}, {"Origin", open.url}, {"Sec-Fetch-Site", "cross-site"}, {"Host", "page.example"},
		{"Host", "localhost.page.example:80"}, {"Content-Type", "Text/Plain; charset=utf-8"}} {
		open.wantFailure(open.chat(question, header...), 403, "forbidden", "web page")
	}
	if sent := open.sent.String() + locked.sent.String(); sent != "" {
		t.Errorf("sent %s", sent)
	}
	for _, r := range []reply{open.chat(question, "Host", "[::1]:1", "Authorization", "Bearer any"), open.chat(question, "Host", "localhost"),
		locked.chat(question, "Authorization", "bearer sesame", "Host", "team.example")} {
		wantAll(t, r.text, "Hello.")
	}
	wantNone(t, locked.sent.String()+locked.log.String(), "sesame")
	wantAll(t, locked.get("/healthz").body, `{"ok":true}`)
	wantAll(t, open.get("/api/cli/usage").body, `"period":"calendar_monthly"`, `-01T00:00:00Z","requests":{"used":2,"limit":-1},"input":{"used":14,"limit":-1},"output":{"used":6,"limit":-1}`)
}

func TestLimitsOnWhatIsOpen(t *testing.T) {
	t.Parallel()
	for _, limit := range []change{
		func(server *gateway.Server, _ *config.LLM) { server.Limits.Chats = 1 },
		func(server *gateway.Server, _ *config.LLM) { server.Limits.Bodies = int64(len(question)) + 9 },
	} {
		g := start(t, []act{says("a"), stalls}, limit)
		first := g.open(chatRoute, question)
		second := g.chat(question)
		g.wantFailure(second, 503, "overloaded", "limit")
		first.Body.Close()
		testkit.Eventually(t, "the chat to end", func() bool { return g.server.OpenChats() == 0 })
		if third := g.open(chatRoute, question); third.StatusCode != 200 || second.Header.Get("Retry-After") != "1" {
			t.Error(third.Status, second.Header)
		}
	}
}

func TestSlowClientsAreDropped(t *testing.T) {
	t.Parallel()
	g := start(t, hello, func(server *gateway.Server, _ *config.LLM) {
		server.Limits.Header, server.Limits.Request = 20*time.Millisecond, 50*time.Millisecond
	})
	for _, start := range []string{"", "POST /api/cli/chat HTTP/1.1\r\nHo", "POST /api/cli/chat HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"} {
		connection, err := net.Dial("tcp", strings.TrimPrefix(g.url, "http://"))
		g.check(err)
		fmt.Fprint(connection, start)
		g.check(connection.SetDeadline(time.Now().Add(30 * time.Second)))
		if _, err := io.ReadAll(connection); err != nil && strings.Contains(err.Error(), "timeout") {
			t.Errorf("after %q the connection stayed open", start)
		}
		connection.Close()
	}
}

func TestAChatOutlastsTheLimitOnItsRequest(t *testing.T) {
	t.Parallel()
	pause := func(http.ResponseWriter, *http.Request) { time.Sleep(2500 * time.Millisecond) }
	g := start(t, []act{says("a"), pause, says("b"), ends("stop")}, func(server *gateway.Server, _ *config.LLM) { server.Limits.Request = 2 * time.Second })
	wantAll(t, g.chat(question).text, "ab")
}

func TestAChatThatOutlastsTheDrainIsTold(t *testing.T) {
	t.Parallel()
	g := start(t, []act{says("a"), stalls}, func(server *gateway.Server, _ *config.LLM) { server.Limits.Drain = time.Millisecond })
	response := g.open(chatRoute, question)
	g.stop()
	g.wantFailure(g.read(response), 200, "shutting_down", "try again")
}

// rationed admits one chat, and then fails as told.
type rationed struct {
	gateway.Accounts
	refusals chan error
	chats    chan gateway.Chat
}

func (r rationed) Find(context.Context, string) (gateway.Account, error) { return r, nil }
func (r rationed) Name() string                                          { return "someone" }
func (r rationed) HasQuota() bool                                        { return true }
func (r rationed) Admit(context.Context, gateway.Chat) error             { return <-r.refusals }

func (r rationed) Record(ctx context.Context, chat gateway.Chat) error {
	r.chats <- chat
	return ctx.Err()
}

func (r rationed) Credits(context.Context) (gateway.Credits, error) {
	credits := gateway.MonthlyCredits(time.Now())
	credits.Input.Limit = 100
	return credits, nil
}

func TestAccountsAreAskedAndTold(t *testing.T) {
	t.Parallel()
	accounts := rationed{newAccounts(t, ""), make(chan error, 1), make(chan gateway.Chat, 1)}
	use := func(server *gateway.Server, _ *config.LLM) { server.Accounts = accounts }
	g := start(t, hello, use)
	accounts.refusals <- nil
	wantAll(t, encode(g.chat(question).done), `"input":{"limit":100,"used":0}`)
	if chat := <-accounts.chats; chat.Outcome != gateway.OK || chat.Usage.Input != 7 || chat.Model != "small" || chat.FirstToken == 0 || chat.Bytes != len(question) {
		t.Errorf("recorded %+v", chat)
	}
	accounts.refusals <- &gateway.Failure{Status: 429, Code: "quota_exceeded", Message: "none left"}
	g.wantFailure(g.chat(question), 429, "quota_exceeded", "none left")
	accounts.refusals <- errors.New("the database is down")
	r := g.chat(question)
	g.wantFailure(r, 500, "internal_error", "log")
	wantAll(t, g.log.String(), "the database is down")
	wantNone(t, r.body, "database")

	long := strings.Repeat("word ", 100)
	for _, dropped := range []act{says(long), delta(object{"reasoning_content": long}), says("<think>" + long)} {
		g = start(t, []act{dropped, stalls}, use)
		accounts.refusals <- nil
		g.open(chatRoute, question).Body.Close()
		if chat := <-accounts.chats; chat.Outcome != gateway.ClientGone || chat.Usage.Input == 0 || chat.Usage.Output < 100 {
			t.Errorf("recorded %+v", chat)
		}
	}
}
