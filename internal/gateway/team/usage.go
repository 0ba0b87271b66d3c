package team

import (
	"errors"
	"time"
)

// Usage is what a user spent in a month, or in a part of it.
type Usage struct {
	User             string
	Part             string // the model or the day, if they are told apart
	Requests, Failed int64
	Input, Output    int64
	Cached           int64 // of the input
	Quota            int64
}

// ErrGrouping says that usage cannot be told apart in that way.
var ErrGrouping = errors.New("usage is grouped by user, model or day")

// Usage reports the calendar month (UTC) that holds a moment, for one user or with an empty name for all.
func (s *State) Usage(user string, month time.Time, by string) ([]Usage, error) {
	part, known := map[string]string{"user": "name", "model": "model", "day": "day"}[by]
	if !known {
		return nil, ErrGrouping
	}
	whose := "name = $1"
	if user == "" {
		whose = "name <> $1"
	}
	first, next := monthOf(month)
	return list(s, func(u *Usage) []any {
		return []any{&u.User, &u.Part, &u.Requests, &u.Failed, &u.Input, &u.Output, &u.Cached, &u.Quota}
	}, `SELECT name, `+part+`, CAST(SUM(requests) AS BIGINT), CAST(SUM(failed) AS BIGINT),
		CAST(SUM(input) AS BIGINT), CAST(SUM(output) AS BIGINT), CAST(SUM(cached) AS BIGINT), COALESCE(MAX(quota), 0)
		FROM nacre_usage LEFT JOIN nacre_users USING (name) WHERE `+whose+` AND day >= $2 AND day < $3 GROUP BY 1, 2 ORDER BY 1, 2`,
		user, first, next)
}
