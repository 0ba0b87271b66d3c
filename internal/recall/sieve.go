package recall

import (
	"fmt"
	"iter"
	"slices"
	"sort"

	"nacre/internal/index"
	"nacre/internal/store"
)

// verdict is what the criteria make of one context. One that is not admitted has no later flag.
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

// count is one if v has a flag. It takes no branch, which would often be guessed wrong.
func (v verdict) count(flag verdict) int { return int(v & flag / flag) }

// sieve applies criteria to the index's runs, judging each context once.
type sieve struct {
	*criteria
	index    *index.Index
	verdicts []verdict
	blocks   []verdict
	session  uint32
	filters  bool
}

func (v *view) sieve(c *criteria) *sieve {
	s := &sieve{criteria: c, index: v.index, filters: c.Filter != Filter{}, verdicts: make([]verdict, v.index.Contexts()), blocks: make([]verdict, v.index.Blocks())}
	if c.session != "" {
		s.session = uint32(v.textID(store.NameRole, c.session))
	}
	return s
}

func (s *sieve) verdict(context uint32) verdict {
	if s.verdicts[context] == 0 {
		s.judge(context)
	}
	return s.verdicts[context]
}

func (s *sieve) judge(number uint32) {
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
}

// within gives the verdicts, together, on the runs of a block that may pass; zero if none can.
func (s *sieve) within(block index.Block) verdict {
	all := s.blocks[block.Number]
	if all == 0 && block.Last >= s.since && (s.session == 0 || slices.Contains(block.Sessions, s.session)) {
		for _, context := range block.Contexts {
			all |= s.verdict(context)
		}
	}
	s.blocks[block.Number] = all | judged
	return all &^ judged
}

func (s *sieve) mayAdmit(block index.Block) bool { return s.within(block) != 0 }

// inTime cuts runs, newest first, down to those between since and until.
func (s *sieve) inTime(runs []index.Run) []index.Run {
	if len(runs) > 0 && runs[0].At() > s.until {
		runs = runs[sort.Search(len(runs), func(i int) bool { return runs[i].At() <= s.until }):]
	}
	if len(runs) > 0 && runs[len(runs)-1].At() < s.since {
		runs = runs[:sort.Search(len(runs), func(i int) bool { return runs[i].At() < s.since })]
	}
	return runs
}

// on judges all of a run but its time.
func (s *sieve) on(run *index.Run) verdict {
	if s.session != 0 && run.Session != s.session {
		return judged
	}
	return s.verdict(run.Context)
}

// runs yields those of some runs, newest first, that pass. Loops that may see every run do without it, at thrice the speed.
func (s *sieve) runs(runs []index.Run) iter.Seq2[index.Run, verdict] {
	return func(yield func(index.Run, verdict) bool) {
		for _, run := range s.inTime(runs) {
			if result := s.on(&run); result&admitted != 0 && !yield(run, result) {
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
	for part := range command.Runs {
		if len(command.Runs[part]) == 0 {
			continue
		}
		runs := s.inTime(command.Runs[part])
		for len(runs) > 0 && s.on(&runs[0])&admitted == 0 {
			runs = runs[1:]
		}
		if len(runs) > 0 && (t.runs == 0 || index.NewestFirst(runs[0], t.latest) < 0) {
			t.latest = runs[0]
		}
		count, failures, all := t.runs, t.failures, t.any
		for i := range runs {
			result := s.on(&runs[i])
			count, failures, all = count+result.count(admitted), failures+result.count(failed), all|result
		}
		t.runs, t.failures, t.any = count, failures, all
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
