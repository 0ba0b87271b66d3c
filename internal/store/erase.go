package store

import "nacre/internal/timeline"

func tombstone(r Record) Record {
	return Record{
		Row: r.Row, ID: r.ID, Shape: r.Shape, Kinds: r.Kinds, At: r.At, NotAfter: r.NotAfter,
		Outcome: timeline.Outcome{Start: r.Start},
	}
}

// Forget turns runs into tombstones. Their bytes stay in the files until [Store.Erase].
func (tx *Tx) Forget(rows []int64) {
	for _, row := range rows {
		if record := tx.Record(row); record.Command != 0 {
			tx.update(record, tombstone(record))
		}
	}
	tx.state.Removals++
}

// dropUnusedDetails removes the directories and other names that only tombstones had.
func (tx *Tx) dropUnusedDetails() {
	used := make([]bool, tx.state.LastText+1)
	for row := range tx.db.Query("SELECT " + detailColumns + " FROM runs") {
		for column := range timeline.DetailCount {
			if id := row.Int(column); id < int64(len(used)) {
				used[id] = true
			}
		}
	}
	var unused []int64
	for row := range tx.db.Query("SELECT id FROM texts WHERE role != ?", int(CommandRole)) {
		if !used[row.Int(0)] {
			unused = append(unused, row.Int(0))
		}
	}
	for _, id := range unused {
		tx.db.Exec("DELETE FROM texts WHERE id = ?", id)
	}
	tx.state.LastChange++ // so that no other writer trusts its cache
	tx.dropCached()
}

// Erase leaves no removed text in the database or its log.
func (s *Store) Erase() error {
	err := s.Write(func(tx *Tx) error {
		tx.dropUnusedDetails()
		return nil
	})
	if err != nil {
		return err
	}
	return s.File.Erase()
}

// SetErased notes that the bytes of so many removals have left every file.
func (tx *Tx) SetErased(removals int64) { tx.state.Erased = max(tx.state.Erased, removals) }

// ForgottenShapes gives the shape of every tombstone.
func (tx *Tx) ForgottenShapes() map[timeline.Shape]bool {
	shapes := map[timeline.Shape]bool{}
	for row := range tx.db.Query("SELECT shape FROM runs WHERE command IS NULL") {
		shapes[timeline.Shape(row.Int(0))] = true
	}
	return shapes
}
