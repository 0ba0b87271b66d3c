package recall

import (
	"cmp"
	"math"
	"slices"

	"nacre/internal/index"
	"nacre/internal/project"
	"nacre/internal/task"
)

// work is the runs of one task in one directory, however each was trimmed.
type work struct {
	task.Task
	dir  string
	runs []index.Run // the latest few, newest first
}

// used is a command, with the number of its runs in the project.
type used struct {
	index.Command
	runs int
}

// works gives the project's, the last to be run first.
func (b *briefer) works() (works []*work) {
	const mostRuns = 30
	everything := &criteria{Filter: Filter{Scope: "workspace"}, here: b.criteria.here, since: math.MinInt64, until: math.MaxInt64}
	s := b.sieve(everything)
	byKey := map[[2]string]*work{}
	for _, command := range b.usedCommands(s) {
		parsed := task.Parse(command.Text)
		key := parsed.Key()
		for _, runs := range command.Runs {
			taken := 0
			for run := range s.runs(runs) {
				dir := parsed.Dir(b.index.Context(run.Context).Dir)
				w := byKey[[2]string{key, dir}]
				if w == nil {
					w = &work{Task: parsed, dir: dir}
					byKey[[2]string{key, dir}], works = w, append(works, w)
				}
				w.runs = append(w.runs, run)
				if taken++; taken == mostRuns {
					break
				}
			}
		}
	}
	// A command that began here may have gone elsewhere to do its work.
	works = slices.DeleteFunc(works, func(w *work) bool {
		context := b.index.Context(w.runs[0].Context)
		return w.dir != context.Dir && !within(w.dir, everything.here.tops) && !project.Within(w.dir, context.Dir)
	})
	for _, w := range works {
		slices.SortFunc(w.runs, index.NewestFirst)
	}
	slices.SortFunc(works, func(a, b *work) int { return index.NewestFirst(a.runs[0], b.runs[0]) })
	return works
}

// usedCommands gives the project's latest commands and, of the older, those that were run most.
func (b *briefer) usedCommands(s *sieve) []used {
	const latest, commonest = 800, 200
	var recent, older []used
	least := 2
	trim := func() {
		slices.SortStableFunc(older, func(a, b used) int { return cmp.Compare(b.runs, a.runs) })
		older = older[:min(commonest, len(older))]
	}
	promising := func(block index.Block) bool {
		return (len(recent) < latest || block.MostRuns >= least) && s.mayAdmit(block)
	}
	for command := range b.index.CandidatesIn(promising, index.Signature{}) {
		full := len(recent) >= latest && !command.Recent
		if full && command.Count() < least {
			continue
		}
		switch runs := s.tally(command).runs; {
		case runs > 0 && !full:
			recent = append(recent, used{*command, runs})
		case runs >= least:
			if older = append(older, used{*command, runs}); len(older) == 2*commonest {
				trim()
				least = older[commonest-1].runs + 1
			}
		}
	}
	trim()
	return append(recent, older...)
}
