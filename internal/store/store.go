// Package store is the record: runs, their sightings and tombstones, in SQLite.
//
// Recorded text comes in only as [scrub.Text], and only through [Tx.Add]. Any
// number of processes may read and write at once; a Store itself serves one
// goroutine at a time.
package store

import (
	"embed"
	"path/filepath"

	"nacre/internal/config"
	"nacre/internal/store/dbfile"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open record.
type Store struct {
	*dbfile.File
	bulk      bool
	lastWrite *Tx // in bulk, for its cache
}

// Path is where the record is.
func Path(dirs config.Dirs) string { return filepath.Join(dirs.Data, "nacre.db") }

// Open opens the record, creating or upgrading it if need be. A file that is
// damaged, or from a newer nacre, is left as it is.
func Open(dirs config.Dirs) (*Store, error) {
	file, err := dbfile.Open(dbfile.Spec{
		Path: Path(dirs), Name: "the store", Migrations: migrations,
		Recovery: " and run: nacre import. That rebuilds it from your history files; sqlite3's .recover command can salvage the rest from the moved file",
	})
	if err != nil {
		return nil, err
	}
	return &Store{File: file}, nil
}

// ErrDamaged means that the file is not a sound database.
var ErrDamaged = dbfile.ErrDamaged
