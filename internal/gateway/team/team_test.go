package team

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"nacre/internal/gateway"
	"nacre/internal/llm"
	"nacre/internal/testkit"
)

// databases gives, by name, the URL of a new and empty one. The tag integration adds PostgreSQL.
var databases = map[string]func(*testing.T) string{"sqlite": func(*testing.T) string { return "" }}

func onEachDatabase(t *testing.T, test func(t *testing.T, url string)) {
	t.Parallel()
	for name, create := range databases {
		t.Run(name, func(t *testing.T) { test(t, create(t)) })
	}
}

// world is a database, and a clock that only the test moves.
type world struct {
	*testkit.Home
	*State
	url   string
	clock atomic.Int64
	chats atomic.Int64
}

func newWorld(t *testing.T, url string) *world {
	w := &world{Home: &testkit.Home{T: t, Dir: t.TempDir()}, url: url}
	w.clock.Store(time.Date(2030, 12, 31, 23, 0, 0, 0, time.UTC).UnixNano())
	w.State = w.connect()
	return w
}

func inEachWorld(t *testing.T, test func(*testing.T, *world)) {
	onEachDatabase(t, func(t *testing.T, url string) { test(t, newWorld(t, url)) })
}

func (w *world) connect() *State {
	state, err := OpenState(w.Path("a b?", "gateway.db"), w.url)
	w.Check(err)
	w.T.Cleanup(func() { _ = state.Close() })
	state.now = func() time.Time { return time.Unix(0, w.clock.Load()) }
	return state
}

func (w *world) pass(span time.Duration) { w.clock.Add(int64(span)) }

func (w *world) key(user string, limits Limits) string {
	_, secret, err := w.AddKey(user, Change{&limits.Rate, &limits.Quota})
	w.Check(err)
	return secret
}

func (w *world) costing(input, output int) gateway.Chat {
	return gateway.Chat{RequestID: fmt.Sprint(w.chats.Add(1)), Model: "m", Outcome: gateway.OK, Usage: llm.Usage{Input: input, Output: output}}
}

// try makes a whole chat, and gives the code of its refusal or OK.
func try(ctx context.Context, team *Team, token string, chat gateway.Chat) string {
	account, err := team.Find(ctx, token)
	if err == nil {
		err = account.Admit(ctx, chat)
	}
	if err == nil {
		err = account.Record(ctx, chat)
	}
	if failure, ok := errors.AsType[*gateway.Failure](err); ok {
		return failure.Code
	} else if err != nil {
		return err.Error()
	}
	return gateway.OK
}

func (w *world) want(code string, team *Team, token string, tokens int) {
	w.T.Helper()
	if got := try(w.T.Context(), team, token, w.costing(tokens, 0)); got != code {
		w.T.Fatalf("got %s, want %s", got, code)
	}
}

func (w *world) used(user string) Usage {
	usage, err := w.Usage(user, w.now(), "user")
	w.Check(err)
	return append(usage, Usage{})[0]
}

func TestWhoIsServed(t *testing.T) {
	inEachWorld(t, func(t *testing.T, w *world) {
		open, guarded := New(w.State, ""), New(w.State, "sesame")
		w.want("ok", open, "", 1)
		w.want("unauthorized", guarded, "", 1)

		first, second, other := w.key("a", Limits{}), w.key("a", Limits{}), w.key("b", Limits{})
		w.want("unauthorized", open, "", 1)
		w.want("unauthorized", open, first+"x", 1)
		w.want("ok", guarded, "sesame", 1)
		w.want("ok", guarded, first, 1)
		for _, step := range []struct{ revoke, stops, spares string }{
			{idPrefix + digestOf(first)[:10], first, second}, {"a", second, other}, {other, other, "sesame"},
		} {
			_, err := w.Revoke(step.revoke)
			w.Check(err)
			w.want("unauthorized", guarded, step.stops, 1)
			w.want("ok", guarded, step.spares, 1)
		}
		if _, err := w.Revoke("' OR ''='"); !errors.Is(err, ErrUnknown) || New(w.State, "").Open() || w.used(SharedUser).Requests != 3 {
			t.Errorf("with every key revoked: %v, %+v", err, w.used(SharedUser))
		}
	})
}

func TestRateLimitSlides(t *testing.T) {
	inEachWorld(t, func(_ *testing.T, w *world) {
		team, first, second := New(w.State, ""), w.key("a", Limits{}), w.key("a", Limits{Rate: 2})
		w.want("ok", team, first, 1)
		w.pass(40 * time.Second)
		w.want("ok", team, second, 1)
		w.want("rate_limited", team, first, 1)
		w.want("ok", team, w.key("b", Limits{Rate: 2}), 1)
		if failure, _ := errors.AsType[*gateway.Failure](w.admit("a", w.costing(0, 0))); failure.RetryAfter != 20*time.Second {
			w.T.Errorf("%+v", failure)
		}
		w.pass(20 * time.Second)
		w.want("ok", team, first, 1)
		w.want("rate_limited", team, first, 1)
	})
}

