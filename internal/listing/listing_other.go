//go:build !unix

package listing

import (
	"io/fs"
	"os"
)

// Directory is a listing, which on Windows already has each entry's times.
type Directory map[string]fs.DirEntry

// Open gives the names in a directory, in no order.
func Open(path string) (d Directory, names []string, err error) {
	entries, err := os.ReadDir(path)
	d = Directory{}
	for _, each := range entries {
		d[each.Name()], names = each, append(names, each.Name())
	}
	return d, names, err
}

// Stat is safe for concurrent use.
func (d Directory) Stat(name string) (Entry, error) {
	info, err := d[name].Info()
	if err != nil {
		return Entry{}, err
	}
	return EntryOf(info), nil
}

// Close lets go of the directory.
func (Directory) Close() {}
