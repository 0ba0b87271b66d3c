package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

var (
	storeNames = flag.String("stores", "empty,usual,large", "a `list` of the stores that the everything section uses")
	keptStores = flag.String("keep", "", "keep the everything section's stores in this `folder`, for the next run")
)

// A usual store has 100,000 runs, 200 MB of output and 200 MB of transcripts.
var storeScales = map[string]int{"empty": 0, "usual": 1, "large": 10}

// measureEverything times each command and tool with every feature on.
func measureEverything(b *bench) []*table {
	commands, tools := &table{title: "a command, ms"}, &table{title: "an MCP call, ms: a new server's first, and later ones"}
	for name := range strings.SplitSeq(*storeNames, ",") {
		log.Printf("the %s store", name)
		commands.own, tools.own = append(commands.own, name), append(tools.own, name+", first", name)
		h := b.homeAt(b.nacre(), filepath.Join(cmp.Or(*keptStores, b.dir), name))
		err := b.fillOnce(h, storeScales[name])
		if err == nil {
			err = h.measureEverything(name, commands, tools)
		}
		if err != nil {
			commands.rowNamed("setting up").cells[name] = cell{err: err}
		}
	}
	return []*table{commands, tools}
}

func (b *bench) fillOnce(h *home, scale int) error {
	if _, err := os.Stat(filepath.Join(h.dir, "filled")); err == nil {
		return h.finishWork()
	}
	err := os.RemoveAll(h.dir)
	if scale == 0 {
		err = errors.Join(err, h.add(bigProject+"/.git/HEAD", []byte("ref: refs/heads/main\n")), h.keepAllOutput())
	} else if err == nil {
		_, err = h.fillWithFailures(scale*100_000, scale*200e6, b.seed)
		err = errors.Join(err, writeTranscripts(filepath.Join(h.dir, transcriptsFolder), scale*200e6, 1, 7, b.seed))
	}
	if err == nil {
		_, err = h.run(h.readThreads...)
	}
	if err == nil && b.meaning.model != "" {
		model := filepath.Join(h.dir, "model")
		err = errors.Join(cutModel(b.meaning.model, model), h.useModel(model, b.meaning.tldr))
	}
	if err = cmp.Or(err, h.finishWork()); err != nil {
		return err
	}
	return h.add("filled", nil)
}

// cutModel keeps one layer and eight tokens, since the whole model would take an
// hour over the large store. Its vectors are as wide, and as costly to scan.
func cutModel(from, to string) error {
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(to, "sentence_bert_config.json"), []byte(`{"num_hidden_layers": 1, "max_seq_length": 8}`), 0o600)
}

func (h *home) measureEverything(column string, commands, tools *table) error {
	const turns = 5
	pane, stop, err := h.startPane()
	if err != nil {
		return err
	}
	defer stop()
	for _, line := range commandLines(pane) {
		args := strings.Fields(line)
		commands.rowNamed("`" + strings.ReplaceAll(line, pane, "PANE") + "`").cells[column] = takeTurns(turns, map[string]trial{ours: func(int) (time.Duration, error) {
			start := time.Now()
			_, err := h.run(args...)
			if exit, ok := errors.AsType[*exec.ExitError](err); ok && line == "doctor" && exit.ExitCode() == 1 {
				err = nil // no shell is hooked in this home
			}
			return time.Since(start), unlessNothingThere(column, err)
		}})[ours].cell(median)
	}
	for _, c := range toolCalls(pane, filepath.Join(h.dir, bigProject)) {
		s, err := h.startServer()
		if err != nil {
			return err
		}
		s.tool = c.tool
		times := takeTurns(1+turns, map[string]trial{ours: func(int) (time.Duration, error) {
			start := time.Now()
			_, err := s.timeCallWith(query{}, c.arguments)
			return time.Since(start), unlessNothingThere(column, err)
		}})[ours]
		_ = s.session.Close()
		r := tools.rowNamed(strings.TrimSuffix("`"+c.tool+"`, "+c.label, ", "))
		r.cells[column+", first"] = times.cell(func(ms []float64) float64 { return ms[0] })
		r.cells[column] = times.cell(func(ms []float64) float64 { return median(ms[1:]) })
	}
	return nil
}

// unlessNothingThere accepts that an empty store has no last failure or latest thread.
func unlessNothingThere(store string, err error) error {
	if err != nil && store == "empty" && strings.Contains(err.Error(), ": no ") {
		return nil
	}
	return err
}

// startPane runs a command that prints a log, and waits until its input is closed.
func (h *home) startPane() (id string, stop func(), err error) {
	cmd := h.command(context.Background(), "run", "--", "sh", "-c", "seq 20000; read -r line || true")
	input, err := cmd.StdinPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return "", nil, err
	}
	stop = func() { _, _ = input.Close(), cmd.Wait() }
	err = eventually(func() error {
		panes, err := h.run("panes", "--json")
		for line := range strings.Lines(panes) {
			if _, rest, ok := strings.Cut(line, `"id":"`); ok && !strings.Contains(line, `"exited"`) {
				id, _, _ = strings.Cut(rest, `"`)
				return nil
			}
		}
		return cmp.Or(err, fmt.Errorf("no pane is running: %s", panes))
	})
	if err != nil {
		stop()
	}
	return id, stop, err
}
