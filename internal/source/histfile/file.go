package histfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"nacre/internal/safefile"
)

// Stdin is the path that means standard input.
const Stdin = "-"

// File is an open history.
type File struct {
	Path     string
	Format   Format
	Size     int64
	Modified time.Time
	Database bool

	content io.ReaderAt
	closer  io.Closer
	head    string
}

// Open opens a history, and works out its format if the name of one is not given.
func Open(path, format string) (*File, error) {
	handle := os.Stdin
	if path != Stdin {
		var err error
		if handle, err = os.Open(path); err != nil {
			return nil, errors.Unwrap(err) // callers name the file
		}
	}
	file := &File{Path: path, closer: handle}
	err := file.load(handle)
	if err == nil {
		err = file.identify(format)
	}
	if err != nil {
		_ = handle.Close()
		return nil, err
	}
	return file, nil
}

// Close lets go of the file.
func (f *File) Close() error { return f.closer.Close() }

func (f *File) load(handle *os.File) error {
	info, err := handle.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a directory; name the history file itself")
	case info.Mode().IsRegular():
		f.content, f.Size, f.Modified = handle, info.Size(), info.ModTime()
	default: // a pipe, held in memory because unscrubbed text must reach no file
		data, err := io.ReadAll(io.LimitReader(handle, MaxTextBytes+1))
		if err != nil {
			return err
		}
		f.Path, f.content, f.Size, f.Modified = Stdin, bytes.NewReader(data), int64(len(data)), time.Now()
	}
	head, err := io.ReadAll(safefile.Text(io.NewSectionReader(f.content, 0, min(f.Size, headBytes))))
	f.head = string(head)
	f.Database = strings.HasPrefix(f.head, "SQLite format 3\x00")
	return err
}

func (f *File) identify(name string) (err error) {
	switch {
	case f.Database && f.Path == Stdin:
		return errors.New("a database cannot come through a pipe; name its file")
	case f.Database && name == "":
		name, err = databaseFormat(f.Path)
	case !f.Database:
		// Read as another format, a file with times would give every entry again, header and all.
		err, name = checkText(f.head), cmp.Or(datedFormat(f.head), name)
		if name == "" {
			name = textFormat(f.Path, f.head)
		}
	}
	if err != nil {
		return err
	}
	if f.Format, err = FormatNamed(name); err != nil {
		return err
	}
	if f.Database && f.Format.table == nil {
		return fmt.Errorf("it is a database, not a %s history; leave out --format", name)
	}
	if !f.Database && f.Format.parse == nil && f.Size > 0 {
		return fmt.Errorf("it is not a SQLite database, as format %s must be", name)
	}
	f.Database = f.Database || f.Format.parse == nil
	return nil
}

// datedFormat names the shell whose own header begins the file, if one does.
func datedFormat(head string) string {
	first := newLines(head, "", 0).first
	if _, outcome, ok := cutZshHeader(first); ok && outcome.Start.Known {
		return "zsh"
	}
	if strings.HasPrefix(first, "- cmd: ") {
		return "fish"
	}
	if bashStamp(first).Known {
		return "bash"
	}
	return ""
}

// textFormat goes by what only one format would hold, then by the file's name.
func textFormat(path, head string) string {
	name := strings.ToLower(filepath.Base(path))
	matches := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(head) }
	switch {
	case matches(`^\s*\[?\s*\{\s*"`) || strings.HasSuffix(name, ".jsonl"):
		return "jsonl"
	case strings.Contains(name, "bash"):
		return "bash"
	case matches(`(?m)^: *\d*:\d+;`) || strings.Contains(name, "zsh") || name == ".zhistory" || name == ".histfile":
		return "zsh"
	case strings.Contains(name, "fish"):
		return "fish"
	case strings.HasSuffix(name, "_history.txt") || strings.HasSuffix(name, ".pwsh"):
		return "pwsh"
	case strings.Contains(head, nuNewline) || strings.HasSuffix(name, ".nu") || filepath.Base(filepath.Dir(path)) == "nushell":
		return "nu"
	}
	return "bash" // one command a line
}

// Stamp changes whenever a history may have, and is empty if it is not a regular
// file. It also gives the time of the last write.
func Stamp(path string) (stamp string, written time.Time) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", time.Time{}
	}
	stamp = fmt.Sprintf("%d %d %o", info.Size(), info.ModTime().UnixNano(), info.Mode())
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		return fmt.Sprintf("%s %d %d", stamp, log.Size(), log.ModTime().UnixNano()), log.ModTime()
	}
	return stamp, info.ModTime()
}

// Read gives the whole of a history.
func Read(path, format string) (*History, error) {
	file, err := Open(path, format)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Database {
		return file.ReadDatabase(Resume{}, MaxEntries)
	}
	return file.ReadText(0, file.Size)
}
