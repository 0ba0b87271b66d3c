package main

import (
	"bytes"
	"cmp"
	"context"
	"log"
	"os"
	"path/filepath"
	"time"
)

const (
	historyFile  = ".zsh_history"
	commandsFile = "commands"
	pageSize     = 20
	queryRounds  = 11
)

// measureHistory times importing a history and searching it, at each size.
func measureHistory(b *bench) (tables []*table) {
	for _, hist := range b.histories {
		t := &table{title: hist.title}
		log.Printf("%s: importing", hist.title)
		b.measureImport(t, hist)
		log.Printf("%s: searching", hist.title)
		b.measureSearch(t, hist)
		b.measureDisk(t, hist)
		log.Printf("%s: calling MCP servers", hist.title)
		b.measureServers(t, hist)
		tables = append(tables, t)
	}
	return tables
}

func (b *bench) measureImport(t *table, hist *history) {
	trials := map[string]trial{}
	for _, c := range b.those(func(c *contender) bool { return c.imports != nil }) {
		trials[c.name] = func(int) (time.Duration, error) { return b.importAfresh(c, hist) }
	}
	turns := 3
	if hist.runs > 200_000 { // one turn takes a minute
		turns = 1
	}
	t.addSummary("first import, s", takeTurns(turns, trials), medianSeconds)
}

// importAfresh gives a contender a new home with the history in it, and times its import.
func (b *bench) importAfresh(c *contender, hist *history) (time.Duration, error) {
	h, err := b.newHome(c)
	if err != nil {
		return 0, err
	}
	if c.filter {
		hist.homes[c.name] = h
		return 0, h.add(commandsFile, hist.commands)
	}
	if err := h.add(historyFile, hist.file); err != nil {
		return 0, err
	}
	took, err := h.timeImport()
	if err != nil {
		return 0, err
	}
	hist.homes[c.name] = h
	return took, h.finishWork()
}

// timeImport counts a first search for the oldest run, so that no work can be put
// off until then. Where that takes starting a server, it is checked but not counted.
func (h *home) timeImport() (time.Duration, error) {
	start := time.Now()
	if _, err := h.run(h.imports...); err != nil {
		return 0, err
	}
	took := time.Since(start)
	if h.search != nil {
		first, err := h.timeSearch(rare)
		return took + first, err
	}
	s, err := h.startServer()
	if err != nil {
		return 0, err
	}
	defer s.session.Close()
	_, err = s.timeCall(rare)
	return took, err
}

// imported gives a home in which the contender has the history, importing it if none has.
func (b *bench) imported(c *contender, hist *history) (*home, error) {
	if hist.homes[c.name] == nil {
		if _, err := b.importAfresh(c, hist); err != nil {
			return nil, err
		}
	}
	return hist.homes[c.name], nil
}

func (b *bench) measureSearch(t *table, hist *history) {
	trials := map[string]trial{}
	for _, c := range b.those(func(c *contender) bool { return c.search != nil }) {
		h, err := b.imported(c, hist)
		if err != nil {
			trials[c.name] = failing(err)
			continue
		}
		trials[c.name] = func(turn int) (time.Duration, error) { return h.timeSearch(queries[turn%len(queries)]) }
	}
	results := takeTurns(queryRounds*len(queries), trials)
	t.addSummary("search from a new process, ms", results, meanCase(len(queries)))
	t.addSummary("the slowest query, ms", results, worstCase(len(queries)))
}

func (h *home) timeSearch(q query) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := h.command(ctx, h.search...)
	var out page
	var complaints bytes.Buffer
	cmd.Args, cmd.Stdout, cmd.Stderr = append(cmd.Args, q.text), &out, &complaints
	if h.filter {
		commands, err := os.Open(filepath.Join(h.dir, commandsFile))
		if err != nil {
			return 0, err
		}
		defer commands.Close()
		cmd.Stdin = commands
	}
	start := time.Now()
	err := cmd.Run()
	end := time.Now()
	if h.filter && !out.filled.IsZero() { // it has no limit, and is not charged for the rest
		end = out.filled
	}
	if q == unmatched && cmd.ProcessState.ExitCode() == h.noMatch && complaints.Len() == 0 {
		err = nil
	}
	return end.Sub(start), cmp.Or(explain(cmd, err), q.check(string(out.text)))
}

// A page collects output, and notes when it had a page of lines.
type page struct {
	text   []byte
	filled time.Time
}

func (p *page) Write(data []byte) (int, error) {
	p.text = append(p.text, data...)
	if p.filled.IsZero() && bytes.Count(p.text, []byte("\n")) >= pageSize {
		p.filled = time.Now()
	}
	return len(data), nil
}

// measureDisk follows the searches, so that an index built on first use is counted.
func (b *bench) measureDisk(t *table, hist *history) {
	r := t.addRow("on disk with indexes, MB")
	for _, c := range b.those(func(c *contender) bool { return c.data != nil }) {
		var size float64
		h, err := b.imported(c, hist)
		if err == nil {
			size, err = h.megabytesOnDisk()
		}
		r.cells[c.name] = cell{size, err}
	}
}
