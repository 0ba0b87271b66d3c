package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"runtime"
	"time"
)

type meaningOptions struct {
	model, tldr string
	commands    int
}

func (o *meaningOptions) addFlags() {
	flag.StringVar(&o.model, "model", "", "the `folder` of a sentence model, without which search by meaning is not measured")
	flag.StringVar(&o.tldr, "tldr", "", "the zip `file` of tldr pages")
	flag.IntVar(&o.commands, "commands", 100_000, "how many distinct commands search by meaning has; each takes about 10 ms of CPU")
}

var questions = []query{
	{"how did I start a container", "docker"},
	{"save my changes in the repository with a message", "git"},
	{"look for files by their name", "find"},
	{"follow the end of the webhook log", "tail"},
}

// measureMeaning times making vectors and searching with them. No peer can without a model server.
func measureMeaning(b *bench) []*table {
	if b.meaning.model == "" {
		log.Print("there is no -model, so search by meaning is left out")
		return nil
	}
	const distinctShare = 0.3
	hist := newHistory(generate(int(float64(b.meaning.commands)/distinctShare), b.seed))
	distinct := bytes.Count(hist.commands, []byte{0})
	t := &table{title: fmt.Sprintf("by meaning, %d distinct commands", distinct)}
	log.Printf("%s: making vectors", t.title)
	h, cpu, wall, err := b.embedded(hist)
	t.addRow("making a command's vector, ms of one core").cells[ours] = cell{cpu.Seconds() * 1000 / float64(distinct), err}
	t.addRow(fmt.Sprintf("cores at work, of %d", runtime.NumCPU())).cells[ours] = cell{cpu.Seconds() / wall.Seconds(), err}
	if err != nil {
		return []*table{t}
	}
	add := func(label string, try func(query) (time.Duration, error)) {
		trials := map[string]trial{ours: func(turn int) (time.Duration, error) { return try(questions[turn%len(questions)]) }}
		t.addSummary(label, takeTurns(queryRounds*len(questions), trials), meanCase(len(questions)))
	}
	add("search from a new process, ms", h.timeSearch)
	s, err := h.startServer()
	if err != nil {
		t.addRow("hybrid MCP call, ms").cells[ours] = cell{err: err}
		return []*table{t}
	}
	defer s.session.Close()
	add("hybrid MCP call, ms", func(q query) (time.Duration, error) {
		return s.timeCallWith(q, map[string]any{"query": q.text, "mode": "hybrid"})
	})
	t.addRow("MCP server's own memory at its peak, MB").cells[ours] = cell{value: s.peakMemory}
	return []*table{t}
}

// embedded gives a home with a vector for every command, and the time that they took.
func (b *bench) embedded(hist *history) (h *home, cpu, wall time.Duration, err error) {
	if h, err = b.imported(b.nacre(), hist); err != nil {
		return nil, 0, 0, err
	}
	if err := h.useModel(b.meaning.model, b.meaning.tldr); err != nil {
		return nil, 0, 0, err
	}
	cmd, start := h.command(context.Background(), "maintain"), time.Now()
	if err := cmd.Run(); err != nil {
		return nil, 0, 0, explain(cmd, err)
	}
	return h, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), time.Since(start), nil
}

// useModel, unlike config enable, leaves all the work to the next maintainer.
func (h *home) useModel(model, tldr string) error {
	for key, path := range map[string]string{"semantic.model": model, "semantic.tldr": tldr} {
		if path != "" {
			path, _ = filepath.Abs(path) // nacre reports a path that leads nowhere
		}
		if _, err := h.run("config", "set", key, path); err != nil {
			return err
		}
	}
	_, err := h.run("config", "set", "semantic.enabled", "true")
	return err
}
