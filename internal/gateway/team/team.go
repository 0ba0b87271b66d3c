package team

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"nacre/internal/gateway"
)

const (
	longestWait = 10 * time.Second // for open chats to free their holds
	mostWaiting = 128
)

// Team is a gateway's [gateway.Accounts]: the holders of keys, and of the shared token if there is one.
type Team struct {
	state   *State
	shared  [sha256.Size]byte // the token's digest, so that comparing gives away not even its length
	metrics *metrics

	closed  atomic.Bool // a token is needed, now and from now on
	waiting atomic.Int64
	swept   atomic.Int64 // the minute of the last sweep
}

// New admits everyone only while there is no shared token, and no key has ever been made.
func New(state *State, sharedToken string) *Team {
	t := &Team{state: state, shared: sha256.Sum256([]byte(sharedToken)), metrics: newMetrics()}
	t.closed.Store(sharedToken != "")
	return t
}

// Open errs towards true, which is when the gateway is most careful.
func (t *Team) Open() bool { return t.noticeKeys() != nil || !t.closed.Load() }

func (t *Team) noticeKeys() error {
	if t.closed.Load() {
		return nil
	}
	found, err := t.state.hasKeys()
	if found {
		t.closed.Store(true)
	}
	return err
}

// Find asks the database each time, so that a revoked key stops at once on every replica.
func (t *Team) Find(_ context.Context, token string) (gateway.Account, error) {
	if err := t.noticeKeys(); err != nil {
		return nil, t.refuse(err)
	}
	if digest := sha256.Sum256([]byte(token)); !t.closed.Load() || token != "" && subtle.ConstantTimeCompare(digest[:], t.shared[:]) == 1 {
		return &account{Team: t, name: SharedUser}, nil
	}
	if !strings.HasPrefix(token, keyPrefix) {
		return nil, t.refuse(gateway.Unauthorized())
	}
	name, limits, err := t.state.holder(token)
	if errors.Is(err, sql.ErrNoRows) {
		err = gateway.Unauthorized()
	}
	if err != nil {
		return nil, t.refuse(err)
	}
	return &account{Team: t, name: name, limits: limits}, nil
}

// refuse counts a refusal. The cause of a database's failure goes to the log, and not to the client.
func (t *Team) refuse(err error) error {
	failure, ok := errors.AsType[*gateway.Failure](err)
	if !ok {
		failure = &gateway.Failure{Status: http.StatusServiceUnavailable, Code: "state_unavailable", RetryAfter: patience,
			Message: "the gateway cannot use its database; try again, or tell whoever runs it"}
		err = fmt.Errorf("%s: %w; %w", t.state, err, failure)
	}
	t.metrics.refused(failure.Code)
	return err
}

type account struct {
	*Team
	name     string
	limits   Limits
	endLease context.CancelFunc
}

func (a *account) Name() string { return a.name }

func (a *account) HasQuota() bool { return a.limits.Quota > 0 }

// Admit waits a while if the quota is only held, since open chats usually cost much less than that.
func (a *account) Admit(ctx context.Context, chat gateway.Chat) error {
	if a.limits == (Limits{}) {
		return nil
	}
	err := a.state.admit(a.name, chat)
	if errors.Is(err, errHeld) {
		if a.waiting.Add(1) <= mostWaiting {
			err = persist(ctx, longestWait, func() error { return a.state.admit(a.name, chat) }, func(err error) bool { return errors.Is(err, errHeld) })
		}
		a.waiting.Add(-1)
	}
	if errors.Is(err, errHeld) {
		err = tooMany("quota_exceeded", time.Second, "the rest of this month's tokens is set aside for your other open chats; try again when they have ended")
	}
	if err != nil {
		return a.refuse(err)
	}
	ctx, a.endLease = context.WithCancel(context.WithoutCancel(ctx))
	go a.keepLease(ctx, chat.RequestID)
	return nil
}

func (a *account) keepLease(ctx context.Context, id string) {
	for ticks := time.Tick(lease / 3); ; {
		select {
		case <-ticks:
			_ = a.state.renew(a.name, id) // there are two more tries before it lapses
		case <-ctx.Done():
			return
		}
	}
}

// persist repeats try, with growing pauses, while its error may pass and there is time.
func persist(ctx context.Context, longest time.Duration, try func() error, passing func(error) bool) error {
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 300*time.Millisecond) {
		err := try()
		if err == nil || !passing(err) {
			return err
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-ctx.Done():
			return err
		}
	}
}

// Record outlasts a short outage of the database.
func (a *account) Record(ctx context.Context, chat gateway.Chat) error {
	if a.endLease != nil {
		defer a.endLease()
	}
	err := persist(ctx, longestWait, func() error { return a.state.record(a.name, chat) }, func(error) bool { return true })
	a.metrics.ended(chat, err == nil)
	if minute := a.state.now().Unix() / 60; err == nil && a.swept.Swap(minute) != minute {
		_ = a.state.sweep() // the next one will do
	}
	return err
}

// Credits gives the input and the output each the limit that the other leaves it, since they share one quota.
func (a *account) Credits(context.Context) (gateway.Credits, error) {
	now := a.state.now()
	credits := gateway.MonthlyCredits(now)
	usage, err := a.state.Usage(a.name, now, "user")
	if err != nil {
		return credits, a.refuse(err)
	}
	for _, month := range usage {
		credits.Requests.Used, credits.Input.Used, credits.Output.Used = month.Requests, month.Input, month.Output
	}
	if quota := a.limits.Quota; quota > 0 {
		credits.Input.Limit, credits.Output.Limit = max(quota-credits.Output.Used, 1), max(quota-credits.Input.Used, 1)
	}
	return credits, nil
}
