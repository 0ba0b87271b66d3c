package recall

import (
	"fmt"

	"nacre/internal/store"
	"nacre/internal/store/journal"
	"nacre/internal/visible"
)

// notes says why an answer may be incomplete, each in a sentence with its remedy.
func (m *Memory) notes(tx *store.Tx, unindexed int64) (notes []string) {
	note := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	path := func(path string) string { return visible.Path(m.ingester.Scrubber.Name(path).String()) }
	pending := false
	for _, file := range m.report.Files {
		switch {
		case file.Err != nil:
			note("%s cannot be read: %s", path(file.Path), m.ingester.Scrubber.Output(file.Err.Error()))
		case file.Pending && m.report.Blocked == nil:
			pending = true
			note("import of %s is pending: the newest runs come first, and older ones may be missing; ask again in a few seconds", path(file.Path))
		}
	}
	if m.report.Blocked != nil {
		note("what is new in history files is pending, because %v", m.report.Blocked)
	} else if unindexed > 0 && !pending {
		note("indexing of %s is pending, so they may be missing; ask again in a few seconds", visible.Count(int(unindexed), "run"))
	}
	if since, cause, failing := journal.Failure(m.ingester.Dirs); failing {
		note("recording has been failing since %s, because %s; run: nacre doctor", visible.Time(since), cause)
	}
	if since, paused := m.ingester.Policy.PausedSince(); paused {
		note("recording has been paused since %s; to go on, run: nacre resume", visible.Time(since))
	}
	if m.ingester.HasUnapprovedPatterns(tx) {
		note("a new pattern in scrub.patterns masks what is shown, but not yet what is stored; to see what it would change, run: nacre scrub apply")
	}
	if tx.State().LastRow == 0 && len(notes) == 0 && len(m.report.Unfolded) == 0 {
		note("no shell history was found; to record commands from now on, run: nacre setup; to read a file: nacre import FILE")
	}
	return notes
}
