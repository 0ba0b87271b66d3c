package dbfile

import (
	"fmt"
	"io/fs"
	"time"

	"github.com/ncruces/go-sqlite3"

	"nacre/internal/sqlite"
)

func (f *File) version() int { return int(f.DB.Int("PRAGMA user_version")) }

func (f *File) refuse(version int) error {
	return fmt.Errorf("%s has format %d, from a newer nacre; this one reads up to format %d and has left it untouched. Upgrade nacre, and restart any agent that runs it", f.spec.Path, version, f.format)
}

// migrate applies the missing versions in one transaction, so a kill leaves the old format.
func (f *File) migrate() error {
	names, _ := fs.Glob(f.spec.Migrations, "migrations/*.sql") // the pattern is well formed
	f.format = len(names)
	var version int
	inspect := func() error {
		switch version = f.version(); {
		case version > f.format:
			return f.refuse(version)
		case version < 0 || version == 0 && f.DB.Int("SELECT count(*) FROM sqlite_schema") > 0:
			return fmt.Errorf("%w: it is not nacre's database", sqlite3.NOTADB)
		}
		return nil
	}
	if err := f.DB.Read(inspect); err != nil || version == f.format {
		return err
	}
	f.SetPatience(time.Minute) // another process may be at the same job
	if err := f.useWAL(); err != nil {
		return err
	}
	return f.DB.Write(func() error {
		if err := inspect(); err != nil {
			return err
		}
		for _, name := range names[version:] {
			script, err := fs.ReadFile(f.spec.Migrations, name)
			if err == nil {
				err = f.DB.Conn.Exec(string(script))
			}
			if err != nil {
				return fmt.Errorf("upgrading %s with %s: %w", f.spec.Name, name, err)
			}
		}
		return f.DB.Conn.Exec(fmt.Sprintf("PRAGMA user_version = %d", f.format))
	})
}

// useWAL retries by itself, since SQLite does not wait for this one lock.
func (f *File) useWAL() (err error) {
	for range 500 {
		if err = f.DB.Conn.Exec("PRAGMA journal_mode = WAL"); !sqlite.IsBusy(err) {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return err
}
