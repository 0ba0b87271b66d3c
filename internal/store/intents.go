package store

// RowsWithIntent gives the runs whose intent, as it is stored, passes a test.
func (tx *Tx) RowsWithIntent(passes func(string) bool) (rows []int64) {
	for text := range tx.db.Query("SELECT id, text FROM texts INDEXED BY texts_of_prose WHERE role = 2") {
		if passes(text.Text(1)) {
			for run := range tx.db.Query("SELECT row FROM runs WHERE intent = ?", text.Int(0)) {
				rows = append(rows, run.Int(0))
			}
		}
	}
	return rows
}
