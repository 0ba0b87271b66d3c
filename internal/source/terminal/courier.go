package terminal

import "time"

// A Filer does what "nacre record" would with these arguments and this input, sent at that time.
type Filer func(args []string, input string, sent time.Time)

// A courier files the events that a hook sends in marks, which spares the shell two forks
// a command. It works apart from the recorder, so that no fault there costs a run.
type courier struct {
	events chan event
	done   chan struct{}
}

func startCourier(root string, file Filer) *courier {
	c := &courier{make(chan event, 1<<10), make(chan struct{})}
	deliver := func(m mark, sent time.Time) {
		defer func() { _ = recover() }() // a fault must not take the terminal with it
		adopt(m[min(10, len(m)):])
		args := []string{root, m.field(3), m.field(1), m.field(2), m.field(4), m.field(5), m.field(6)}
		file(args, m.field(7)+"\x00"+m.field(8)+"\x00"+m.field(9)+"\x00", sent)
	}
	go func() {
		defer close(c.done)
		for e := range c.events {
			if e.mark == nil {
				return
			}
			time.Sleep(nap/2 - time.Since(e.at))
			deliver(e.mark, e.at)
		}
	}()
	return c
}

// take never waits: with the disk stuck for that long, the run is left to the history file.
func (c *courier) take(m mark) {
	select {
	case c.events <- event{mark: m, at: time.Now()}:
	default:
	}
}
