// Package dbfile is what nacre's SQLite files have in common: private modes, a
// format version with migrations, refusing a file that is newer or damaged,
// errors with a remedy, and erasing.
package dbfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/ncruces/go-sqlite3"

	"nacre/internal/sqlite"
)

// Spec describes one file.
type Spec struct {
	Path string
	Name string // as errors call it, such as "the store"
	// Migrations holds migrations/*.sql: one file for each format version, in name
	// order. A released file never changes.
	Migrations fs.FS
	// Recovery says what follows from moving a damaged file away.
	Recovery string
	// Extend, if set, prepares each connection.
	Extend func(*sqlite.DB) error
}

// File is an open database. It serves one goroutine at a time.
type File struct {
	DB     *sqlite.DB
	spec   Spec
	info   fs.FileInfo
	format int
}

// Open opens a file, creating or upgrading it if need be. One that is damaged, or
// from a newer nacre, is left as it is.
func Open(spec Spec) (*File, error) {
	f := &File{spec: spec}
	if err := f.connect(); err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", spec.Name, f.explain(err))
	}
	if err := f.prepare(); err != nil {
		_, _ = f.DB.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, true)
		_ = f.DB.Close()
		return nil, f.explain(err)
	}
	return f, nil
}

func (f *File) connect() (err error) {
	unwritable := sqlite.CreateFiles(f.spec.Path)
	if f.info, err = os.Stat(f.spec.Path); err != nil {
		return errors.Join(unwritable, err)
	}
	if unwritable != nil {
		f.DB, err = sqlite.OpenReadOnly(f.spec.Path)
		return err
	}
	if f.DB, err = sqlite.Open(f.spec.Path); err != nil {
		return err
	}
	_, err = f.DB.FileControl("", sqlite3.FCNTL_PERSIST_WAL, true)
	return err
}

func (f *File) prepare() error {
	if f.spec.Extend != nil {
		if err := f.spec.Extend(f.DB); err != nil {
			return err
		}
	}
	if err := f.migrate(); err != nil {
		return err
	}
	// Checking foreign keys would add a third to an import, and read every run to delete a text.
	return f.DB.Conn.Exec("PRAGMA foreign_keys = OFF; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 0")
}

// Close ends the connection.
func (f *File) Close() error { return f.DB.Close() }

// Replaced reports whether the file has been deleted or swapped since Open.
func (f *File) Replaced() bool {
	now, err := os.Stat(f.spec.Path)
	return err != nil || !os.SameFile(now, f.info)
}

// SetPatience says how long to wait for another process's lock.
func (f *File) SetPatience(wait time.Duration) { _ = f.DB.BusyTimeout(wait) }

// ExpectBulk trades memory for speed, for an import or a rebuild.
func (f *File) ExpectBulk() error {
	return f.DB.Conn.Exec("PRAGMA cache_size = -65536; PRAGMA wal_autocheckpoint = 16384")
}

// Read runs work on one snapshot. It does not wait for writers.
func (f *File) Read(work func() error) error { return f.explain(f.DB.Read(f.ifKnown(work))) }

// Write runs work under the write lock. Keep it short: every other writer waits.
func (f *File) Write(work func() error) error { return f.explain(f.DB.Write(f.ifKnown(work))) }

// ifKnown guards against a newer nacre having upgraded the file under a long-running server.
func (f *File) ifKnown(work func() error) func() error {
	return func() error {
		if version := f.version(); version > f.format {
			return f.refuse(version)
		}
		return work()
	}
}

// Check reads the whole file, and reports damage.
func (f *File) Check() error {
	return f.Read(func() error {
		for row := range f.DB.Query("PRAGMA quick_check(1)") {
			if finding := row.Text(0); finding != "ok" {
				return fmt.Errorf("%w: %s", sqlite3.CORRUPT, finding)
			}
		}
		return nil
	})
}

// ErrBusy means that another process kept the write lock for longer than we would wait.
var ErrBusy = errors.New("is locked by another process")

// ErrDamaged means that the file is not a sound database.
var ErrDamaged = errors.New("is damaged")

// explain gives SQLite's errors their remedy.
func (f *File) explain(err error) error {
	switch {
	case sqlite.IsDamaged(err):
		return fmt.Errorf("%s %w (%v), and was left as it is. To recover, move %s and its -wal file to another directory%s",
			f.spec.Name, ErrDamaged, err.Error(), f.spec.Path, f.spec.Recovery)
	case sqlite.IsBusy(err):
		return fmt.Errorf("%s %w", f.spec.Name, ErrBusy)
	case errors.Is(err, sqlite3.FULL):
		return fmt.Errorf("the disk that holds %s is full; free some space", f.spec.Path)
	case errors.Is(err, sqlite3.READONLY):
		return fmt.Errorf("%s is read-only; check its owner and mode", f.spec.Path)
	}
	return err
}
