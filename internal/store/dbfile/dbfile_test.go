package dbfile

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func spec(path string, scripts ...string) Spec {
	files := fstest.MapFS{}
	for i, script := range scripts {
		files[fmt.Sprintf("migrations/%03d.sql", i)] = &fstest.MapFile{Data: []byte(script)}
	}
	return Spec{Path: path, Name: "the file", Migrations: files}
}

func open(t *testing.T, spec Spec) *File {
	t.Helper()
	f, err := Open(spec)
	check(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return f
}

const schema = "CREATE TABLE t (id INTEGER PRIMARY KEY, text TEXT); CREATE INDEX by_text ON t (text)"

func TestAFailedUpgradeLeavesTheOldFormatAndANewerOneIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	old := open(t, spec(path, schema))
	if _, err := Open(spec(path, schema, "CREATE TABLE u (x); nonsense")); err == nil {
		t.Fatal("a bad migration passed")
	}
	check(t, old.Check())
	open(t, spec(path, schema, "CREATE TABLE u (x)"))
	if err := old.Check(); err == nil || !strings.Contains(err.Error(), "from a newer nacre") {
		t.Errorf("got %v", err)
	}
}

func TestSweepingRemovesWhatSecureDeleteMisses(t *testing.T) {
	path, random := filepath.Join(t.TempDir(), "db"), rand.New(rand.NewPCG(1, 1))
	f, other := open(t, spec(path, schema)), open(t, spec(path, schema))
	write := func(f *File, work func()) { check(t, f.Write(func() error { work(); return nil })) }
	copies := func() int {
		check(t, f.emptyLog())
		data, err := os.ReadFile(path)
		check(t, err)
		return bytes.Count(data, []byte("doomed"))
	}
	write(f, func() {
		for i, id := range random.Perm(6000) {
			word := []string{"kept", "kept", "doomed"}[i%3]
			// Some rows overflow, with bytes that could pass for a page's type.
			f.DB.Exec("INSERT INTO t VALUES (?, ?)", id, fmt.Sprint(random.Int(), word, strings.Repeat("\r", random.IntN(100)+i%50/49*9000)))
		}
	})
	write(f, func() { f.DB.Exec("DELETE FROM t WHERE text LIKE '%doomed%'") })
	content := func(f *File) (all string) {
		write(f, func() {
			for row := range f.DB.Query("SELECT group_concat(id || text) FROM t") {
				all = row.Text(0)
			}
		})
		return all
	}
	before := content(other)
	if copies() == 0 {
		t.Fatal("no copy was left, so the sweep would prove nothing")
	}
	check(t, f.sweep())
	for _, each := range []*File{other, f} { // writes every page again, from its cache if it still has one
		write(each, func() { each.DB.Exec("UPDATE t SET text = iif(text GLOB '*kept*', upper(text), lower(text))") })
		if left := copies(); left > 0 {
			t.Errorf("%d copies are left", left)
		}
	}
	write(f, func() {
		for row := range f.DB.Query("PRAGMA integrity_check") {
			if row.Text(0) != "ok" {
				t.Error(row.Text(0))
			}
		}
	})
	if content(f) != before {
		t.Error("the rows have changed")
	}
}
