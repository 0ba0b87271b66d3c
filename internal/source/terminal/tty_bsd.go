//go:build unix && !linux

package terminal

import (
	"runtime/debug"

	"golang.org/x/sys/unix"
)

const getModes, setModes, countUnread = unix.TIOCGETA, unix.TIOCSETA, 0x4004667f // FIONREAD

func shrink() { debug.FreeOSMemory() }
