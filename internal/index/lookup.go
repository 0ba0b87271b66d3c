package index

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"nacre/internal/store"
	"nacre/internal/timeline"
)

type namedRow struct {
	id  timeline.ID
	row uint32
}

func (s *segment) setIDs(names []namedRow) {
	slices.SortFunc(names, func(a, b namedRow) int { return cmp.Compare(a.id, b.id) })
	s.ids, s.idRows = make([]timeline.ID, len(names)), make([]uint32, len(names))
	for i, name := range names {
		s.ids[i], s.idRows[i] = name.id, name.row
	}
}

// WithID yields the runs whose ids lie in a range.
func (ix *Index) WithID(tx *store.Tx, low, high timeline.ID) iter.Seq[store.Record] {
	return func(yield func(store.Record) bool) {
		ids := ix.base.ids
		for i, _ := slices.BinarySearch(ids, low); i < len(ids) && ids[i] <= high; i++ {
			if record := tx.Record(int64(ix.base.idRows[i])); record.Command != 0 && record.ID == ids[i] && !yield(record) {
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
