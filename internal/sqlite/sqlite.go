// Package sqlite is a thin layer over the SQLite driver's direct API, which
// scans three times as fast as database/sql.
//
// Statements run inside [DB.Read] or [DB.Write]. The first one to fail turns the
// rest into no-ops and becomes the transaction's error, so callers check once.
// A DB is not safe for concurrent use.
package sqlite

import (
	"cmp"
	"errors"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"nacre/internal/safefile"
	"nacre/internal/timeline"
)

// DB is one connection.
type DB struct {
	*sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	err        error
}

// CreateFiles gets there before SQLite, which would let the umask choose their mode.
func CreateFiles(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), safefile.DirMode); err != nil {
		return err
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		file, err := os.OpenFile(path+suffix, os.O_RDWR|os.O_CREATE, safefile.FileMode)
		if err != nil {
			return err
		}
		_ = file.Close()
	}
	return nil
}

// Open opens an existing file for writing. Its log gets the same mode as it has.
func Open(path string) (*DB, error) { return open(URI(path), sqlite3.OPEN_READWRITE) }

// URI is the name by which [Open] opens a file. It ends in a query.
func URI(path string) string {
	return uri(path, "modeof="+strings.ReplaceAll(url.QueryEscape(path), "+", "%20"))
}

func uri(path, query string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query}).String()
}

// OpenReadOnly opens a database without leaving a trace beside it.
func OpenReadOnly(path string) (*DB, error) {
	// Even a reader creates -wal and -shm files. With no log there is nothing they could add.
	for _, suffix := range []string{"-wal", "-journal"} {
		if info, err := os.Stat(path + suffix); err == nil && info.Size() > 0 {
			return open(uri(path, ""), sqlite3.OPEN_READONLY)
		}
	}
	return open(uri(path, "immutable=1"), sqlite3.OPEN_READONLY)
}

func open(uri string, flags sqlite3.OpenFlag) (*DB, error) {
	conn, err := sqlite3.OpenFlags(uri, flags|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	return &DB{Conn: conn, statements: map[string]*sqlite3.Stmt{}}, conn.BusyTimeout(time.Second)
}

// Close ends the connection.
func (db *DB) Close() error {
	for _, statement := range db.statements {
		_ = statement.Close() // repeats the statement's last error
	}
	return db.Conn.Close()
}

// IsBusy reports whether err means that another process holds a lock.
func IsBusy(err error) bool { return errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.LOCKED) }

// IsDamaged reports whether err means that the file is not a sound database.
func IsDamaged(err error) bool {
	return errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB)
}

// Read runs work on one snapshot.
func (db *DB) Read(work func() error) error { return db.transact("BEGIN", work) }

// Write runs work under the write lock, and commits it unless something failed.
func (db *DB) Write(work func() error) error { return db.transact("BEGIN IMMEDIATE", work) }

func (db *DB) transact(begin string, work func() error) error {
	db.err = nil
	defer func() {
		if !db.GetAutocommit() {
			_ = db.Conn.Exec("ROLLBACK") // the cause is already on its way to the caller
		}
	}()
	if db.Exec(begin); db.err != nil {
		return db.err
	}
	if err := work(); err != nil {
		return cmp.Or(db.err, err)
	}
	db.Exec("COMMIT")
	return db.err
}

// Err is the first failure of the current transaction.
func (db *DB) Err() error { return db.err }

// Fail ends the current transaction, as a failed statement would.
func (db *DB) Fail(err error) { db.err = cmp.Or(db.err, err) }

// Ref is an integer that is stored as NULL when it is zero.
type Ref int64

func (db *DB) prepare(sql string, args []any) *sqlite3.Stmt {
	if db.err != nil {
		return nil
	}
	statement := db.statements[sql]
	if statement == nil {
		if statement, _, db.err = db.Prepare(sql); db.err != nil {
			return nil
		}
		db.statements[sql] = statement
	}
	for i, arg := range args {
		if db.err = bind(statement, i+1, arg); db.err != nil {
			return nil
		}
	}
	return statement
}

func bind(statement *sqlite3.Stmt, param int, arg any) error {
	switch value := arg.(type) {
	case int64:
		return statement.BindInt64(param, value)
	case int:
		return statement.BindInt(param, value)
	case bool:
		return statement.BindBool(param, value)
	case string:
		return statement.BindText(param, value)
	case []byte:
		return statement.BindBlob(param, value)
	case Ref:
		if value != 0 {
			return statement.BindInt64(param, int64(value))
		}
	case timeline.Optional:
		if value.Known {
			return statement.BindInt64(param, value.Value)
		}
	default:
		return errors.New("sqlite: an argument has an unsupported type")
	}
	return statement.BindNull(param)
}

// Exec runs one statement.
func (db *DB) Exec(sql string, args ...any) {
	if statement := db.prepare(sql, args); statement != nil {
		db.err = statement.Exec()
	}
}

// Query runs one statement and yields its rows. It must not be nested in itself.
func (db *DB) Query(sql string, args ...any) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		statement := db.prepare(sql, args)
		if statement == nil {
			return
		}
		defer func() { db.err = cmp.Or(db.err, statement.Reset()) }()
		for statement.Step() {
			if !yield(Row{statement}) {
				return
			}
		}
	}
}

// Int gives the first column of the first row, or zero if there is none.
func (db *DB) Int(sql string, args ...any) int64 {
	for row := range db.Query(sql, args...) {
		return row.Int(0)
	}
	return 0
}

// Row is a query's current row; columns count from zero.
type Row struct{ statement *sqlite3.Stmt }

// Int gives zero for NULL.
func (r Row) Int(column int) int64 { return r.statement.ColumnInt64(column) }

// Ref gives zero for NULL.
func (r Row) Ref(column int) Ref { return Ref(r.Int(column)) }

// Text gives an empty string for NULL.
func (r Row) Text(column int) string { return r.statement.ColumnText(column) }

// Bytes is valid until the next row.
func (r Row) Bytes(column int) []byte { return r.statement.ColumnRawBlob(column) }

// Optional is unknown for anything but a number.
func (r Row) Optional(column int) timeline.Optional {
	if kind := r.statement.ColumnType(column); kind != sqlite3.INTEGER && kind != sqlite3.FLOAT {
		return timeline.Optional{}
	}
	return timeline.Some(r.Int(column))
}
