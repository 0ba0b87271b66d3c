// Package safefile reads text files and writes files that only their owner can
// read and that a crash never leaves half written.
package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Modes of everything that nacre creates for itself.
const (
	DirMode  = 0o700
	FileMode = 0o600
)

// TempPrefix starts the name of a file that is still being written.
const TempPrefix = ".tmp-"

// Text decodes r as its byte order mark says, and passes it through if it has none.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadText reads a whole file through [Text].
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(Text(file))
}

// Write replaces path with data at one stroke, creating its directory if need be.
func Write(path string, data []byte) error {
	return WriteWith(path, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// WriteWith is [Write] for a caller that streams, syncs or sets a mode.
func WriteWith(path string, fill func(*os.File) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, DirMode); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, TempPrefix)
	if err != nil {
		return err
	}
	if err = errors.Join(fill(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
