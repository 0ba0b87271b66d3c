// Package team gives a gateway its users: keys, rate limits, quotas, usage and metrics.
//
// All that replicas must agree on is in the [State], and is read for each request,
// so a replica may be killed or added at any time. It holds counts and no conversation.
package team

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/ncruces/go-sqlite3/driver"

	"nacre/internal/sqlite"
	"nacre/internal/visible"
)

//go:embed schema.sql
var schema string

const (
	format       = 1
	patience     = 5 * time.Second // for one statement or transaction
	longestQueue = 30 * time.Second
)

// State is a team's database. It is safe for concurrent use.
type State struct {
	db       *sql.DB
	dialect  dialect
	turns    chan struct{} // a place for each connection
	prepared *prepared     // for SQLite
	now      func() time.Time
}

// dialect is all that differs between the two databases.
type dialect struct {
	place      string // for messages
	parameter  string // what stands before an argument's number, written $ in our SQL
	begin      string // runs first in each transaction
	lockSchema string
}

// OpenState connects to PostgreSQL if postgresURL is set, and otherwise uses a SQLite file. It makes the tables if need be.
func OpenState(file, postgresURL string) (*State, error) {
	s := &State{now: time.Now}
	var err error
	if postgresURL == "" {
		err = s.openSQLite(file)
	} else {
		err = s.openPostgres(postgresURL)
	}
	if err == nil {
		s.turns = make(chan struct{}, s.db.Stats().MaxOpenConnections)
		if err = s.migrate(); err != nil {
			_ = s.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the gateway's state in %s: %w; correct that, or name another place with gateway.database_url or --root", s, err)
	}
	return s, nil
}

func (s *State) openSQLite(path string) error {
	s.dialect = dialect{place: visible.Path(path), parameter: "?"}
	err := sqlite.CreateFiles(path)
	if err != nil {
		return err
	}
	options := url.Values{"_txlock": {"immediate"}, "_pragma": {"busy_timeout(5000)", "journal_mode(wal)", "synchronous(normal)"}}
	if s.db, err = driver.Open(sqlite.URI(path) + "&" + options.Encode()); err == nil {
		s.db.SetMaxOpenConns(1) // requests queue here, which is quicker than on the file's lock
		s.prepared = &prepared{db: s.db, statements: map[string]*sql.Stmt{}}
	}
	return err
}

func (s *State) openPostgres(address string) error {
	s.dialect = dialect{
		place: "PostgreSQL", parameter: "$", lockSchema: `SELECT pg_advisory_xact_lock(hashtext('nacre_format'))`,
		// A replica that freezes within a transaction must not keep its user's row from the others.
		begin: `SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '4s'`,
	}
	settings, err := pgx.ParseConfig(address)
	if err != nil { // which may quote the password
		return errors.New("gateway.database_url is not a valid PostgreSQL URL, or names a file that cannot be read")
	}
	const connections = 10
	s.dialect.place += " at " + visible.Line(settings.Host)
	s.db = stdlib.OpenDB(*settings)
	s.db.SetMaxOpenConns(connections)
	s.db.SetMaxIdleConns(connections)
	return nil
}

// String says where the state is, and holds no password.
func (s *State) String() string { return s.dialect.place }

// Close ends the connections.
func (s *State) Close() error { return s.db.Close() }

func (s *State) migrate() error {
	return s.transact(func(q queries) error {
		for _, statement := range []string{s.dialect.lockSchema, `CREATE TABLE IF NOT EXISTS nacre_format (version BIGINT NOT NULL)`} {
			if _, err := q.exec(statement); err != nil {
				return err
			}
		}
		var found int
		switch err := q.row(`SELECT COALESCE(MAX(version), 0) FROM nacre_format`).Scan(&found); {
		case err != nil || found == format:
			return err
		case found > format:
			return errors.New("a newer nacre wrote it; upgrade this one")
		}
		if _, err := q.exec(schema); err != nil {
			return err
		}
		_, err := q.exec(`INSERT INTO nacre_format VALUES ($1)`, format)
		return err
	})
}

// queries runs our SQL on the database or in a transaction.
type queries struct {
	ctx       context.Context
	parameter string
	on        runner
}

type runner interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

// use takes no caller's context: a client that leaves must not abort its own accounting.
// Callers queue in order, and off the clock; database/sql picks one at random, which starves some in a burst.
func (s *State) use(work func(queries) error) error {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-time.After(longestQueue):
		return errors.New("too many requests are waiting for it")
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if s.prepared == nil {
		return work(queries{ctx, s.dialect.parameter, s.db})
	}
	defer s.prepared.catchUp()
	return work(queries{ctx, s.dialect.parameter, s.prepared})
}

func (s *State) transact(work func(queries) error) error {
	return s.use(func(q queries) error {
		tx, err := s.db.BeginTx(q.ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // too late, after a commit
		if s.prepared == nil {
			q.on = tx
		} else {
			s.prepared.tx = tx
		}
		if _, err := q.exec(s.dialect.begin); err != nil {
			return err
		}
		if err := work(q); err != nil {
			return err
		}
		return tx.Commit()
	})
}

func (q queries) text(query string) string { return strings.ReplaceAll(query, "$", q.parameter) }

// exec gives the number of rows that it changed.
func (q queries) exec(query string, args ...any) (int64, error) {
	if query == "" {
		return 0, nil
	}
	result, err := q.on.ExecContext(q.ctx, q.text(query), args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (q queries) row(query string, args ...any) *sql.Row {
	return q.on.QueryRowContext(q.ctx, q.text(query), args...)
}

// list gives a T for each row, read into the fields that columns names.
func list[T any](s *State, columns func(*T) []any, query string, args ...any) (all []T, err error) {
	err = s.use(func(q queries) error {
		rows, err := q.on.QueryContext(q.ctx, q.text(query), args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var item T
			if err := rows.Scan(columns(&item)...); err != nil {
				return err
			}
			all = append(all, item)
		}
		return rows.Err()
	})
	return all, err
}
