// Package listing asks about every file of a directory at the least cost.
package listing

import (
	"io/fs"
	"time"
)

// Entry is what is known of a name. It does not follow a link.
type Entry struct {
	Modified time.Time
	Size     int64
	Mode     fs.FileMode // its permissions, and its type as a regular file, a directory, a link or none of them
}

// EntryOf takes what package os says of a file.
func EntryOf(info fs.FileInfo) Entry {
	return Entry{info.ModTime(), info.Size(), info.Mode() & (fs.ModeType | fs.ModePerm)}
}
