package transcript

import (
	"errors"
	"strings"

	"nacre/internal/sqlite"
)

// rowOverhead is what a row counts for in a batch, besides its text.
const rowOverhead = 200

// inBatches has step fill one batch at a time and move the cursor. The database is
// closed in between, since some agents put off their upkeep while another process has it open.
func inBatches(path string, r *reading, cursor any, step func(*sqlite.DB) (more bool)) error {
	for more := true; more; {
		if _, err := regularSize(path); err != nil {
			return err
		}
		db, err := sqlite.OpenReadOnly(path)
		if err != nil {
			return err
		}
		err = db.Read(func() error {
			more = step(db)
			return nil
		})
		if err = errors.Join(err, db.Close()); err != nil || !r.flush(encode(cursor)) {
			return err
		}
	}
	return nil
}

func hasTable(db *sqlite.DB, name string) bool {
	return db.Int("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?", name) == 1
}

// columns lists a table's columns for a SELECT, with NULL for those that this version lacks.
func columns(db *sqlite.DB, table, wanted string) string {
	return strings.Join(db.Columns(table, strings.Fields(wanted)), ", ")
}

var errNoTables = errors.New("its tables are not those that this version of nacre knows")

// expectTables reports whether a database has been set up. One that has only other tables has drifted.
func expectTables(db *sqlite.DB, found bool) bool {
	const whileBeingSetUp = 3
	if !found && db.Int("SELECT count(*) FROM sqlite_schema WHERE type = 'table'") > whileBeingSetUp {
		db.Fail(errNoTables)
	}
	return found
}
