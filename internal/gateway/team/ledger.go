package team

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"nacre/internal/gateway"
	"nacre/internal/visible"
)

// A chat's cost is known only when it ends, so while it is open a generous guess is held
// against the quota, and another starts only if something is left after all such holds:
//
//	admit ── holds, under the user's row lock ── renews the lease ── record: frees the hold and adds the cost, at one stroke
//
// So chats that start together overrun a quota no more than if they had come one by one.
const (
	lease      = 30 * time.Second
	rateWindow = time.Minute
	// roomBeyondRequest is for our prompt and a long reply, in tokens.
	roomBeyondRequest = 16 << 10
)

// errHeld says that what is left of the quota is held for open chats.
var errHeld = errors.New("the rest of the quota is held")

func day(moment time.Time) string { return moment.UTC().Format(time.DateOnly) }

// monthOf gives the first day of the month, and of the next.
func monthOf(moment time.Time) (first, next string) {
	end := gateway.MonthlyCredits(moment).ResetsAt
	return day(end.AddDate(0, -1, 0)), day(end)
}

// admit opens a chat, or gives errHeld or a [gateway.Failure].
func (s *State) admit(user string, chat gateway.Chat) error {
	return s.transact(func(q queries) error {
		limits, err := q.changeLimits(user, Change{})
		if err != nil {
			return err
		}
		now := s.now()
		first, next := monthOf(now)
		var used, largest, held, recent, oldest int64
		// One statement sees one moment, so a chat that ends meanwhile counts as held or as used, never as neither.
		err = q.row(`SELECT * FROM
			(SELECT CAST(COALESCE(SUM(input + output), 0) AS BIGINT), COALESCE(MAX(largest), 0) FROM nacre_usage WHERE name = $1 AND day >= $2 AND day < $3) AS used,
			(SELECT CAST(COALESCE(SUM(held), 0) AS BIGINT) FROM nacre_chats WHERE name = $1 AND expires > $4) AS held,
			(SELECT COUNT(*), COALESCE(MIN(started), 0) FROM nacre_chats WHERE name = $1 AND started > $5) AS recent`,
			user, first, next, now.UnixMilli(), now.Add(-rateWindow).UnixMilli()).Scan(&used, &largest, &held, &recent, &oldest)
		switch {
		case err != nil:
			return err
		case limits.Quota > 0 && used >= limits.Quota:
			return tooMany("quota_exceeded", gateway.MonthlyCredits(now).ResetsAt.Sub(now),
				"you have used this month's %d tokens; they are renewed on %s, or whoever runs the gateway can raise your quota", limits.Quota, next)
		case limits.Rate > 0 && recent >= limits.Rate:
			wait := time.UnixMilli(oldest).Add(rateWindow).Sub(now)
			return tooMany("rate_limited", wait, "you may make %s a minute; try again in %.0f s", visible.Count(int(limits.Rate), "request"), math.Ceil(wait.Seconds()))
		case limits.Quota > 0 && used+held >= limits.Quota:
			return errHeld
		}
		_, err = q.exec(`INSERT INTO nacre_chats VALUES ($1, $2, $3, $4, $5, FALSE)`,
			user, chat.RequestID, now.UnixMilli(), max(int64(chat.Bytes)/2+roomBeyondRequest, largest), now.Add(lease).UnixMilli())
		return err
	})
}

func tooMany(code string, wait time.Duration, format string, args ...any) *gateway.Failure {
	return &gateway.Failure{Status: http.StatusTooManyRequests, Code: code, RetryAfter: wait, Message: fmt.Sprintf(format, args...)}
}

func (s *State) renew(user, id string) error {
	return s.use(func(q queries) error {
		_, err := q.exec(`UPDATE nacre_chats SET expires = $3 WHERE name = $1 AND id = $2 AND NOT recorded`, user, id, s.now().Add(lease).UnixMilli())
		return err
	})
}

// record counts a chat once, however often it is called, and whether or not admit was.
func (s *State) record(user string, chat gateway.Chat) error {
	now, failed := s.now(), 0
	if chat.Outcome != gateway.OK && chat.Outcome != gateway.ClientGone {
		failed = 1
	}
	input, output := tokens(chat.Usage.Input), tokens(chat.Usage.Output)
	return s.transact(func(q queries) error {
		first, err := q.exec(`INSERT INTO nacre_chats VALUES ($1, $2, $3, 0, $4, TRUE)
			ON CONFLICT (name, id) DO UPDATE SET held = 0, expires = excluded.expires, recorded = TRUE WHERE NOT nacre_chats.recorded`,
			user, chat.RequestID, now.Add(-chat.Duration).UnixMilli(), now.UnixMilli())
		if err != nil || first == 0 {
			return err
		}
		_, err = q.exec(`INSERT INTO nacre_usage AS total VALUES ($1, $2, $3, 1, $4, $5, $6, $7, $8)
			ON CONFLICT (name, day, model) DO UPDATE SET requests = total.requests + 1, failed = total.failed + excluded.failed,
			input = total.input + excluded.input, output = total.output + excluded.output, cached = total.cached + excluded.cached,
			largest = CASE WHEN total.largest > excluded.largest THEN total.largest ELSE excluded.largest END`,
			user, day(now), modelLabel(chat), failed, input, output, tokens(chat.Usage.Cached), input+output)
		return err
	})
}

// tokens keeps a broken server's count from giving quota back, or overflowing a sum.
func tokens(count int) int64 { return int64(min(max(count, 0), math.MaxInt32)) }

// modelLabel is fit to store, though without named models the client chose it.
func modelLabel(chat gateway.Chat) string { return visible.Cut(visible.Line(chat.Model), 100) }

// sweep drops the chats that no limit and no repeated record can still need.
func (s *State) sweep() error {
	return s.use(func(q queries) error {
		_, err := q.exec(`DELETE FROM nacre_chats WHERE expires < $1`, s.now().Add(-2*rateWindow).UnixMilli())
		return err
	})
}
