//go:build unix

package project

import (
	"time"

	"golang.org/x/sys/unix"
)

// directory is an open one. Asking it about a name spares the kernel the whole
// path, and going round package os spares an allocation for each name.
type directory int

func openDirectory(path string) (d directory, names []string, err error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, nil, err
	}
	var buffer [8 << 10]byte
	for {
		size, err := unix.ReadDirent(fd, buffer[:])
		if err != nil {
			directory(fd).close()
			return 0, nil, err
		} else if size == 0 {
			return directory(fd), names, nil
		}
		_, _, names = unix.ParseDirent(buffer[:size], -1, names)
	}
}

func (d directory) stat(name string) (entry, error) {
	var info unix.Stat_t
	err := unix.Fstatat(int(d), name, &info, unix.AT_SYMLINK_NOFOLLOW)
	return entry{time.Unix(info.Mtim.Unix()), info.Size, info.Mode&unix.S_IFMT == unix.S_IFDIR, info.Mode&unix.S_IXUSR != 0}, err
}

func (d directory) close() { _ = unix.Close(int(d)) }
