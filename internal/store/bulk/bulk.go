// Package bulk is the store of long text, in a SQLite file apart from the runs,
// so that searching history never opens it and writing to it never holds that up.
//
// Text comes in only as a [fulltext.Document], which only scrubbed text can make.
package bulk

import (
	"embed"
	"os"
	"path/filepath"
	"time"

	"nacre/internal/config"
	"nacre/internal/sqlite"
	"nacre/internal/store/dbfile"
	"nacre/internal/store/fulltext"
)

//go:embed migrations/*.sql
var migrations embed.FS

// textTables names every fulltext.Table in the file.
func textTables() []string { return []string{outputText, messageText, errorText} }

// Store is the open file. It serves one goroutine at a time.
type Store struct{ *dbfile.File }

// Path is where the file is.
func Path(dirs config.Dirs) string { return filepath.Join(dirs.Data, "bulk.db") }

// FileSize counts the file and its log, without opening them.
func FileSize(dirs config.Dirs) (size int64) {
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(Path(dirs) + suffix); err == nil {
			size += info.Size()
		}
	}
	return size
}

// Exists reports whether anything was ever stored.
func Exists(dirs config.Dirs) bool { return FileSize(dirs) > 0 }

// Open opens the file, creating or upgrading it if need be.
func Open(dirs config.Dirs) (*Store, error) {
	file, err := dbfile.Open(dbfile.Spec{
		Path: Path(dirs), Name: "the output store", Migrations: migrations, Extend: fulltext.Extend,
		Recovery: "; a new one is begun, and your runs stay",
	})
	if err != nil {
		return nil, err
	}
	return &Store{file}, nil
}

// Tx is a transaction. Its methods return no errors: the first failure ends it,
// and comes back from [Store.Read] or [Store.Write].
type Tx struct {
	db      *sqlite.DB
	shelves map[int64]shelfChange
}

// Read runs work on one snapshot. It does not wait for writers.
func (s *Store) Read(work func(*Tx) error) error {
	return s.File.Read(func() error { return work(&Tx{db: s.DB}) })
}

// Write runs work under the write lock.
func (s *Store) Write(work func(*Tx) error) error {
	return s.File.Write(func() error {
		tx := &Tx{s.DB, map[int64]shelfChange{}}
		defer tx.saveShelves()
		return work(tx)
	})
}

// Size is the bytes of the file that are in use.
func (tx *Tx) Size() int64 {
	return (tx.db.Int("PRAGMA page_count") - tx.db.Int("PRAGMA freelist_count")) * tx.db.Int("PRAGMA page_size")
}

// noteRemoval makes the next Erase do its work.
func (tx *Tx) noteRemoval() { tx.db.Exec("UPDATE state SET removals = removals + 1") }

// Unerased reports whether removed text may still lie in the file.
func (tx *Tx) Unerased() bool { return tx.db.Int("SELECT erased < removals FROM state") != 0 }

// Erase clears removed text out of the glossary, the indexes, the free pages and the log. Most
// of it is short steps, and whatever a kill interrupts is left for the next call.
func (s *Store) Erase() error {
	var removals int64
	err := s.Read(func(tx *Tx) error {
		removals = tx.db.Int("SELECT removals FROM state WHERE erased < removals")
		return nil
	})
	if err != nil || removals == 0 {
		return err
	}
	steps := []func(*Tx) bool{(*Tx).dropStaleWords}
	for _, name := range textTables() {
		steps = append(steps, func(tx *Tx) bool { return fulltext.Table{DB: tx.db, Name: name}.Purge() })
	}
	for _, step := range steps {
		for more := true; more; time.Sleep(time.Millisecond) { // lets a waiting writer in
			err := s.Write(func(tx *Tx) error {
				more = step(tx)
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	if err := s.File.Erase(); err != nil {
		return err
	}
	return s.Write(func(tx *Tx) error {
		tx.db.Exec("UPDATE state SET erased = max(erased, ?)", removals)
		return nil
	})
}
