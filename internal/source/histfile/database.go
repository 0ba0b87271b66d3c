package histfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"nacre/internal/sqlite"
	"nacre/internal/timeline"
)

// table says how to read another program's SQLite history.
type table struct {
	name    string
	columns []string // the first two tell this table from others; a later one that is missing reads as NULL
	read    func(sqlite.Row) tableRow
}

type tableRow struct {
	kind    timeline.Kind
	entry   Entry
	extra   Extra
	deleted bool
	mayGrow bool // its owner may yet fill in how it ended
}

// rowKey starts with the week, so that a source's keys are stored nearly in order.
func rowKey(start timeline.Optional, identifier string) int64 {
	hash := int64(timeline.DeriveID(identifier))
	if !start.Known {
		return hash
	}
	const week = 7 * 24 * 3600 * 1000
	return start.Value/week<<50 ^ hash&(1<<50-1)
}

// Resume is how far a database has been read.
type Resume struct {
	Row     int64   `json:"row,omitzero"` // the last row, and its key, by which renumbering shows
	Key     int64   `json:"key,omitzero"`
	Running []int64 `json:"running,omitzero"` // earlier rows that may still change
}

const mostRunning = 100

// ErrLarge means that a read was given up because it was not the small one asked for.
var ErrLarge = errors.New("too large to read at once")

// ReadDatabase reads what has changed since an earlier read, and everything if
// that cannot be told. It gives up with ErrLarge beyond limit rows.
func (f *File) ReadDatabase(since Resume, limit int) (*History, error) {
	history := &History{}
	if f.Size == 0 {
		return history, nil
	}
	db, err := sqlite.OpenReadOnly(f.Path)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	return history, db.Read(func() error {
		query, found := f.Format.table.query(db)
		if !found {
			return fmt.Errorf("it is not a database of format %s", f.Format.Name)
		}
		if !f.Format.table.stillHas(db, query, since) {
			since = Resume{}
		}
		if db.Int("SELECT count(*) FROM (SELECT 1 FROM "+f.Format.table.name+" WHERE rowid > ? LIMIT ?)", since.Row, limit+1) > int64(limit) {
			if limit >= MaxEntries {
				return errTooMany
			}
			return ErrLarge
		}
		history.Resume = Resume{Row: since.Row, Key: since.Key}
		for _, row := range since.Running {
			f.Format.table.readRows(db, query, row, row, history)
		}
		f.Format.table.readRows(db, query, since.Row+1, math.MaxInt64, history)
		history.Resume.Running = history.Resume.Running[max(0, len(history.Resume.Running)-mostRunning):]
		return nil
	})
}

// query selects the columns, and after them the rowid, between two rowids.
func (t *table) query(db *sqlite.DB) (query string, found bool) {
	selected := db.Columns(t.name, t.columns)
	if slices.Contains(selected[:2], sqlite.Null) {
		return "", false
	}
	return "SELECT " + strings.Join(selected, ", ") + ", rowid FROM " + t.name + " WHERE rowid BETWEEN ? AND ? ORDER BY rowid", true
}

func (t *table) stillHas(db *sqlite.DB, query string, last Resume) bool {
	for row := range db.Query(query, last.Row, last.Row) {
		return t.read(row).entry.Key == last.Key
	}
	return false
}

func (t *table) readRows(db *sqlite.DB, query string, first, last int64, history *History) {
	for row := range db.Query(query, first, last) {
		read, rowid := t.read(row), row.Int(len(t.columns))
		if rowid > history.Resume.Row {
			history.Resume.Row, history.Resume.Key = rowid, read.entry.Key
		}
		if read.deleted {
			continue
		}
		if read.mayGrow {
			history.Resume.Running = append(history.Resume.Running, rowid)
		}
		history.add(read.kind, read.entry, read.extra)
	}
}

func databaseFormat(path string) (name string, err error) {
	db, err := sqlite.OpenReadOnly(path)
	if err != nil {
		return "", err
	}
	defer db.Close()
	err = db.Read(func() error {
		for _, format := range Formats() {
			if format.table != nil {
				if _, found := format.table.query(db); found {
					name = format.Name
					return nil
				}
			}
		}
		return errors.New("it is a database, but not Atuin's, nushell's or terminal-history-mcp's")
	})
	return name, err
}