func TestQuotaLastsAMonth(t *testing.T) {
	inEachWorld(t, func(t *testing.T, w *world) {
		team, key := New(w.State, ""), w.key("a", Limits{Quota: 100})
		w.Check(w.record("a", w.costing(50, 10)))
		account, _ := team.Find(t.Context(), key)
		if credits, err := account.Credits(t.Context()); err != nil || credits.Input != (gateway.Allowance{Used: 50, Limit: 90}) || credits.ResetsAt.Year() != 2031 {
			t.Error(credits, err)
		}
		w.want("ok", team, key, -1000)
		w.want("ok", team, key, 40)
		w.want("quota_exceeded", team, key, 1)
		_, err := w.SetLimits("a", Change{Quota: new(int64(1 << 40))})
		w.Check(err)
		w.want("ok", team, key, 1<<62)
		w.key("a", Limits{Quota: 100})
		w.want("quota_exceeded", team, key, 1)
		w.pass(time.Hour)
		w.want("ok", team, key, 1)
	})
}

func TestHoldOfADeadReplicaLapses(t *testing.T) {
	inEachWorld(t, func(t *testing.T, w *world) {
		w.key("a", Limits{Quota: 100})
		chat := w.costing(7, 0)
		w.Check(w.admit("a", chat))
		w.pass(lease - time.Second)
		w.Check(w.renew("a", chat.RequestID))
		w.pass(lease - time.Second)
		if err := w.admit("a", w.costing(0, 0)); !errors.Is(err, errHeld) {
			t.Fatal(err)
		}
		w.pass(time.Second)
		w.Check(w.admit("a", w.costing(0, 0)))

		w.pass(5 * time.Minute)
		w.Check(errors.Join(w.sweep(), w.record("a", chat), w.sweep(), w.record("a", chat)))
		rows, err := list(w.State, func(id *string) []any { return []any{id} }, `SELECT id FROM nacre_chats`)
		if used := w.used("a"); err != nil || used.Requests != 1 || used.Input != 7 || len(rows) != 1 {
			t.Error(used, rows, err)
		}
	})
}

func TestChatsAtOnceOverrunAQuotaByLessThanOne(t *testing.T) {
	inEachWorld(t, func(t *testing.T, w *world) {
		const quota, dearest = 100_000, roomBeyondRequest
		key, teams, random := w.key("a", Limits{Quota: quota}), []*Team{New(w.State, ""), New(w.connect(), "")}, rand.New(rand.NewPCG(1, 2))
		var spent atomic.Int64
		var chats sync.WaitGroup
		for i := range 60 {
			cost := dearest/4 + random.IntN(dearest*3/4)
			chats.Go(func() {
				switch code := try(t.Context(), teams[i%2], key, w.costing(cost, 0)); code {
				case gateway.OK:
					spent.Add(int64(cost))
				case "quota_exceeded":
				default:
					t.Error(code)
				}
			})
		}
		chats.Wait()
		if used := w.used("a").Input; used != spent.Load() || used < quota-dearest || used >= quota+dearest {
			t.Errorf("%d tokens were spent, and %d recorded", spent.Load(), used)
		}
	})
}

func TestNobodyWithAKeyIsServedWithoutTheDatabase(t *testing.T) {
	inEachWorld(t, func(_ *testing.T, w *world) {
		open, guarded, key := New(w.State, ""), New(w.State, "sesame"), w.key("a", Limits{})
		w.Check(w.Close())
		w.want("state_unavailable", open, "", 1)
		w.want("state_unavailable", guarded, key, 1)
	})
}

func TestReplicasMayStartTogether(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, url string) {
		file := t.TempDir() + "/gateway.db"
		var starts sync.WaitGroup
		for range 6 {
			starts.Go(func() {
				state, err := OpenState(file, url)
				if err != nil || state.Close() != nil {
					t.Error(err)
				}
			})
		}
		starts.Wait()
	})
}

func TestNewerStateIsRefused(t *testing.T) {
	inEachWorld(t, func(t *testing.T, w *world) {
		_, err := w.db.Exec(`UPDATE nacre_format SET version = 99`)
		w.Check(err)
		if _, err := OpenState(w.Path("a b?", "gateway.db"), w.url); err == nil || !strings.Contains(err.Error(), "newer") {
			t.Error(err)
		}
	})
}

func TestMetrics(t *testing.T) {
	inEachWorld(t, func(t *testing.T, w *world) {
		team, key := New(w.State, ""), w.key("somebody", Limits{})
		for i := range mostModels + 2 {
			chat := w.costing(3, 4)
			chat.Model, chat.Duration = fmt.Sprint("\"\\\n\x00\xff", i), 2*time.Second
			if code := try(t.Context(), team, key, chat); code != gateway.OK {
				t.Fatal(code)
			}
		}
		var page *httptest.ResponseRecorder
		for _, token := range []string{"", key} {
			request := httptest.NewRequest(http.MethodGet, "/metrics", nil)
			request.Header.Set("Authorization", "Bearer "+token)
			page = httptest.NewRecorder()
			if team.Metrics(func() int { return 5 }).ServeHTTP(page, request); (page.Code == http.StatusOK) != (token == key) {
				t.Error(page.Code)
			}
		}
		for _, line := range []string{
			`chats_total{model="other",outcome="ok"} 2`, `tokens_total{model="other",kind="output"} 8`, `open_chats 5`, `refusals_total{code="unauthorized"} 1`,
			`chat_seconds_bucket{model="other",le="1"} 0`, `chat_seconds_bucket{model="other",le="2.5"} 2`, `chat_seconds_sum{model="other"} 4`,
		} {
			if !strings.Contains(page.Body.String(), "\nnacre_gateway_"+line+"\n") {
				t.Errorf("no %s", line)
			}
		}
		if text := page.Body.String(); strings.Contains(text, "somebody") || !strings.Contains(text, `{model="\"\\`) {
			t.Error(text)
		}
	})
}
