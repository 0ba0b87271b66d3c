package store

import (
	"iter"

	"nacre/internal/sqlite"
	"nacre/internal/timeline"
)

// Record is a run as it is stored, with ids in place of its texts.
type Record struct {
	Row      int64 // its number in this store
	ID       timeline.ID
	Command  TextID // zero in a tombstone
	Shape    timeline.Shape
	Kinds    timeline.Kind
	At       int64             // its place on the timeline, in microseconds
	NotAfter timeline.Optional // for an undated run, the latest that it can have started
	timeline.Outcome
	Agent  bool
	Output timeline.Output
	timeline.Details[TextID]
}

const (
	detailColumns = "dir, project, branch, revision, host, shell, session, author, intent"
	selectRuns    = "SELECT row, id, command, shape, kinds, at, not_after, start, duration, exit, agent, output, " + detailColumns + " FROM runs "
)

func (tx *Tx) records(clause string, args ...any) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for row := range tx.db.Query(selectRuns+clause, args...) {
			if !yield(scanRecord(row)) {
				return
			}
		}
	}
}

func scanRecord(row sqlite.Row) Record {
	r := Record{
		Row: row.Int(0), ID: timeline.ID(row.Int(1)), Command: row.Ref(2), Shape: timeline.Shape(row.Int(3)),
		Kinds: timeline.Kind(row.Int(4)), At: row.Int(5), NotAfter: row.Optional(6),
		Outcome: timeline.Outcome{Start: row.Optional(7), Duration: row.Optional(8), Exit: row.Optional(9)},
		Agent:   row.Int(10) != 0, Output: timeline.Output(row.Int(11)),
	}
	for i, field := range r.Fields() {
		*field = row.Ref(12 + i)
	}
	return r
}

const runColumns = 12 + timeline.DetailCount

func (r *Record) addTo(runs *sqlite.Inserter) {
	ref := func(id TextID) timeline.Optional { return timeline.Optional{Value: int64(id), Known: id != 0} }
	agent := timeline.Some(0)
	if r.Agent {
		agent.Value = 1
	}
	runs.Add(timeline.Some(r.Row), timeline.Some(int64(r.ID)), ref(r.Command), timeline.Some(int64(r.Shape)), timeline.Some(int64(r.Kinds)),
		timeline.Some(r.At), r.NotAfter, r.Start, r.Duration, r.Exit, agent,
		ref(r.Dir), ref(r.Project), ref(r.Branch), ref(r.Commit), ref(r.Host), ref(r.Shell), ref(r.Session), ref(r.Author), ref(r.Intent),
		timeline.Some(int64(r.Output)))
}

func (tx *Tx) put(r *Record) {
	runs := tx.db.Inserter("REPLACE INTO runs", runColumns)
	r.addTo(runs)
	runs.Flush()
}

// update saves a changed run, and tells the index if the change can be seen.
func (tx *Tx) update(old, now Record) {
	if now == old {
		return
	}
	tx.put(&now)
	if now.Kinds = old.Kinds; now != old {
		tx.logChange(old)
	}
	if old.Command != now.Command {
		tx.dropUnusedCommand(old.Command)
	}
}

func (tx *Tx) delete(r Record) {
	tx.db.Exec("DELETE FROM runs WHERE row = ?", r.Row)
	tx.logChange(r)
	tx.dropUnusedCommand(r.Command)
}

func (tx *Tx) logChange(old Record) {
	tx.state.LastChange++
	tx.db.Exec("INSERT INTO changes VALUES (?, ?, ?)", tx.state.LastChange, old.Row, old.Command)
}

// Record gives the run in a row, or its tombstone; Row is zero if there is neither.
func (tx *Tx) Record(row int64) Record {
	for record := range tx.records("WHERE row = ?", row) {
		return record
	}
	return Record{}
}

// Run spells out a record's texts.
func (r Record) Run(text func(TextID) string) timeline.Run {
	return timeline.Run{
		ID: r.ID, Command: text(r.Command), Outcome: r.Outcome, Agent: r.Agent, Output: r.Output, InThread: r.Kinds.Has(timeline.Transcript),
		Details: timeline.MapDetails(&r.Details, text),
	}
}

