// Package setup makes careful edits to other programs' files, and takes them back.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"nacre/internal/safefile"
)

// errRemoveFile is what a change returns to have its file removed.
var errRemoveFile = errors.New("remove the file")

var errOvertaken = errors.New("another program keeps changing it; close that program and try again")

const (
	editAttempts = 10
	maxLinks     = 40
)

// editFile replaces a user's file with change(its content) at one stroke, and
// says whether that made a difference. The content is nil if there is no file;
// the file and its directories are then created, unless the result is empty.
//
// Mode and owner are kept. So is a symlink, even a dangling one: its target is
// what gets written or removed. If another program writes the file meanwhile,
// change is called again with the new content. Errors name the path.
func editFile(path string, change func(old []byte) ([]byte, error)) (changed bool, err error) {
	for range editAttempts {
		if changed, err = tryEdit(path, change); !errors.Is(err, errOvertaken) {
			break
		}
	}
	if err == nil {
		return changed, nil
	}
	// The path in the system's own message may be that of a temporary file.
	switch cause := err.(type) { //nolint:errorlint // a wrapped error has its own words
	case *fs.PathError:
		err = cause.Err
	case *os.LinkError:
		err = cause.Err
	}
	return false, fmt.Errorf("%s: %w", path, err)
}

func tryEdit(path string, change func([]byte) ([]byte, error)) (bool, error) {
	target, err := linkTarget(path)
	if err != nil {
		return false, err
	}
	old, info, err := readFile(target)
	if err != nil {
		return false, err
	}
	content, err := change(bytes.Clone(old))
	remove := errors.Is(err, errRemoveFile)
	switch {
	case err != nil && !remove:
		return false, err
	case remove && info == nil, !remove && bytes.Equal(content, old):
		return false, nil
	case info != nil && !writable(target, info):
		return false, errors.New("the file is read-only; make it writable, or change whatever generates it")
	}
	untouched := func() error {
		now, _, err := readFile(target)
		if err == nil && !bytes.Equal(now, old) {
			return errOvertaken
		}
		return err
	}
	if remove {
		if err := untouched(); err != nil {
			return false, err
		}
		return true, os.Remove(target)
	}
	return true, safefile.WriteWith(target, func(file *os.File) error {
		_, err := file.Write(content)
		if info != nil {
			err = errors.Join(err, keepOwner(file, info), file.Chmod(info.Mode()))
		}
		if err := errors.Join(err, file.Sync()); err != nil {
			return err
		}
		return untouched() // last, since syncing is the slow part
	})
}

// readFile gives nil for a file that does not exist.
func readFile(path string) ([]byte, fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, nil
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("it is not a regular file")
	}
	content, err := os.ReadFile(path)
	return content, info, err
}

// writable respects the mode even for root, and although a rename would get past it.
func writable(path string, info fs.FileInfo) bool {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	return err == nil && file.Close() == nil && info.Mode()&0o222 != 0
}

// linkTarget is [filepath.EvalSymlinks] for a path whose end need not exist.
func linkTarget(path string) (string, error) {
	for range maxLinks {
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
			return resolved, err
		}
		dir, err := linkTarget(filepath.Dir(path))
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, filepath.Base(path))
		link, _ := os.Readlink(path)
		switch {
		case link == "":
			return path, nil
		case filepath.IsAbs(link):
			path = link
		default:
			path = filepath.Join(dir, link)
		}
	}
	return "", errors.New("too many links")
}
