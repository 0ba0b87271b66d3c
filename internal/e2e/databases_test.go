package e2e

import (
	"time"

	"nacre/internal/sqlite"
	"nacre/internal/store/fulltext"
	"nacre/internal/testkit"
)

const bulkDatabase = ".local/share/nacre/bulk.db"

// query gives the first column of each row, from one of nacre's databases.
func query(home *testkit.Home, file string, statements ...string) (rows []string) {
	home.T.Helper()
	db, err := sqlite.Open(home.Path(file))
	home.Check(err)
	defer db.Close()
	home.Check(db.BusyTimeout(time.Minute))
	home.Check(fulltext.Extend(db))
	home.Check(db.Read(func() error {
		for _, statement := range statements {
			for row := range db.Query(statement) {
				rows = append(rows, row.Text(0))
			}
		}
		return nil
	}))
	return rows
}
