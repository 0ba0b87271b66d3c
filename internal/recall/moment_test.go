package recall

import (
	"testing"
	"time"
)

func FuzzMoment(f *testing.F) {
	for _, seed := range []string{"yesterday", "2026-01-31 14:30", "3 weeks ago", "last month", "1048575h", "09:15"} {
		f.Add(seed)
	}
	now := time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		if start, end, err := parseMoment(text, now); err == nil && (end.Before(start) || !time.UnixMicro(start.UnixMicro()).Equal(start.Truncate(time.Microsecond))) {
			t.Errorf("from %v to %v", start, end)
		}
		if start, ok := parseAge(text, now); ok && start.After(now) {
			t.Errorf("an age is in the future: %v", start)
		}
	})
}
