package main

import (
	"cmp"
	"fmt"
	"log"
	"regexp"
	"strings"
	"time"

	"nacre/internal/testkit/ptyshell"
)

const (
	bare        = "no hook"
	burstLength = 25
)

// measurePrompt times what each hook adds to a shell that has none.
func measurePrompt(b *bench) []*table {
	t := &table{title: "added by the hook, ms"}
	for _, sh := range b.shells {
		log.Printf("%s: timing prompts", sh.name)
		b.measureShell(t, sh)
	}
	return []*table{t}
}

func (b *bench) measureShell(t *table, sh shell) {
	paced, burst, start := map[string]trial{}, map[string]trial{}, map[string]trial{}
	var typists []*typist
	for _, c := range append(b.those(func(c *contender) bool { return c.hooks }), &contender{name: bare}) {
		ty, err := b.newTypist(c, sh)
		if err != nil {
			paced[c.name], burst[c.name], start[c.name] = failing(err), failing(err), failing(err)
			continue
		}
		defer ty.close()
		typists = append(typists, ty)
		paced[c.name], burst[c.name], start[c.name] = ty.timeEnter, ty.timeBurst, ty.timeStart
	}
	measured := []struct {
		label   string
		results map[string]samples
	}{
		{"Enter to the next prompt", takeTurns(41, paced)},
		{"the same, back to back", takeTurns(7, burst)},
		{"a shell's start", takeTurns(41, start)},
	}
	lost := map[string]error{}
	for _, ty := range typists {
		if ty.hooks {
			lost[ty.name] = eventually(ty.checkStored)
		}
	}
	for _, m := range measured {
		addOverBare(t, sh.name+": "+m.label, m.results, lost)
	}
}

// addOverBare adds a row of what each contender adds to a shell with no hook.
func addOverBare(t *table, label string, results map[string]samples, lost map[string]error) {
	base := results[bare].cell(median)
	delete(results, bare)
	r := t.addRow(fmt.Sprintf("%s (%s with no hook)", label, figure(base.value)))
	for name, s := range results {
		c := s.cell(median)
		r.cells[name] = cell{c.value - base.value, cmp.Or(base.err, c.err, lost[name])}
	}
}

// A typist runs commands, each unlike the others, in one contender's shell.
type typist struct {
	*home
	shell      shell
	terminal   *ptyshell.Terminal
	stopDaemon func()
	typed      int
}

func (b *bench) newTypist(c *contender, sh shell) (*typist, error) {
	h, err := b.newHome(c)
	if err != nil {
		return nil, err
	}
	if err := h.configure(sh); err != nil {
		return nil, err
	}
	ty := &typist{home: h, shell: sh}
	if ty.stopDaemon, err = h.startDaemon(); err != nil {
		return nil, err
	}
	if ty.terminal, err = h.open(sh); err != nil {
		ty.stopDaemon()
		return nil, err
	}
	return ty, nil
}

func (ty *typist) close() {
	ty.terminal.Close()
	ty.stopDaemon()
}

func (ty *typist) nextCommand() string {
	ty.typed++
	return fmt.Sprint("true typed", ty.typed)
}

func (ty *typist) timeEnter(int) (time.Duration, error) {
	if err := ty.terminal.Send(ty.nextCommand()); err != nil {
		return 0, err
	}
	time.Sleep(pause)
	start := time.Now()
	_, err := ty.terminal.Run("")
	return time.Since(start), err
}

// timeBurst gives the mean over commands sent as fast as prompts appear, when
// each one competes with the background work of those before it.
func (ty *typist) timeBurst(int) (time.Duration, error) {
	time.Sleep(3 * pause)
	start := time.Now()
	for range burstLength {
		if _, err := ty.terminal.Run(ty.nextCommand()); err != nil {
			return 0, err
		}
	}
	return time.Since(start) / burstLength, nil
}

func (ty *typist) timeStart(int) (time.Duration, error) {
	time.Sleep(pause)
	start := time.Now()
	terminal, err := ty.open(ty.shell)
	took := time.Since(start)
	if err == nil {
		terminal.Close()
	}
	return took, err
}

// checkStored wants each command once, with its exit status, which only the hook
// can have supplied.
func (ty *typist) checkStored() error {
	out, err := ty.run(ty.runs...)
	if err != nil {
		return err
	}
	command := regexp.MustCompile(`true typed\d+`)
	rows, finished := 0, map[string]bool{}
	for line := range strings.Lines(out) {
		if text := command.FindString(line); text != "" {
			rows++
			if strings.Contains(line, ty.succeeded) {
				finished[text] = true
			}
		}
	}
	if rows != ty.typed || len(finished) != ty.typed {
		return fmt.Errorf("%d commands in %s left %d runs, %d with their exit status", ty.typed, ty.shell.name, rows, len(finished))
	}
	return nil
}
