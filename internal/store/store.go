// Package store is the record: runs, their sightings and tombstones, in SQLite.
//
// Recorded text comes in only as [scrub.Text], and only through [Tx.Add]. Any
// number of processes may read and write at once; a Store itself serves one
// goroutine at a time.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/ncruces/go-sqlite3"

	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/sqlite"
)

// Store is an open record.
type Store struct {
	db     *sqlite.DB
	path   string
	file   fs.FileInfo
	format int
}

// Path is where the record is.
func Path(dirs config.Dirs) string { return filepath.Join(dirs.Data, "nacre.db") }

// Open opens the record, creating or upgrading it if need be. A file that is
// damaged, or from a newer nacre, is left as it is.
func Open(dirs config.Dirs) (*Store, error) {
	s := &Store{path: Path(dirs)}
	if err := s.connect(); err != nil {
		return nil, fmt.Errorf("cannot open the store: %w", s.explain(err))
	}
	if err := s.prepare(); err != nil {
		_, _ = s.db.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, true)
		_ = s.db.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *Store) connect() (err error) {
	unwritable := s.createFiles()
	if s.file, err = os.Stat(s.path); err != nil {
		return errors.Join(unwritable, err)
	}
	if unwritable != nil {
		s.db, err = sqlite.OpenReadOnly(s.path)
		return err
	}
	if s.db, err = sqlite.Open(s.path); err != nil {
		return err
	}
	_, err = s.db.FileControl("", sqlite3.FCNTL_PERSIST_WAL, true)
	return err
}

// createFiles gets there before SQLite, which would let the umask choose their mode.
func (s *Store) createFiles() error {
	if err := os.MkdirAll(filepath.Dir(s.path), safefile.DirMode); err != nil {
		return err
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		file, err := os.OpenFile(s.path+suffix, os.O_RDWR|os.O_CREATE, safefile.FileMode)
		if err != nil {
			return err
		}
		_ = file.Close()
	}
	return nil
}

func (s *Store) prepare() error {
	if err := s.migrate(migrations); err != nil {
		return err
	}
	return s.db.Conn.Exec("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 0")
}

// Close ends the connection.
func (s *Store) Close() error { return s.db.Close() }

// Replaced reports whether the file has been deleted or swapped since Open.
func (s *Store) Replaced() bool {
	now, err := os.Stat(s.path)
	return err != nil || !os.SameFile(now, s.file)
}

// SetPatience says how long to wait for another process's lock.
func (s *Store) SetPatience(wait time.Duration) { _ = s.db.BusyTimeout(wait) }

// ExpectBulk trades memory for speed, for an import or a rebuild.
func (s *Store) ExpectBulk() error {
	return s.db.Conn.Exec("PRAGMA cache_size = -65536; PRAGMA wal_autocheckpoint = 16384")
}

// Check reads the whole file, and reports damage.
func (s *Store) Check() error {
	return s.Read(func(tx *Tx) error {
		for row := range tx.db.Query("PRAGMA quick_check(1)") {
			if finding := row.Text(0); finding != "ok" {
				return fmt.Errorf("%w: %s", sqlite3.CORRUPT, finding)
			}
		}
		return nil
	})
}

// ErrBusy means that another process kept the write lock for longer than we would wait.
var ErrBusy = errors.New("the store is locked by another process")

// ErrDamaged means that the file is not a sound database.
var ErrDamaged = errors.New("the store is damaged")

// explain gives SQLite's errors their remedy.
func (s *Store) explain(err error) error {
	switch {
	case sqlite.IsDamaged(err):
		return fmt.Errorf("%w (%v), and was left as it is. To recover, move %s and its -wal file to another directory and run: nacre import. "+
			"That rebuilds it from your history files; sqlite3's .recover command can salvage the rest from the moved file", ErrDamaged, err.Error(), s.path)
	case sqlite.IsBusy(err):
		return ErrBusy
	case errors.Is(err, sqlite3.FULL):
		return fmt.Errorf("the disk that holds %s is full; free some space", s.path)
	case errors.Is(err, sqlite3.READONLY):
		return fmt.Errorf("%s is read-only; check its owner and mode", s.path)
	}
	return err
}
