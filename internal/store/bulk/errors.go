package bulk

import "nacre/internal/store/fulltext"

const errorText = "error"

// Excerpts holds the lines that tell why a run failed, under its output's number. They
// are as they were stored, which may be by older rules than today's.
func (tx *Tx) Excerpts() fulltext.Table { return fulltext.Table{DB: tx.db, Name: errorText} }

// HasExcerpt reports whether an output was taken for what may be a failure's.
func (tx *Tx) HasExcerpt(doc Doc) bool {
	return tx.db.Int("SELECT 1 FROM error_chunks WHERE doc = ?", int64(doc)) != 0
}
