//go:build unix

package config

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// ActAsOwner gives up root when the data directory is another user's, as under
// sudo -E, where a root-owned file would lock that user out of their own store.
func (d Dirs) ActAsOwner() error { return d.becomeOwner(syscall.Setgid, syscall.Setuid) }

// WriteAsOwner is [Dirs.ActAsOwner] for a process that must still signal a child that it started as root.
func (d Dirs) WriteAsOwner() error { return d.becomeOwner(syscall.Setegid, syscall.Seteuid) }

func (d Dirs) becomeOwner(setGroup, setUser func(int) error) error {
	if os.Geteuid() != 0 {
		return nil
	}
	for dir := d.Data; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		var stat syscall.Stat_t
		if syscall.Stat(dir, &stat) != nil {
			continue
		}
		if stat.Uid == 0 {
			break
		}
		return errors.Join(syscall.Setgroups(nil), setGroup(int(stat.Gid)), setUser(int(stat.Uid)))
	}
	return nil
}
