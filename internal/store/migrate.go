package store

import (
	"embed"
	"fmt"
	"io/fs"
	"time"

	"github.com/ncruces/go-sqlite3"

	"nacre/internal/sqlite"
)

// migrations holds one SQL file for each format version, in name order. A
// released file never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

func migrationNames(files fs.FS) []string {
	names, _ := fs.Glob(files, "migrations/*.sql") // the pattern is well formed
	return names
}

func (s *Store) version() int { return int(s.db.Int("PRAGMA user_version")) }

func (s *Store) refuse(version, known int) error {
	return fmt.Errorf("%s has format %d, from a newer nacre; this one reads up to format %d and has left it untouched. Upgrade nacre, and restart any agent that runs it", s.path, version, known)
}

// migrate applies the missing versions in one transaction, so a kill leaves the old format.
func (s *Store) migrate(files fs.FS) error {
	names := migrationNames(files)
	s.format = len(names)
	var version int
	inspect := func() error {
		switch version = s.version(); {
		case version > s.format:
			return s.refuse(version, s.format)
		case version < 0 || version == 0 && s.db.Int("SELECT count(*) FROM sqlite_schema") > 0:
			return fmt.Errorf("%w: it is not nacre's database", sqlite3.NOTADB)
		}
		return nil
	}
	if err := s.db.Read(inspect); err != nil || version == s.format {
		return err
	}
	s.SetPatience(time.Minute) // another process may be at the same job
	if err := s.useWAL(); err != nil {
		return err
	}
	return s.db.Write(func() error {
		if err := inspect(); err != nil {
			return err
		}
		for _, name := range names[version:] {
			script, err := fs.ReadFile(files, name)
			if err == nil {
				err = s.db.Conn.Exec(string(script))
			}
			if err != nil {
				return fmt.Errorf("upgrading the store with %s: %w", name, err)
			}
		}
		return s.db.Conn.Exec(fmt.Sprintf("PRAGMA user_version = %d", s.format))
	})
}

// useWAL retries by itself, since SQLite does not wait for this one lock.
func (s *Store) useWAL() (err error) {
	for range 500 {
		if err = s.db.Conn.Exec("PRAGMA journal_mode = WAL"); !sqlite.IsBusy(err) {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return err
}
