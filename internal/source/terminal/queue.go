package terminal

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"nacre/internal/timeline"
)

const (
	blockSize = 64 << 10
	// mostQueued bounds the output that waits for the recorder.
	mostQueued = 12 << 20
)

// An event is one of these.
type event struct {
	output  []byte
	mark    mark
	keys    *keys
	closing *timeline.Optional // the terminal has closed, with this exit status
	lost    loss
	unprint int  // one more than the bytes last shown that were a typed line
	picture bool // a reader asks for the full-screen program's text
	at      time.Time
}

// A loss is output that was dropped.
type loss struct{ bytes, lines int }

type size struct{ columns, rows int }

// A queue stands between the loops that copy bytes and the recorder, and never
// makes them wait. When it is full it drops output from its middle, which leaves
// a command's first and last lines, and every mark.
type queue struct {
	mutex  sync.Mutex
	events []event
	bytes  int
	total  int // of output, since the start
	closed bool
	ready  chan struct{}
}

func newQueue() *queue { return &queue{ready: make(chan struct{}, 1)} }

func (q *queue) put(e event) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	// Other events cannot be dropped, so a recorder that has long been stuck is given up.
	const mostEvents = 1 << 16
	if q.closed = q.closed || len(q.events) > mostEvents; q.closed {
		return
	}
	if last := len(q.events) - 1; last >= 0 && e.output != nil && q.events[last].output != nil && len(q.events[last].output)+len(e.output) <= blockSize {
		if len(e.output) > 1<<10 {
			q.events[last].output = slices.Grow(q.events[last].output, blockSize-len(q.events[last].output))
		}
		q.events[last].output = append(q.events[last].output, e.output...)
	} else {
		e.output, e.at = bytes.Clone(e.output), time.Now()
		q.events = append(q.events, e)
	}
	q.total += len(e.output)
	if q.bytes += len(e.output); q.bytes > mostQueued {
		q.dropMiddle()
	}
	q.wake()
}

func (q *queue) received() int {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.total
}

func (q *queue) wake() {
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

func (q *queue) dropMiddle() {
	kept, seen := q.events[:0], 0
	for _, e := range q.events {
		if seen += len(e.output); e.output != nil && seen > mostQueued/3 && seen < 2*mostQueued/3 {
			q.bytes -= len(e.output)
			e = event{lost: loss{len(e.output), bytes.Count(e.output, []byte("\n"))}}
		}
		if last := len(kept) - 1; e.lost.bytes > 0 && last >= 0 && kept[last].lost.bytes > 0 {
			kept[last].lost.bytes += e.lost.bytes
			kept[last].lost.lines += e.lost.lines
		} else {
			kept = append(kept, e)
		}
	}
	clear(q.events[len(kept):])
	q.events = kept
}

// take gives the next event, if there is one, and whether more may come.
func (q *queue) take() (e event, ok, open bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.events) == 0 {
		q.events = nil
		return event{}, false, !q.closed
	}
	e, q.events[0] = q.events[0], event{}
	q.events = q.events[1:]
	q.bytes -= len(e.output)
	return e, true, true
}

func (q *queue) close() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.closed = true
	q.wake()
}
