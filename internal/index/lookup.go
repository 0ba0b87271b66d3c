package index

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sort"

	"nacre/internal/store"
	"nacre/internal/timeline"
)

type namedRow struct {
	id  timeline.ID
	row uint32
}

func (s *segment) setIDs(names []namedRow) {
	slices.SortFunc(names, func(a, b namedRow) int { return cmp.Compare(a.id, b.id) })
	s.rowsByID = make([]uint32, len(names))
	for i, name := range names {
		s.rowsByID[i] = name.row
	}
}

// WithID yields the runs whose ids lie in a range.
func (ix *Index) WithID(tx *store.Tx, low, high timeline.ID) iter.Seq[store.Record] {
	return func(yield func(store.Record) bool) {
		rows := ix.base.rowsByID
		// The ids are in the store, where a row keeps its own unless it is deleted.
		first := sort.Search(len(rows), func(i int) bool {
			for _, row := range rows[i:] {
				if record := tx.Record(int64(row)); record.Row != 0 {
					return record.ID >= low
				}
			}
			return true
		})
		for _, row := range rows[first:] {
			if record := tx.Record(int64(row)); record.ID > high {
				break
			} else if record.Command != 0 && !yield(record) {
				return
			}
		}
		var inFile int64
		if ix.mark.Name != "" {
			inFile = tx.State().Index.Row
		}
		tx.WithID(low, high, inFile)(yield)
	}
}

// Printed gives the runs whose output is stored, each list newest first: those
// in the file, of which some may be [Index.Superseded], and those since.
func (ix *Index) Printed() (inFile, since []Run) {
	return ix.base.printed, slices.SortedFunc(maps.Values(ix.printed), NewestFirst)
}

// Superseded reports whether a run has changed since the file was built.
func (ix *Index) Superseded(run Run) bool { return ix.changed[run.Row] }
