package sqlite

import "slices"

// Null stands in for a column that a table lacks.
const Null = "NULL"

// Columns gives the wanted columns for a SELECT from another program's table, whose versions differ.
func (db *DB) Columns(table string, wanted []string) []string {
	columns := slices.Repeat([]string{Null}, len(wanted))
	for row := range db.Query("SELECT name FROM pragma_table_info(?)", table) {
		if i := slices.Index(wanted, row.Text(0)); i >= 0 {
			columns[i] = wanted[i]
		}
	}
	return columns
}
