package store

import (
	"errors"

	"nacre/internal/sqlite"
)

// State is the record's counters, which tell what has happened since an earlier look.
type State struct {
	LastRow, LastText, LastChange int64
	Removals, Erased              int64
	Index                         IndexMark
}

// IndexMark names the current index file, and says how much of the record it holds.
type IndexMark struct {
	Name        string
	Row, Change int64
}

// Unerased reports whether removed text may still lie in a file.
func (s State) Unerased() bool { return s.Erased < s.Removals }

// Tx is a transaction. Its methods return no errors: the first failure ends it,
// and comes back from [Store.Read] or [Store.Write].
type Tx struct {
	db    *sqlite.DB
	state State
	textCache
}

// State gives the counters, with this transaction's own changes.
func (tx *Tx) State() State { return tx.state }

// Err is the transaction's first failure, for a caller that is about to act on what it read.
func (tx *Tx) Err() error { return tx.db.Err() }

// Read runs work on one snapshot. It does not wait for writers.
func (s *Store) Read(work func(*Tx) error) error {
	return s.File.Read(func() error {
		tx, err := s.begin()
		if err != nil {
			return err
		}
		return work(tx)
	})
}

// Write runs work under the write lock. Keep it short: every other writer waits.
func (s *Store) Write(work func(*Tx) error) error {
	var tx *Tx
	previous := s.lastWrite
	s.lastWrite = nil
	err := s.File.Write(func() (err error) {
		if tx, err = s.begin(); err != nil {
			return err
		}
		before := tx.state
		if previous != nil && previous.state == before { // no other process has touched a text since
			tx.textCache = previous.textCache
		}
		if err := work(tx); err != nil {
			return err
		}
		if now := tx.state; now != before {
			tx.db.Exec(`UPDATE state SET last_row = ?, last_text = ?, last_change = ?, removals = ?, erased = ?,
				index_name = ?, index_row = ?, index_change = ?`,
				now.LastRow, now.LastText, now.LastChange, now.Removals, now.Erased, now.Index.Name, now.Index.Row, now.Index.Change)
		}
		return nil
	})
	if err == nil && s.bulk {
		s.lastWrite = tx
	}
	return err
}

// ExpectBulk trades memory for speed, for an import.
func (s *Store) ExpectBulk() error {
	s.bulk = true
	return s.File.ExpectBulk()
}

func (s *Store) begin() (*Tx, error) {
	for row := range s.DB.Query("SELECT last_row, last_text, last_change, removals, erased, index_name, index_row, index_change FROM state") {
		return &Tx{db: s.DB, textCache: textCache{map[textKey]TextID{}, row.Int(1) == 0}, state: State{
			LastRow: row.Int(0), LastText: row.Int(1), LastChange: row.Int(2), Removals: row.Int(3), Erased: row.Int(4),
			Index: IndexMark{row.Text(5), row.Int(6), row.Int(7)},
		}}, nil
	}
	return nil, errors.New("the store has lost its counters")
}
