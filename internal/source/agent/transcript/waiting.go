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
	lines []extent
}

// ask adds a call, whose result will name id.
func (l *lineLog) ask(facts *Thread, id string, c *call) {
	l.say(facts, c.Message)
	// A call left open by an earlier turn must not take the result of one that reuses its id.
	l.waiting = slices.DeleteFunc(l.waiting, func(w waiter) bool {
		return w.call.Key == c.Key || w.id == id && w.lines[0][1] < l.turn
	})
	l.await(waiter{id: id, call: c})
}

// await keeps a call open, with the current line among those that describe it.
func (l *lineLog) await(w waiter) {
	w.lines = append(w.lines, l.here)
	l.waiting = append(l.waiting[max(0, len(l.waiting)+1-mostWaiting):], w)
}

// take ends the wait of the oldest call with that id. Its call is nil if there is none.
func (l *lineLog) take(id string) waiter {
	i := slices.IndexFunc(l.waiting, func(w waiter) bool { return w.id == id })
	if i < 0 {
		return waiter{}
	}
	w := l.waiting[i]
	l.waiting = slices.Delete(l.waiting, i, i+1)
	return w
}

// settle is take for the line that holds a call's result.
func (l *lineLog) settle(id string) waiter {
	w := l.take(id)
	if w.call == nil {
		return w
	}
	// One line can make several calls. While it is held for one, the others' results must be too.
	for i := range l.waiting {
		if other := &l.waiting[i]; other.lines[0] == w.lines[0] {
			other.lines = append(append(other.lines, w.lines[1:]...), l.here)
			slices.SortFunc(other.lines, compareExtents)
			other.lines = slices.Compact(other.lines)
		}
	}
	return w
}

// inBackground keeps a call open under the name that the notice of its end will give.
func (l *lineLog) inBackground(w waiter, name string) {
	w.id = background + name
	l.await(w)
}

const background = "\x00background "

// newTurn marks a prompt, after which no earlier call in the foreground gets a result.
func (l *lineLog) newTurn() {
	l.turn = l.here[1]
	l.hold("turn")
}

func compareExtents(a, b extent) int { return slices.Compare(a[:], b[:]) }

// position stands in for the id of a line that has none.
func (l *lineLog) position() string { return l.facts.ID + ":" + strconv.FormatInt(l.here[0], 10) }
