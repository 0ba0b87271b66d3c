package ingest

import (
	"strings"
	"time"

	"nacre/internal/source/histfile"
	"nacre/internal/store"
	"nacre/internal/timeline"
)

// plan says what is to become of each entry of one source.
type plan struct {
	histfile.Part
	steps   []step
	written time.Time // when the file last was, which no run in it can be later than
}

type step struct {
	old     int32 // the sighting that the entry already has, or isNew or isCovered
	key, at int64
	row     int64 // for a new entry, a run that it is known to be
	hidden  bool
}

const (
	isNew     = -1
	isCovered = -2 // the store has it in another form: as part of an entry, or as several
)

func newPlan(part histfile.Part, written time.Time) *plan {
	p := &plan{Part: part, steps: make([]step, len(part.Entries)), written: written}
	for i, entry := range part.Entries {
		p.steps[i] = step{old: isNew, key: entry.Key}
	}
	return p
}

// dropRewriteTimes takes a time from new entries if the shell gave it to old ones too, by rewriting its file.
func (p *plan) dropRewriteTimes(old []store.Seen) {
	invented := map[timeline.Optional]bool{}
	for i, step := range p.steps {
		if start := p.Entries[i].Start; step.old >= 0 && start.Known && start != old[step.old].Stamp {
			invented[start] = true
		}
	}
	for i, step := range p.steps {
		if step.old == isNew && invented[p.Entries[i].Start] {
			p.Entries[i].Outcome = timeline.Outcome{}
		}
	}
}

// hidePaused goes by the commands themselves in a file that has no times to go by.
func (p *plan) hidePaused() {
	paused := false
	for i, entry := range p.Entries {
		ours := func(command string) bool { return strings.Contains(entry.Command, "nacre "+command) }
		paused = paused && p.steps[i].old == isNew && !entry.Start.Known
		p.steps[i].hidden = paused
		paused = (paused || ours("pause")) && !ours("resume") && entry.Command != "exit"
	}
}

// place puts each entry on the timeline, keeping the file's order among entries
// of one second. Undated ones are spread out before the next known place, or the
// file's last write: good enough to sort and rank by, and never shown as a time.
func (p *plan) place(old []store.Seen) {
	var stamp timeline.Optional
	previous, waiting := int64(0), 0 // the last known place, and the first entry after it
	for i, entry := range p.Entries {
		step := &p.steps[i]
		switch {
		case step.old >= 0:
			step.at = old[step.old].At
		case entry.At != 0:
			step.at = entry.At
		case entry.Start.Known && entry.Start == stamp:
			step.at = max(entry.Start.Value*1000, previous+int64(i-waiting)+1)
		case entry.Start.Known:
			step.at = entry.Start.Value * 1000
		default:
			continue
		}
		spread(p.steps[waiting:i], previous, step.at, time.Minute.Microseconds(), setAt)
		stamp, previous, waiting = entry.Start.Or(stamp), step.at, i+1
	}
	if last := len(p.steps) - 1; waiting <= last {
		if len(old) > 0 { // the file may since have dropped it
			previous = max(previous, old[len(old)-1].At)
		}
		p.steps[last].at = max(p.written.UnixMicro(), previous+int64(last-waiting)+1)
		spread(p.steps[waiting:last], previous, p.steps[last].at, time.Minute.Microseconds(), setAt)
	}
}

// keySpacing leaves room for entries that turn up later in the middle of a file.
const keySpacing = 1 << 16

// number gives each new entry of a sequence a key that keeps the file's order.
func (p *plan) number(old []store.Seen) {
	waiting := 0
	for i, step := range p.steps {
		if step.old < 0 {
			continue
		}
		high := old[step.old].Key
		low := high - int64(i-waiting+1)*keySpacing
		if step.old > 0 {
			low = old[step.old-1].Key
		}
		spread(p.steps[waiting:i], low, high, keySpacing, setKey)
		waiting = i + 1
	}
	var last int64
	if len(old) > 0 {
		last = old[len(old)-1].Key
	}
	spread(p.steps[waiting:], last, last+int64(len(p.steps)-waiting+1)*keySpacing, keySpacing, setKey)
}

func setAt(s *step, at int64)   { s.at = at }
func setKey(s *step, key int64) { s.key = key }

// spread gives steps rising values between low and high, at most gap apart
// and counting back from high. If there is no room between the two, they follow low.
func spread(steps []step, low, high, gap int64, set func(*step, int64)) {
	count := int64(len(steps))
	if gap = min(gap, (high-low)/(count+1)); gap < 1 {
		gap, high = 1, low+count+1
	}
	for i := range steps {
		set(&steps[i], high-(count-int64(i))*gap)
	}
}
