//go:build unix

package listing

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// Directory is an open one. Asking it about a name spares the kernel the whole
// path, and going round package os spares an allocation for each name.
type Directory int

// Open gives the names in a directory, in no order.
func Open(path string) (d Directory, names []string, err error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, nil, err
	}
	var buffer [8 << 10]byte
	for {
		size, err := unix.ReadDirent(fd, buffer[:])
		if err != nil {
			Directory(fd).Close()
			return 0, nil, err
		} else if size == 0 {
			return Directory(fd), names, nil
		}
		_, _, names = unix.ParseDirent(buffer[:size], -1, names)
	}
}

// Stat is safe for concurrent use.
func (d Directory) Stat(name string) (Entry, error) {
	var info unix.Stat_t
	err := unix.Fstatat(int(d), name, &info, unix.AT_SYMLINK_NOFOLLOW)
	mode := fs.FileMode(info.Mode).Perm()
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return Entry{time.Unix(info.Mtim.Unix()), info.Size, mode}, err
}

// Close lets go of the directory.
func (d Directory) Close() { _ = unix.Close(int(d)) }