// After yields the runs in later rows than row, in the order of their arrival.
func (tx *Tx) After(row int64) iter.Seq[Record] {
	return tx.records("WHERE row > ? AND +command IS NOT NULL ORDER BY row", row)
}

// Between yields the runs from one place on the timeline to another, both
// included, going backwards if from is the later.
func (tx *Tx) Between(from, to int64) iter.Seq[Record] { return tx.BetweenIn(0, from, to) }

// BetweenIn keeps to one session, unless that is zero.
func (tx *Tx) BetweenIn(session TextID, from, to int64) iter.Seq[Record] {
	const where = "WHERE at BETWEEN ?1 AND ?2 AND +command IS NOT NULL AND (?3 IS NULL OR session = ?3) "
	if from > to {
		return tx.records(where+"ORDER BY at DESC, row DESC", to, from, session)
	}
	return tx.records(where+"ORDER BY at, row", from, to, session)
}

// WithID yields the runs after a row whose ids lie in a range. It reads every run after that row.
func (tx *Tx) WithID(low, high timeline.ID, after int64) iter.Seq[Record] {
	return tx.records("WHERE row > ? AND id BETWEEN ? AND ? AND +command IS NOT NULL", after, int64(low), int64(high))
}

// WithHookID yields up to two runs that a hook named within a range. A pane shows that
// id, which is not the run's own if a history file saw the run first.
func (tx *Tx) WithHookID(low, high timeline.ID) iter.Seq[Record] {
	return tx.records(`WHERE row IN (SELECT row FROM sightings WHERE source = (SELECT id FROM sources WHERE kind = ?) AND key BETWEEN ? AND ?)
		AND +command IS NOT NULL LIMIT 2`, int64(timeline.Hook), int64(low), int64(high))
}

// SetOutput notes what has become of a run's output, unless the run is gone.
func (tx *Tx) SetOutput(row int64, output timeline.Output) {
	if old := tx.Record(row); old.Command != 0 {
		now := old
		now.Output = output
		tx.update(old, now)
	}
}

// RowsByID maps the id of every run and tombstone to its row.
func (tx *Tx) RowsByID() map[timeline.ID]int64 {
	rows := map[timeline.ID]int64{}
	for row := range tx.db.Query("SELECT id, row FROM runs") {
		rows[timeline.ID(row.Int(0))] = row.Int(1)
	}
	return rows
}

// SeenBy yields the runs and tombstones that a source of one of these kinds saw.
func (tx *Tx) SeenBy(kinds timeline.Kind) iter.Seq[Record] {
	return tx.records("WHERE kinds & ? ORDER BY at", int64(kinds))
}

// SeenOnlyBy yields the runs that no source of another kind saw.
func (tx *Tx) SeenOnlyBy(kinds timeline.Kind) iter.Seq[Record] {
	return tx.records("WHERE kinds & ~? = 0 AND +command IS NOT NULL", int64(kinds))
}

// Changes yields the row and former command of each run that changed after a given change.
func (tx *Tx) Changes(after int64) iter.Seq2[int64, TextID] {
	return func(yield func(int64, TextID) bool) {
		for row := range tx.db.Query("SELECT row, command FROM changes WHERE change > ?", after) {
			if !yield(row.Int(0), row.Ref(1)) {
				return
			}
		}
	}
}

// SetIndex makes an index file the current one, and lets go of the changes that it holds.
func (tx *Tx) SetIndex(mark IndexMark) {
	tx.state.Index = mark
	tx.db.Exec("DELETE FROM changes WHERE change <= ?", mark.Change)
}

// HasUndated reports whether any run or tombstone has no start.
func (tx *Tx) HasUndated() bool { return tx.db.Int("SELECT 1 FROM runs WHERE start IS NULL") != 0 }

// CountRuns leaves out tombstones. SQLite counts a whole table by the page, and anything less by the row.
func (tx *Tx) CountRuns() int {
	return int(tx.db.Int("SELECT (SELECT count(*) FROM runs) - (SELECT count(*) FROM runs WHERE command IS NULL)"))
}
