// Package picker is Ctrl-R: a full-screen search of commands.
//
// One loop takes every key that is waiting, searches once, and draws the rows that
// changed. It asks the terminal nothing and has no frame clock, so the first frame
// follows the first search at once. Keys typed after the last one are left for the shell.
package picker

import (
	"errors"
	"fmt"
	"time"

	"nacre/internal/recall"
	"nacre/internal/tui"
)

// Options say how the picker starts.
type Options struct {
	Request recall.HistoryRequest
	Vi      bool
	// FromUpArrow makes the down arrow close the picker when it is on the first hit.
	FromUpArrow bool
}

// Choice is what the user picked. Its zero value means nothing.
type Choice struct {
	Command   string
	Entered   bool   // with Enter rather than Tab
	Unmatched string // instead of a command: a query that the user typed, and that found nothing
}

// refreshInterval is how often an incomplete answer is asked for again.
const refreshInterval = 300 * time.Millisecond

type picker struct {
	memory   *recall.Memory
	terminal *tui.Terminal
	results  results
	editor   tui.Editor
	page     *page          // covers the list, if set
	doomed   *recall.Doomed // awaits a yes, if set
	message  string         // is shown until the next key

	firstQuery  string
	fromUpArrow bool
	unerased    bool
	done        bool
	choice      Choice
}

// Run shows the picker until the user leaves it. If the store cannot be read, it fails before it draws.
func Run(memory *recall.Memory, options Options) (choice Choice, err error) {
	terminal, err := tui.Open()
	if err != nil {
		return choice, fmt.Errorf("cannot draw on the terminal: %w; search without --interactive", err)
	}
	defer terminal.Close()
	p := &picker{
		memory: memory, terminal: terminal, fromUpArrow: options.FromUpArrow,
		results: newResults(memory, options.Request), editor: tui.Editor{Vi: options.Vi},
	}
	p.editor.Insert(options.Request.Query) // a longer line than a query can be is left out
	p.firstQuery = p.editor.Text()
	p.settle()
	if _, inQuery := errors.AsType[recall.ArgumentError](p.results.err); p.results.err != nil && !inQuery {
		return choice, p.results.err
	}
	p.loop()
	return p.choice, p.erase()
}

func (p *picker) loop() {
	for wait, first := time.Duration(0), true; !p.done; first = false {
		for ; !p.done; wait = 0 {
			key, ok, err := p.terminal.ReadKey(wait)
			if p.done = err != nil; !ok {
				break
			}
			if first && key.Name == "ctrl+j" {
				key.Name = "enter" // typed ahead, while the terminal still turned one into the other
			}
			p.press(key)
		}
		if p.done {
			return
		}
		if p.results.Pending && time.Since(p.results.caughtUp) >= refreshInterval {
			p.results.refresh()
		}
		p.draw()
		if wait = time.Hour; p.results.Pending {
			wait = refreshInterval
		}
	}
}

// settle brings the hits up to date with the query.
func (p *picker) settle() { p.results.update(p.editor.Text(), p.terminal.Height) }

func (p *picker) draw() {
	p.terminal.Measure()
	p.settle()
	p.terminal.Draw(p.frame(p.terminal.Width, p.terminal.Height))
}

// selected gives the hit that a key acts on.
func (p *picker) selected() (recall.Hit, bool) {
	if p.page != nil {
		return p.page.selected()
	}
	p.settle()
	return p.results.selected()
}
