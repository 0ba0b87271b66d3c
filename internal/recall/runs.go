package recall

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"nacre/internal/index"
	"nacre/internal/store"
	"nacre/internal/timeline"
)

// Neighbours are the runs around another, oldest first.
type Neighbours struct {
	Before, After []timeline.Run
	Cut           bool // there are more within the time asked for
}

const mostNeighbours = 10

// around keeps to the hit's session if that is known.
func (v *view) around(hit Hit, reach time.Duration) (near Neighbours) {
	if reach == 0 {
		return near
	}
	centre := v.Record(hit.Row)
	if centre.Row == 0 { // not saved yet
		centre = store.Record{Row: hit.Row, At: hit.Start.Value * 1000, Outcome: hit.Outcome}
		centre.Session = v.textID(store.NameRole, hit.Session)
	}
	side := func(direction int64) (runs []timeline.Run) {
		for record := range v.BetweenIn(centre.Session, centre.At, centre.At+direction*reach.Microseconds()) {
			// The places of undated runs give their order, and cannot be compared with times.
			if record.At == centre.At && (record.Row-centre.Row)*direction <= 0 || record.Start.Known != centre.Start.Known ||
				!centre.Start.Known && record.Shell != centre.Shell {
				continue
			}
			if len(runs) == mostNeighbours {
				near.Cut = true
				break
			}
			runs = append(runs, record.Run(v.text))
		}
		return runs
	}
	near.Before, near.After = side(-1), side(+1)
	slices.Reverse(near.Before)
	return near
}

// byID finds the one run whose id starts with prefix.
func (v *view) byID(prefix string) (Hit, error) {
	low, high, ok := timeline.IDRange(prefix)
	if !ok {
		return Hit{}, badArgument("%q is not a run's id; a search gives them", clip(prefix))
	}
	var hits []Hit
	for record := range v.index.WithID(v.Tx, low, high) {
		if hits = append(hits, Hit{Run: record.Run(v.text), Row: record.Row, Runs: 1}); len(hits) > 1 {
			break
		}
	}
	for row, run := range v.unsaved {
		if low <= run.ID && run.ID <= high {
			hits = append(slices.DeleteFunc(hits, func(hit Hit) bool { return hit.Row == row }), Hit{Run: run, Row: row, Runs: 1})
		}
	}
	if len(hits) == 0 {
		for record := range v.WithHookID(low, high) {
			hits = append(hits, Hit{Run: record.Run(v.text), Row: record.Row, Runs: 1})
		}
	}
	switch len(hits) {
	case 0:
		return Hit{}, fmt.Errorf("no run has the id %s; a search gives them", prefix)
	case 1:
		hits[0].Run = v.withOutput(hits[0].Row, hits[0].Run)
		return hits[0], nil
	}
	return Hit{}, fmt.Errorf("several ids start with %s; give more of it", prefix)
}

// Run gives the run whose id starts with prefix, with its neighbours within so many minutes.
func (m *Memory) Run(prefix string, around int) (page HistoryPage, err error) {
	page.Notes, err = m.look(true, func(v *view) error {
		hit, err := v.byID(prefix)
		if err == nil {
			hit.Around = v.around(hit, minutes(around))
			page.Hits, page.Listed = []Hit{hit}, true
		}
		return err
	})
	return page, err
}

func minutes(count int) time.Duration { return time.Duration(min(max(count, 0), 24*60)) * time.Minute }

// Inspection is what else is known about a hit.
type Inspection struct {
	Runs          []timeline.Run // the command's latest, newest first
	Total, Failed int
	Session       Neighbours
}

// Inspect gives up to limit runs of a hit's command, and what was run around the hit.
func (m *Memory) Inspect(hit Hit, limit int) (found Inspection, err error) {
	_, err = m.look(false, func(v *view) error {
		all, _ := Filter{}.resolve(time.Now()) // nothing in it can be wrong
		s := v.sieve(all)
		found = Inspection{Session: v.around(hit, minutes(24*60))}
		for command := range v.index.Candidates(signatureOf(hit.Command)) {
			runs := slices.Concat(command.Runs[:]...)
			if !slices.ContainsFunc(runs, func(run index.Run) bool { return int64(run.Row) == hit.Row }) {
				continue
			}
			slices.SortFunc(runs, index.NewestFirst)
			found.Total, found.Failed = len(runs), s.tally(command).failures
			for _, each := range runs[:min(limit, len(runs))] {
				if run, live := v.run(int64(each.Row)); live {
					found.Runs = append(found.Runs, run)
				}
			}
			break
		}
		return nil
	})
	return found, err
}

func signatureOf(text string) (signature index.Signature) {
	signature.AddText(text)
	return signature
}

// Export gives visit every run, oldest first.
func (m *Memory) Export(visit func(timeline.Run) error) (notes []string, err error) {
	return m.look(true, func(v *view) error {
		for record := range v.Between(math.MinInt64, math.MaxInt64) {
			run, changed := v.unsaved[record.Row]
			if delete(v.unsaved, record.Row); !changed {
				run = record.Run(v.text)
			}
			if err := visit(run); err != nil {
				return err
			}
		}
		rest := slices.SortedFunc(maps.Values(v.unsaved), func(a, b timeline.Run) int { return cmp.Compare(a.Start.Value, b.Start.Value) })
		for _, run := range rest {
			if err := visit(run); err != nil {
				return err
			}
		}
		return nil
	})
}
