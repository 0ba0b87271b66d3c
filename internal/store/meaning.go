package store

import "iter"

// MeaningMark is where search by meaning stands.
type MeaningMark struct {
	// Generation names its files. It is kept here so that they are never taken for another store's.
	Generation string
	// Offered is the last text that a maintainer has been started for.
	Offered int64
}

// Meaning gives the mark.
func (tx *Tx) Meaning() (mark MeaningMark) {
	for row := range tx.db.Query("SELECT generation, offered FROM meaning") {
		mark = MeaningMark{row.Text(0), row.Int(1)}
	}
	return mark
}

// SetMeaning replaces the mark.
func (tx *Tx) SetMeaning(mark MeaningMark) {
	tx.db.Exec("UPDATE meaning SET generation = ?, offered = ?", mark.Generation, mark.Offered)
}

// CommandsNewestFirst yields each distinct command, in the order of their last runs.
func (tx *Tx) CommandsNewestFirst() iter.Seq2[TextID, string] {
	return func(yield func(TextID, string) bool) {
		for row := range tx.db.Query(`SELECT id, text FROM (SELECT command, max(at) AS last FROM runs NOT INDEXED GROUP BY command)
			JOIN texts ON id = command ORDER BY last DESC`) {
			if !yield(row.Ref(0), row.Text(1)) {
				return
			}
		}
	}
}
