package sqlite

import (
	"slices"
	"strings"

	"nacre/internal/timeline"
)

// Inserter adds rows of integers many to a statement, which spares SQLite
// opening the table and its indexes for each. They are not there until Flush.
type Inserter struct {
	db      *DB
	head    string
	columns int
	values  []timeline.Optional
}

const rowsAtOnce = 64

// Inserter takes the start of a statement, such as "INSERT INTO t".
func (db *DB) Inserter(head string, columns int) *Inserter {
	return &Inserter{db: db, head: head, columns: columns}
}

// Add takes one row.
func (in *Inserter) Add(values ...timeline.Optional) {
	if in.values = append(in.values, values...); len(in.values) == rowsAtOnce*in.columns {
		in.insert(in.values)
		in.values = in.values[:0]
	}
}

// Flush adds the rows that are waiting.
func (in *Inserter) Flush() {
	for row := range slices.Chunk(in.values, in.columns) {
		in.insert(row)
	}
	in.values = in.values[:0]
}

func (in *Inserter) insert(values []timeline.Optional) {
	row := ",(?" + strings.Repeat(",?", in.columns-1) + ")"
	statement := in.db.prepare(in.head+" VALUES "+strings.Repeat(row, len(values)/in.columns)[1:], nil)
	if statement == nil {
		return
	}
	in.db.err = statement.ClearBindings()
	for i, value := range values {
		if value.Known && in.db.err == nil {
			in.db.err = statement.BindInt64(i+1, value.Value)
		}
	}
	if in.db.err == nil {
		in.db.err = statement.Exec()
	}
}
