package recall

import (
	"fmt"
	"iter"
	"slices"
	"sort"

	"nacre/internal/index"
	"nacre/internal/store"
)

// verdict is what the criteria make of one context.
type verdict uint8

const (
	judged verdict = 1 << iota
	admitted
	failed
	exited
	dated
	inProject
	inDir
)

// sieve applies criteria to the index's runs, judging each context once.
type sieve struct {
	*criteria
	index    *index.Index
	verdicts []verdict
	session  uint32
}

func (v *view) sieve(c *criteria) *sieve {
	s := &sieve{criteria: c, index: v.index, verdicts: make([]verdict, v.index.Contexts())}
	if c.session != "" {
		s.session = uint32(v.textID(store.NameRole, c.session))
	}
	return s
}

func (s *sieve) judge(number uint32) verdict {
	context := s.index.Context(number)
	result := judged
	if s.admits(&context) {
		result |= admitted
		if context.Exited && context.Exit != 0 {
			result |= failed
		}
		if context.Exited {
			result |= exited
		}
		if context.Dated {
			result |= dated
		}
		if s.here.inProject(&context) {
			result |= inProject
		}
		if s.here.is(&context) {
			result |= inDir
		}
	}
	s.verdicts[number] = result
	return result
}

// admitsNone spares a scan of every run when there are few contexts, as with plain history files.
func (s *sieve) admitsNone() bool {
	const few = 64
	for i := range min(len(s.verdicts), few) {
		if s.judge(uint32(i))&admitted != 0 {
			return false
		}
	}
	return len(s.verdicts) > 0 && len(s.verdicts) <= few
}

// runs yields those of some runs, newest first, that pass.
func (s *sieve) runs(runs []index.Run) iter.Seq2[index.Run, verdict] {
	return func(yield func(index.Run, verdict) bool) {
		if len(runs) > 0 && runs[0].At() > s.until {
			runs = runs[sort.Search(len(runs), func(i int) bool { return runs[i].At() <= s.until }):]
		}
		for _, run := range runs {
			if run.At() < s.since {
				return
			}
			if s.session != 0 && run.Session != s.session {
				continue
			}
			result := s.verdicts[run.Context]
			if result == 0 {
				result = s.judge(run.Context)
			}
			if result&admitted != 0 && !yield(run, result) {
				return
			}
		}
	}
}

// tally sums up the runs of a command that pass.
type tally struct {
	latest         index.Run
	runs, failures int
	any            verdict
}

func (s *sieve) tally(command *index.Command) (t tally) {
	for _, runs := range command.Runs {
		first := true
		for run, result := range s.runs(runs) {
			if first && (t.runs == 0 || index.NewestFirst(run, t.latest) < 0) {
				t.latest = run
			}
			first = false
			t.runs++
			t.any |= result
			if result&failed != 0 {
				t.failures++
			}
		}
	}
	return t
}

// blindSpots explains an empty answer where the sources cannot tell what the filter asks.
func (s *sieve) blindSpots() (notes []string) {
	for _, need := range []struct {
		asked bool
		known func(index.Context) bool
		what  string
	}{
		{s.needsStatus(), func(c index.Context) bool { return c.Exited }, "exit status"},
		{s.needsDir(), func(c index.Context) bool { return c.Dir != "" }, "directory"},
		{s.needsTime(), func(c index.Context) bool { return c.Dated }, "time"},
	} {
		known, unknown := false, false
		for i := 0; need.asked && i < s.index.Contexts() && (!known || !unknown); i++ {
			has := need.known(s.index.Context(uint32(i)))
			known, unknown = known || has, unknown || !has
		}
		if unknown && known {
			notes = append(notes, fmt.Sprintf("runs whose %s is unknown, as in a plain history file, were left out; shells hooked by nacre setup record it", need.what))
		} else if unknown {
			notes = append(notes, fmt.Sprintf("this filter cannot be answered: no run has a known %s, which a plain history file does not keep; to record it from now on, run: nacre setup", need.what))
		}
	}
	return append(notes, s.unknownAuthor()...)
}

func (s *sieve) unknownAuthor() []string {
	if s.Author == "" {
		return nil
	}
	var agents []string
	for i := range s.index.Contexts() {
		context := s.index.Context(uint32(i))
		if s.admitsAuthor(&context) {
			return nil
		}
		if context.Agent && !slices.Contains(agents, context.Author) && len(agents) < 10 {
			agents = append(agents, context.Author)
		}
	}
	if agents == nil {
		return []string{"no run has that author; no agent's commands are on record, and to add them, run: nacre config enable threads"}
	}
	return []string{fmt.Sprintf("no run has that author; author is user, agent, or one of %.100q", agents)}
}
