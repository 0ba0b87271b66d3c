package transcript

import (
	"slices"
	"strconv"
)

// mostWaiting bounds the cursor, since an interrupted call never gets a result.
const mostWaiting = 64

// waiter is a call whose result is in a later line.
type waiter struct {
	id    string
	call  *call
	since int64
	lines []extent // those that describe it
}

// ask adds a call, whose result will name id.
func (l *lineLog) ask(facts *Thread, id string, c *call) {
	l.say(facts, c.Message)
	// A call left open by an earlier turn must not take the result of one that reuses its id.
	l.waiting = slices.DeleteFunc(l.waiting, func(w waiter) bool {
		return w.call.Key == c.Key || w.id == id && w.since < l.turn
	})
	if !l.replaying || slices.Contains(l.open, c.Key) {
		l.await(waiter{id, c, l.here[1], l.heldLines()})
	}
}

// await keeps a call open, with the current line among those that describe it.
func (l *lineLog) await(w waiter) {
	w.lines = append(w.lines, l.here)
	l.waiting = append(l.waiting[max(0, len(l.waiting)+1-mostWaiting):], w)
}

// take ends the wait of the oldest call with that id. Its call is nil if there is none.
func (l *lineLog) take(id string) waiter {
	return l.takeIf(func(w waiter) bool { return w.id == id })
}

func (l *lineLog) takeIf(wanted func(waiter) bool) waiter {
	i := slices.IndexFunc(l.waiting, wanted)
	if i < 0 {
		return waiter{}
	}
	w := l.waiting[i]
	l.waiting = slices.Delete(l.waiting, i, i+1)
	return w
}

// divert makes the call in the background under name take the result with that id, which goes on with its output.
func (l *lineLog) divert(name, id string) {
	if w := l.take(background + name); w.call != nil {
		w.id = id
		l.await(w)
	}
}

// inBackground keeps a call open under the name that the notice of its end will give.
func (l *lineLog) inBackground(w waiter, name string) {
	w.id = background + name
	l.take(w.id) // a resumed agent uses its names again
	l.await(w)
}

const background = "\x00background "

// newTurn marks a prompt, after which no earlier call in the foreground gets a result.
func (l *lineLog) newTurn() {
	l.turn = l.here[1]
	l.hold("turn")
}

// position stands in for the id of a line that has none.
func (l *lineLog) position() string { return l.facts.ID + ":" + strconv.FormatInt(l.here[0], 10) }
