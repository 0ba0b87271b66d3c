package gateway

import (
	"os"
	"runtime"
	"runtime/debug"
)

// TuneCollector suits the garbage collector to a gateway, until undo is called. By default it
// would run after every few chats while the heap is small, and let a large heap double. The
// ballast, which is never touched and so takes no memory, sets a floor under the distance between runs.
func TuneCollector() (undo func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	ballast, before := make([]byte, 64<<20), debug.SetGCPercent(10)
	return func() {
		debug.SetGCPercent(before)
		runtime.KeepAlive(ballast)
	}
}
