package privacy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/timeline"
)

// pause is a span in Unix milliseconds; Until is zero while it lasts. Past pauses
// are kept, because a shell may write its history file long afterwards.
type pause struct {
	From  int64 `json:"from"`
	Until int64 `json:"until,omitempty"`
}

func pauseFile(dirs config.Dirs) string { return filepath.Join(dirs.Data, "pauses.json") }

func readPauses(dirs config.Dirs) ([]pause, error) {
	data, err := os.ReadFile(pauseFile(dirs))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var pauses []pause
	if err := json.Unmarshal(data, &pauses); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); delete it to resume recording", pauseFile(dirs), err)
	}
	return pauses, nil
}

// PausedSince gives the start of the pause that is in force, if one is.
func (p *Policy) PausedSince() (time.Time, bool) {
	if last := len(p.pauses) - 1; last >= 0 && p.pauses[last].Until == 0 {
		return time.UnixMilli(p.pauses[last].From), true
	}
	return time.Time{}, false
}

// HasPaused reports whether recording ever has been.
func (p *Policy) HasPaused() bool { return len(p.pauses) > 0 }

// PausedAt reports whether a known time lies in a pause.
func (p *Policy) PausedAt(start timeline.Optional) bool {
	if !start.Known || !p.HasPaused() {
		return false
	}
	// A clock that was set back neither ends a pause nor brings an old one round again.
	const justNow = 60_000
	last, now := p.pauses[len(p.pauses)-1], time.Now().UnixMilli()
	if max(last.From, last.Until) > now && max(now-start.Value, start.Value-now) < justNow {
		return last.Until == 0
	}
	// A history file rounds down to the second, so such a time may stand for any moment of it.
	latest := start.Value
	if latest%1000 == 0 {
		latest += 999
	}
	return slices.ContainsFunc(p.pauses, func(span pause) bool {
		return latest >= span.From && (span.Until == 0 || start.Value < span.Until)
	})
}

// SetPaused starts or ends a pause, and reports whether that changed anything.
func (p *Policy) SetPaused(dirs config.Dirs, paused bool, now time.Time) (bool, error) {
	if _, already := p.PausedSince(); already == paused {
		return false, nil
	}
	if paused {
		p.pauses = append(p.pauses, pause{From: now.UnixMilli()})
	} else {
		p.pauses[len(p.pauses)-1].Until = now.UnixMilli()
	}
	data, err := json.Marshal(p.pauses)
	if err != nil {
		return false, err
	}
	return true, safefile.Write(pauseFile(dirs), data)
}
