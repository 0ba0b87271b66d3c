package terminal

import (
	"io"
	"sync/atomic"
	"time"
)

// A relay copies a program's output until it ends.
type relay struct {
	done    chan struct{}
	copied  atomic.Int64
	reading atomic.Bool
}

// startRelay passes what it reads to write, until either fails.
func startRelay(from io.Reader, write func([]byte) error) *relay {
	r := &relay{done: make(chan struct{})}
	go func() {
		defer close(r.done)
		buffer := make([]byte, blockSize)
		for {
			r.reading.Store(true)
			n, err := from.Read(buffer)
			r.reading.Store(false)
			if r.copied.Add(int64(n)); n == 0 && err != nil || n > 0 && write(buffer[:n]) != nil {
				return
			}
		}
	}()
	return r
}

// drain waits for what a program that has exited left behind, however slow the
// reader, but not for a background job that still holds the other end.
func (r *relay) drain() {
	const mostLeft = 2 << 20 // more than a pipe or a terminal holds
	for start, last := r.copied.Load(), int64(-1); ; {
		select {
		case <-r.done:
			return
		case <-time.After(100 * time.Millisecond):
		}
		now := r.copied.Load()
		if r.reading.Load() && (now == last || last >= 0 && now-last < 1<<10) || now-start > mostLeft {
			return
		}
		last = now
	}
}
