package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"nacre/internal/timeline"
)

// A mishap is a command, the line with which it fails, and the command that cures it, if any does.
type mishap struct{ command, line, fix string }

var (
	rareError     = mishap{"python3 report.py", "ModuleNotFoundError: No module named 'quokka'", "pip install quokka"}
	commonError   = mishap{"npm run test:db", "Error: connect ECONNREFUSED 127.0.0.1:{number}", "docker start database"}
	stubbornError = mishap{"./deploy.sh {word}", "fatal: the lock is held by another deployment", ""}
	likeRareError = mishap{"python3 {word}.py", "ModuleNotFoundError: No module named '{name}'", "pip install -r requirements.txt"}
)

// bigProject is a directory of the home, with so many files and four in five of the runs.
const (
	bigProject      = "big"
	bigProjectFiles = 2000
)

type fixCorpus struct {
	outputCorpus
	last, silent timeline.ID // the last failure, and one without output
}

// diary writes runs in order, over 300 days.
type diary struct {
	*generator
	bytes.Buffer
	clock   time.Time
	step    time.Duration
	count   int
	dir     string
	printed []printedRun
}

func (d *diary) run(id timeline.ID, command string, exit int) timeline.ID {
	if id == 0 {
		id = d.runID()
	}
	d.clock, d.count = d.clock.Add(d.step), d.count+1
	_ = json.NewEncoder(d).Encode(struct { // these types always marshal
		ID      string    `json:"id"`
		Command string    `json:"command"`
		Start   time.Time `json:"start"`
		Dir     string    `json:"cwd"`
		Exit    int       `json:"exit"`
	}{id.String(), command, d.clock, d.dir, exit})
	return id
}

func (d *diary) fail(command, line string) timeline.ID {
	id := d.run(0, command, 1)
	d.printed = append(d.printed, printedRun{id, printer{lines: []string{line}}, 1})
	return id
}

func (d *diary) episode(m mishap) {
	command := d.fill(m.command)
	d.fail(command, m.line)
	if d.run(0, d.next(), 0); m.fix != "" {
		d.run(0, m.fix, 0)
		d.run(0, command, 0)
	}
}

// fillWithFailures mixes the commands of a history, the outputs of the output section, and an episode in every fifty runs.
func (h *home) fillWithFailures(runs, bytesInAll int, seed uint64) (corpus fixCorpus, err error) {
	const span = 300 * 24 * time.Hour
	g := newGenerator(seed, 3)
	corpus.outputCorpus = planOutput(g, bytesInAll)
	runs = max(runs, 2*len(corpus.runs))
	d := &diary{generator: g, clock: time.Now().Add(-span - time.Hour), step: span / time.Duration(runs+20), dir: rareDir}
	d.episode(rareError)
	d.fail(rareError.command, "KeyError: 'total'")
	big, waiting := filepath.Join(h.dir, bigProject), corpus.runs
	for d.count < runs || len(waiting) > 0 {
		if d.dir = big; g.IntN(5) == 0 {
			d.dir = "/home/dev/" + g.ranked(words)
		}
		switch {
		case len(waiting) > 0 && len(waiting)*runs > (runs-d.count)*len(corpus.runs):
			exit := g.IntN(4) / 3
			if waiting[0].id == corpus.large.id {
				exit = 1
			}
			d.run(waiting[0].id, g.fill(waiting[0].printer.command), exit)
			d.printed, waiting = append(d.printed, waiting[0]), waiting[1:]
		case g.IntN(50) == 0:
			d.episode([]mishap{commonError, stubbornError, likeRareError}[g.IntN(3)])
		default:
			d.run(0, g.next(), g.IntN(10)/9)
		}
	}
	d.dir = big
	d.episode(stubbornError)
	d.episode(commonError)
	for _, exit := range []int{1, 0, 1} {
		corpus.silent = d.run(0, "make", exit)
	}
	corpus.last = d.fail(commonError.command, commonError.line)

	err = h.add(bigProject+"/.git/HEAD", []byte("ref: refs/heads/main\n"))
	for i := 0; i < bigProjectFiles && err == nil; i++ {
		err = h.add(fmt.Sprintf("%s/src/%s/file%d.go", bigProject, g.pick(words), i), nil)
	}
	if err != nil {
		return corpus, err
	}
	return corpus, h.fill(d.Bytes(), g, d.printed)
}
