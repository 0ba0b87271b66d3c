package main

import (
	"log"
	"slices"
	"time"

	"nacre/internal/testkit/ptyshell"
)

const ctrlC, ctrlR, ctrlW = "\x03", "\x12", "\x17"

// measurePicker times Ctrl-R in zsh, at each size.
func measurePicker(b *bench) (tables []*table) {
	i := slices.IndexFunc(b.shells, func(sh shell) bool { return sh.name == "zsh" })
	if i < 0 {
		return nil
	}
	for _, hist := range b.histories {
		log.Printf("%s: pressing Ctrl-R", hist.title)
		tables = append(tables, b.pickerTable(hist, b.shells[i]))
	}
	return tables
}

func (b *bench) pickerTable(hist *history, zsh shell) *table {
	pickers := map[string]picker{}
	for _, c := range b.those(func(c *contender) bool { return c.picker }) {
		h, err := b.imported(c, hist)
		if err == nil {
			err = h.configure(zsh)
		}
		pickers[c.name] = picker{h, zsh, err}
	}
	t := &table{title: "Ctrl-R in zsh, " + hist.title + ", ms"}
	for _, m := range []struct {
		label string
		time  func(picker, query) (time.Duration, error)
		query query
	}{
		{"to a hit on screen, a common word", picker.timeOpening, common},
		{"to a hit on screen, a rare word", picker.timeOpening, rare},
		{"a keystroke to new results, a common word", picker.timeKeystroke, common},
		{"a keystroke to new results, a rare word", picker.timeKeystroke, rare},
	} {
		trials := map[string]trial{}
		for name, p := range pickers {
			trials[name] = func(int) (time.Duration, error) { return m.time(p, m.query) }
		}
		t.addSummary(m.label, takeTurns(9, trials), median)
	}
	return t
}

type picker struct {
	*home
	shell shell
	err   error // from setting it up
}

func (p picker) timeOpening(q query) (time.Duration, error) {
	return p.atPrompt(q.text, func(terminal *ptyshell.Terminal) (time.Duration, error) {
		return timeKey(terminal, ctrlR, q.want)
	})
}

// timeKeystroke deletes a word that matches nothing. That is the hardest key for a
// picker, which has no earlier results to narrow down, and the clearest to observe,
// since every hit is drawn whole on an empty list.
func (p picker) timeKeystroke(q query) (time.Duration, error) {
	return p.atPrompt(q.text+" "+unmatched.text, func(terminal *ptyshell.Terminal) (time.Duration, error) {
		opening, err := timeKey(terminal, ctrlR, unmatched.text)
		if err != nil {
			return 0, err
		}
		time.Sleep(opening) // a picker may draw the query before its first search ends
		return timeKey(terminal, ctrlW, q.want)
	})
}

// atPrompt calls measure with a new shell that has text on its prompt.
func (p picker) atPrompt(text string, measure func(*ptyshell.Terminal) (time.Duration, error)) (time.Duration, error) {
	if p.err != nil {
		return 0, p.err
	}
	terminal, err := p.open(p.shell)
	if err != nil {
		return 0, err
	}
	defer terminal.Close()
	if _, err := timeKey(terminal, text, text); err != nil {
		return 0, err
	}
	took, err := measure(terminal)
	if err != nil {
		return 0, err
	}
	err = terminal.Send(ctrlC)
	time.Sleep(pause) // for the picker to leave
	return took, err
}

// timeKey pauses, presses a key and waits until some text is drawn.
func timeKey(terminal *ptyshell.Terminal, key, text string) (time.Duration, error) {
	time.Sleep(pause)
	start := time.Now()
	if err := terminal.Send(key); err != nil {
		return 0, err
	}
	_, err := terminal.WaitFor(text)
	return time.Since(start), err
}
