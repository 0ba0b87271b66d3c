package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/ingest"
	"nacre/internal/store"
	"nacre/internal/timeline"
)

// A printer is a command, and the shapes of the lines that it prints, commonest first.
type printer struct {
	command string
	lines   []string
}

var printers = []printer{
	{"kubectl logs deploy/{name}", []string{
		"@ INFO [{word}] request completed method=GET path=/api/{word}/{number} status=200 took={number}ms",
		"@ DEBUG [{word}] cache miss for key {name}:{hash}", "@ INFO [{word}] {message}",
		"@ WARN [{word}] slow query on {name} took {number}ms, retrying",
		"@ ERROR [{word}] request failed: connection refused by {name}.example.com:{number}",
	}},
	{"docker compose logs {name}", []string{
		`{"time":"@","level":"info","service":"{word}","trace":"{hash}{hash}","msg":"{message}"}`,
		`10.0.3.17 - - [@] "GET /{path} HTTP/1.1" 200 {number} "-" "curl/8.5.0"`,
	}},
	{"go test -v ./{word}/...", []string{
		"=== RUN   Test{word}/{name}", "--- PASS: Test{word}/{name} (0.0{number}s)", "ok  \texample.com/{word}/{name}\t0.{number}s",
		"    {word}_test.go:{number}: got {number}, want {number}", "--- FAIL: Test{word} (0.00s)",
	}},
	{"make -C {word}", []string{
		"cc -O2 -Wall -Iinclude -c {path} -o build/{name}.o", "   Compiling {name} v0.{number}.1",
		"{path}:{number}:7: warning: unused variable '{word}' [-Wunused-variable]", "{path}:{number}:12: error: '{word}' undeclared",
	}},
	{"npm install {name}", []string{
		"npm http fetch GET 200 https://registry.example.com/{name} {number}ms (cache hit)", "added {number} packages in 4s",
		"npm warn deprecated {name}@1.{number}.0: this version is no longer supported", "    at {word}.{word} (/app/{path}:{number}:21)",
	}},
	{"git log --stat -- {word}", []string{" {path} | {number} ++++--", "    {message}", "", "commit {hash}{hash}{hash}{hash}{hash}"}},
	{"ls -l {word}", []string{"-rw-r--r-- 1 dev dev {number} Mar  3 10:42 {name}.txt", "drwxr-xr-x 2 dev dev 4096 Mar  3 10:42 {word}"}},
}

// What the queries look for. The needle is printed once, by the oldest run, and a few runs are in the rare directory.
const (
	needle  = "db7.quokka.internal"
	rareDir = "/srv/seldom"
)

type printedRun struct {
	id      timeline.ID
	printer printer
	bytes   int
}

// outputCorpus is what a home was filled with.
type outputCorpus struct {
	runs            []printedRun
	middling, large printedRun // the outputs of median and of greatest size
}

// planOutput draws sizes with a median of 1 KB and a long tail, as builds and logs have.
func planOutput(g *generator, total int) (corpus outputCorpus) {
	most := config.Defaults().Output.RunBytes() - 1000
	for total > 0 {
		run := printedRun{g.runID(), printers[g.IntN(len(printers))], min(int(1000*math.Exp(2.4*g.NormFloat64()))+1, most, total)}
		corpus.runs, total = append(corpus.runs, run), total-run.bytes
	}
	bySize := slices.SortedFunc(slices.Values(corpus.runs), func(a, b printedRun) int { return a.bytes - b.bytes })
	corpus.middling, corpus.large = bySize[len(bySize)/2], bySize[len(bySize)-1]
	return corpus
}

// fillWithOutput imports the runs of 300 days, and stores their output as a capture's is.
func (h *home) fillWithOutput(bytesInAll int, seed uint64) (outputCorpus, error) {
	const span = 300 * 24 * time.Hour
	g := newGenerator(seed, 1)
	corpus := planOutput(g, bytesInAll)
	var runs bytes.Buffer
	for i, run := range corpus.runs {
		dir, start := "/home/dev/"+g.ranked(words), time.Now().Add(span/time.Duration(len(corpus.runs))*time.Duration(i)-span)
		if i%(len(corpus.runs)/5+1) == 0 {
			dir = rareDir
		}
		_ = json.NewEncoder(&runs).Encode(map[string]any{ // these types always marshal
			"id": run.id.String(), "command": g.fill(run.printer.command), "start": start, "cwd": dir, "exit": g.IntN(10) / 9,
		})
	}
	return corpus, h.fill(runs.Bytes(), g, corpus.runs)
}

// fill imports lines of JSON, and stores what some of those runs printed.
func (h *home) fill(runs []byte, g *generator, printed []printedRun) error {
	if err := errors.Join(h.add("runs.jsonl", runs), h.keepAllOutput()); err != nil {
		return err
	}
	if _, err := h.run("import", "runs.jsonl"); err != nil {
		return err
	}
	return errors.Join(h.storeOutput(g, printed), h.finishWork())
}

func (h *home) keepAllOutput() error {
	return h.add(".config/nacre/config.toml", []byte("[output]\nenabled = true\nmax_total_mb = 1000000\n"))
}

func (h *home) storeOutput(g *generator, runs []printedRun) error {
	const batchBytes = 1 << 20 // small, so that the index has as many segments as daily use leaves
	in := ingest.New(config.Dirs{Config: filepath.Join(h.dir, ".config/nacre"), Data: filepath.Join(h.dir, h.data[0])}, ingest.Finish)
	if err := in.Reload(); err != nil {
		return err
	}
	defer in.Close()
	var rows map[timeline.ID]int64
	err := in.Store.Read(func(tx *store.Tx) error {
		rows = tx.RowsByID()
		return nil
	})
	var batch []ingest.RunOutput
	for i, size := 0, 0; i < len(runs) && err == nil; i++ {
		text := g.print(runs[i])
		if i == 0 {
			text += "INFO connected to " + needle + "\n"
		}
		batch, size = append(batch, ingest.RunOutput{Row: rows[runs[i].id], Output: in.Printed(text)}), size+len(text)
		if size >= batchBytes || i == len(runs)-1 {
			err, batch, size = in.AddOutputs(batch), nil, 0
		}
	}
	return err
}

func (g *generator) print(run printedRun) string {
	var text strings.Builder
	for clock := time.UnixMilli(1.77e12 + g.Int64N(2e10)).UTC(); text.Len() < run.bytes; {
		line := g.fill(g.ranked(run.printer.lines))
		if before, after, stamped := strings.Cut(line, "@"); stamped && !strings.HasPrefix(line, "npm") {
			clock = clock.Add(time.Duration(g.IntN(900)) * time.Millisecond)
			line = before + clock.Format("2006-01-02T15:04:05.000Z") + after
		}
		fmt.Fprintln(&text, line)
	}
	return text.String()
}
