//go:build !unix

package project

import (
	"io/fs"
	"os"
)

// directory is a listing, which on Windows already has each entry's times.
type directory map[string]fs.DirEntry

func openDirectory(path string) (d directory, names []string, err error) {
	entries, err := os.ReadDir(path)
	d = directory{}
	for _, each := range entries {
		d[each.Name()], names = each, append(names, each.Name())
	}
	return d, names, err
}

func (d directory) stat(name string) (entry, error) {
	info, err := d[name].Info()
	if err != nil {
		return entry{}, err
	}
	return entry{modified: info.ModTime(), size: info.Size(), isDir: info.IsDir()}, nil
}

func (directory) close() {}
