package recall

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// parseMoment reads a time as a person or a model writes it. For a whole day it
// also gives the day's end; otherwise end is start.
func parseMoment(text string, now time.Time) (start, end time.Time, err error) {
	text = strings.TrimSpace(text)
	day := func(t time.Time, shift int) (time.Time, time.Time, error) {
		start := time.Date(t.Year(), t.Month(), t.Day()+shift, 0, 0, 0, 0, now.Location())
		return start, start.AddDate(0, 0, 1).Add(-time.Microsecond), nil
	}
	switch strings.ToLower(text) {
	case "now":
		return now, now, nil
	case "today":
		return day(now, 0)
	case "yesterday":
		return day(now, -1)
	}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return day(date, 0)
	}
	if moment, ok := parseAge(strings.ToLower(text), now); ok {
		return moment, moment, nil
	}
	for _, full := range []string{strings.Replace(strings.ToUpper(text), " ", "T", 1), now.Format("2006-01-02T") + text} {
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
			if moment, err := time.ParseInLocation(layout, full, now.Location()); err == nil {
				return moment, moment, nil
			}
		}
	}
	return start, end, fmt.Errorf("%q is not a time; write a date (2026-01-31), a time (2026-01-31 14:30), an age (90m, 12h, 3d, 2w, 6mo, 1y), today or yesterday", clip(text))
}

// parseAge reads "3d", "3 weeks ago" and "last month".
func parseAge(text string, now time.Time) (time.Time, bool) {
	text = strings.Replace(strings.TrimSuffix(text, " ago"), "last ", "1", 1)
	unit := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseUint(text[:len(text)-len(unit)], 10, 20)
	if unit = strings.TrimSpace(unit); len(unit) > 2 {
		unit = strings.TrimSuffix(unit, "s")
	}
	n := int(count)
	switch unit {
	case "s", "sec", "second":
		now = now.Add(-time.Duration(n) * time.Second)
	case "m", "min", "minute":
		now = now.Add(-time.Duration(n) * time.Minute)
	case "h", "hr", "hour":
		now = now.Add(-time.Duration(n) * time.Hour)
	case "d", "day":
		now = now.AddDate(0, 0, -n)
	case "w", "week":
		now = now.AddDate(0, 0, -7*n)
	case "mo", "month":
		now = now.AddDate(0, -n, 0)
	case "y", "year":
		now = now.AddDate(-min(n, 1000), 0, 0)
	default:
		return now, false
	}
	return now, err == nil
}
