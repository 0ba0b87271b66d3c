package picker

import (
	"fmt"
	"strings"

	"nacre/internal/recall"
	"nacre/internal/tui"
	"nacre/internal/visible"
)

func (p *picker) askToForget() {
	hit, ok := p.selected()
	if !ok {
		return
	}
	doomed, _, err := p.memory.Select(recall.Selection{Command: hit.Command})
	if err != nil {
		p.message = "cannot forget: " + err.Error()
		return
	}
	p.doomed = &doomed
}

// extent also counts the messages that ran or quote the command, since they go with it.
func extent(doomed recall.Doomed) string {
	if doomed.Messages == 0 {
		return visible.Count(doomed.Runs, "run")
	}
	return visible.Count(doomed.Runs, "run") + " and " + visible.Count(doomed.Messages, "thread message")
}

func (p *picker) question() string { return "Forget " + extent(*p.doomed) + "? y/n" }

// answer takes any key but y for a no.
func (p *picker) answer(k tui.Key) {
	doomed := *p.doomed
	p.doomed, p.done = nil, k.Name == "ctrl+c"
	if !strings.EqualFold(k.Name, "y") {
		return
	}
	p.unerased = true // even a failure may have forgotten some
	err := p.memory.Forget(doomed)
	p.page = nil
	p.results.search(len(p.results.Hits), false)
	if err != nil {
		p.message = "cannot forget: " + err.Error()
		return
	}
	p.message = "forgot " + extent(doomed)
	p.draw() // reading the shells' files takes a moment
	paths, err := p.memory.StillHeld(doomed)
	if err != nil {
		p.message += "; your shell's own history may still hold it"
	}
	for _, path := range paths {
		p.message += "; still in " + visible.Path(path)
	}
}

// erase rewrites the store, so it is done once, on the way out.
func (p *picker) erase() error {
	if !p.unerased {
		return nil
	}
	p.page, p.doomed, p.message = nil, nil, "erasing what you forgot…"
	p.draw()
	if err := p.memory.Erase(); err != nil {
		return fmt.Errorf("what you forgot is hidden, but not yet erased: %w; run: nacre maintain", err)
	}
	return nil
}
