package index

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"nacre/internal/index/mapped"
)

func TestOnlyDamageIsTakenForDamage(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(*os.File) error{
		"sound":       nil,
		"overwritten": func(f *os.File) error { _, err := f.WriteAt([]byte("junk"), 64); return err },
		"cut":         func(f *os.File) error { return f.Truncate(0) },
	} {
		if name == "cut" && runtime.GOOS == "windows" {
			continue // it lets no mapped file shrink
		}
		ix := &Index{path: filepath.Join(t.TempDir(), "index")}
		saveErr := mapped.Save(ix.path, (&segment{last: []int64{1}}).columns())
		base, openErr := openSegment(ix.path)
		file, err := os.OpenFile(ix.path, os.O_WRONLY, 0)
		if ix.base = base; err == nil && damage != nil {
			err = damage(file)
		}
		if err := errors.Join(saveErr, openErr, err, file.Close()); err != nil {
			t.Fatal(err)
		}
		path := ix.path
		var fault any
		func() {
			defer func() { fault = recover() }()
			err = ix.Guard(func() error { _ = ix.Context(uint32(ix.Newest())); return nil })
		}()
		_, gone := os.Stat(path)
		if damaged := damage != nil; errors.Is(err, ErrDamaged) != damaged || (gone != nil) != damaged || (fault == nil) != damaged {
			t.Errorf("%s: got the error %v and the panic %v; the file: %v", name, err, fault, gone)
		}
		ix.Close()
	}
}
