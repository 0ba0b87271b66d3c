package terminal

import (
	"runtime/debug"

	"golang.org/x/sys/unix"
)

const getModes, setModes, countUnread = unix.TCGETS, unix.TCSETS, unix.TIOCINQ

func shrink() { debug.FreeOSMemory() }
