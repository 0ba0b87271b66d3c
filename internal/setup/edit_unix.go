//go:build unix

package setup

import (
	"io/fs"
	"os"
	"syscall"
)

func keepOwner(file *os.File, original fs.FileInfo) error {
	stat := original.Sys().(*syscall.Stat_t)
	return file.Chown(int(stat.Uid), int(stat.Gid))
}
