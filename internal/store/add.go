package store

import (
	"cmp"

	"nacre/internal/scrub"
	"nacre/internal/timeline"
)

// Sighting is what one source says about one run.
type Sighting struct {
	Key      int64       // the source's own key, or a place in its sequence
	Row      int64       // the run that it is a sighting of, if the caller knows
	ID       timeline.ID // the id for a new run; zero draws one
	Command  scrub.Text
	Shape    timeline.Shape
	Hidden   bool // only a tombstone may be kept
	At       int64
	NotAfter timeline.Optional
	timeline.Outcome
	Agent  bool
	Output timeline.Output // what the caller is about to store of it, if anything
	timeline.Details[scrub.Text]
}

// Tally counts what became of some sightings.
type Tally struct {
	Added  int // new runs
	Known  int // runs that the store already had
	Hidden int // forgotten, ignored or paused
}

// Plus adds two tallies.
func (t Tally) Plus(other Tally) Tally {
	return Tally{t.Added + other.Added, t.Known + other.Known, t.Hidden + other.Hidden}
}

// Add is the one way in. Each sighting updates the run that its source already
// has under that key, or joins a run that other sources saw, or becomes a new run.
func (tx *Tx) Add(source Source, sightings []Sighting) Tally {
	var tally Tally
	fresh := make([]*Sighting, 0, len(sightings))
	keys := map[int64]bool{}
	for i := range sightings {
		s := &sightings[i]
		if source.Kind.Has(timeline.Sequences) {
			fresh = append(fresh, s)
		} else if row := tx.rowOf(source, s.Key); row != 0 {
			s.Row, s.Hidden = row, false // a rule made since then removes nothing unless the user asks
			tally.count(tx.join(row, source.Kind, s), &tally.Known)
		} else if !keys[s.Key] {
			keys[s.Key] = true
			fresh = append(fresh, s)
		} else {
			tally.Known++
		}
	}
	tx.match(source, fresh)
	for _, s := range fresh {
		if s.Row != 0 {
			tally.count(tx.join(s.Row, source.Kind, s), &tally.Known)
		}
	}
	runs, seen := tx.db.Inserter("INSERT INTO runs", runColumns), tx.db.Inserter("INSERT OR IGNORE INTO sightings", 4)
	for _, s := range fresh {
		if s.Row == 0 {
			record := tx.create(source.Kind, s)
			record.addTo(runs)
			tally.count(record.Command != 0, &tally.Added)
		}
		var stamp timeline.Optional
		if source.Kind.Has(timeline.Sequences) {
			stamp = s.Start
		}
		seen.Add(timeline.Some(source.ID), timeline.Some(s.Key), timeline.Some(s.Row), stamp)
	}
	runs.Flush()
	seen.Flush()
	return tally
}

func (t *Tally) count(live bool, counter *int) {
	if !live {
		counter = &t.Hidden
	}
	*counter++
}

func (tx *Tx) rowOf(source Source, key int64) int64 {
	return tx.db.Int("SELECT row FROM sightings WHERE source = ? AND key = ?", source.ID, key)
}

// Sighted gives the run that a source has under a key; Row is zero if it has none.
func (tx *Tx) Sighted(source Source, key int64) Record { return tx.Record(tx.rowOf(source, key)) }

func kindsOf(kind timeline.Kind, s *Sighting) timeline.Kind {
	if kind == timeline.ShellFile && !s.Start.Known {
		return kind | timeline.UndatedFile
	}
	return kind
}

func (tx *Tx) create(kind timeline.Kind, s *Sighting) Record {
	tx.state.LastRow++
	s.Row = tx.state.LastRow
	record := Record{Row: s.Row, ID: cmp.Or(s.ID, timeline.NewID()), Shape: s.Shape, At: s.At, NotAfter: s.NotAfter}
	if !s.Hidden {
		return tx.merge(record, kind, s)
	}
	record.Start, record.Kinds = s.Start, kindsOf(kind, s)
	return record
}

func (tx *Tx) join(row int64, kind timeline.Kind, s *Sighting) (live bool) {
	old := tx.Record(row)
	now := old
	switch {
	case old.Row == 0:
		return false
	case old.Command == 0:
	case s.Hidden && kind.Outranks(old.Kinds) && !old.Kinds.Has(kind):
		// Only the richer source could tell, from the directory say, that it must not be kept.
		now = tombstone(old)
		tx.state.Removals++
	case !s.Hidden:
		now = tx.merge(old, kind, s)
	}
	now.Kinds |= kindsOf(kind, s)
	tx.update(old, now)
	return now.Command != 0
}

// merge lets the richest source win each field, and any source fill an unknown one.
func (tx *Tx) merge(r Record, kind timeline.Kind, s *Sighting) Record {
	switch {
	case kind == timeline.AtuinCopy && r.Kinds&^timeline.AtuinCopy != 0:
		return r
	case r.Kinds == timeline.AtuinCopy && kind.Outranks(r.Kinds):
		// Atuin may have made up the copy's time, so nothing of it outlives the original.
		r = Record{Row: r.Row, ID: r.ID, Kinds: r.Kinds, At: s.At, NotAfter: s.NotAfter}
	}
	wins := kind.Outranks(r.Kinds)
	if kind.Has(timeline.Recorders) && !r.Kinds.Has(timeline.Recorders) && !r.Timed() {
		r.Duration = timeline.Optional{} // zsh's zero, for a command that is in fact still running
	}
	if wins && s.Command.String() != "" {
		// What a rule once masked stays masked, though the rule be gone.
		if mask, _ := scrub.FindMask(tx.Text(r.Command)); mask < 0 {
			r.Command = tx.intern(CommandRole, s.Command)
		}
		r.Shape, r.Agent = s.Shape, s.Agent
	}
	if s.Start.Known && (!r.Start.Known || wins && s.Start != r.Start) {
		r.Start, r.At, r.NotAfter = s.Start, s.At, timeline.Optional{}
	}
	// Whoever knows the status also timed the run better than a history file does.
	if s.Exit.Known == r.Exit.Known && wins || s.Exit.Known && !r.Exit.Known {
		r.Exit, r.Duration = s.Exit.Or(r.Exit), s.Duration.Or(r.Duration)
	} else if wins || !r.Kinds.Has(timeline.Recorders) {
		r.Duration = r.Duration.Or(s.Duration)
	}
	r.Output = max(r.Output, s.Output)
	fields := r.Fields()
	for i, text := range s.Fields() {
		if old := *fields[i]; text.String() != "" && (old == 0 || wins && old != tx.FindText(detailRole(i), text.String()) && !Unmasks(tx.Text(old), text.String())) {
			*fields[i] = tx.intern(detailRole(i), *text)
		}
	}
	r.Kinds |= kindsOf(kind, s)
	return r
}

// Absorb makes one run of two, by moving the sightings of a copy to its original.
func (tx *Tx) Absorb(copyRow, originalRow int64) {
	duplicate, original := tx.Record(copyRow), tx.Record(originalRow)
	if duplicate.Row == 0 || original.Row == 0 {
		return
	}
	now := original
	now.Kinds |= duplicate.Kinds
	if original.Command == 0 {
		tx.state.Removals++
	}
	tx.update(original, now)
	tx.db.Exec("UPDATE OR REPLACE sightings SET row = ? WHERE row = ?", originalRow, copyRow)
	tx.delete(duplicate)
}
