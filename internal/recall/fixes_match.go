package recall

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"nacre/internal/failure"
	"nacre/internal/index"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

// How far a search goes when an error is very common.
const (
	mostListed    = 5000 // outputs that have its words
	mostSighted   = 400  // of their runs
	mostCompared  = 40   // of their errors
	mostFixed     = 10   // episodes that ended well
	mostOfARepeat = 4    // failures of one command in one directory, before one pass
)

// repeat names the failures of one command in one directory that lead up to one pass, or to none.
type repeat struct {
	command, dir store.TextID
	pass         int64
}

func (s *fixSearch) repeatOf(a *attempt) repeat {
	key := repeat{command: a.Command, dir: a.Record.Dir}
	if pass := s.passingRepeat(a, true); pass != nil {
		key.pass = pass.Row
	}
	return key
}

// fixed counts the episodes that ended well.
func (s *fixSearch) fixed() (count int) {
	for _, e := range s.episodes {
		if e.pass != nil {
			count++
		}
	}
	return count
}

func (s *fixSearch) hasEnough() bool { return s.fixed() >= mostFixed }

// byError looks for the very error and, if that was never fixed, for the same about another script or variable.
func (s *fixSearch) byError(exit int64) {
	s.gather(s.wanted, func(failed *attempt) (float64, []failure.Difference) {
		theirs := s.errorOf(failed)
		likeness := s.wanted.Likeness(theirs)
		if likeness == 0 {
			return 0, nil
		} else if port := s.wanted.OtherService(theirs); port != "" {
			s.nearMiss = cmp.Or(s.nearMiss, fmt.Sprintf("run %s failed like this on port %s, which is taken to be another service", failed.ID, port))
			return 0, nil
		}
		return likeness, s.wanted.Differences(theirs)
	})
	if s.fixed() > 0 {
		return
	}
	if unnamed, name := s.wanted.Unnamed(exit); unnamed != nil {
		s.gather(unnamed, func(failed *attempt) (float64, []failure.Difference) {
			theirs, theirName := s.errorOf(failed).Unnamed(failed.Exit.Value)
			if theirs == nil || theirName == name || s.known[failed.Row] != nil {
				return 0, nil
			}
			return min(unnamed.Likeness(theirs), theirs.Likeness(unnamed)), []failure.Difference{{Ours: name, Theirs: theirName}}
		})
	}
}

// gather compares an error with those of the outputs that have its words.
func (s *fixSearch) gather(wanted *failure.Error, compare func(*attempt) (likeness float64, differences []failure.Difference)) {
	seen, repeats, compared := map[int64]bool{}, map[repeat]int{}, 0
	for _, words := range wanted.Searches() {
		for _, row := range s.rowsWith(words) {
			if compared == mostCompared || s.hasEnough() {
				return
			} else if seen[row] {
				continue
			}
			seen[row] = true
			failed := s.attemptAt(row)
			if failed.Command == 0 || failed.At >= s.before {
				continue
			}
			key := s.repeatOf(failed)
			// Once time runs short, it goes to the failures that are known to have ended.
			if repeats[key] >= mostOfARepeat || compared > mostCompared/2 && key.pass == 0 && len(s.episodes) > 0 {
				continue
			}
			compared++
			if likeness, differences := compare(failed); likeness > 0 && (failed.Masked || s.resultOf(failed) != Passed) {
				repeats[key]++
				s.add(failed, likeness, differences...)
			}
		}
		if len(s.episodes) > 0 {
			return
		}
	}
}

// rowsWith lists the runs whose errors may have every word, newest first. Of many, this project's lead.
func (s *fixSearch) rowsWith(words []string) (rows []int64) {
	const mostCaptures = 10
	for _, row := range slices.Backward(slices.Sorted(maps.Keys(s.captures()))) {
		if len(rows) < mostCaptures && s.attemptAt(row).Failed() {
			rows = append(rows, row)
		}
	}
	terms, err := fulltext.ParseTerms(words)
	if err != nil || s.long == nil {
		return rows
	}
	high := bulk.DocAt(min(s.before, math.MaxInt64-drift)+drift, math.MaxInt32)
	for doc := range s.long.Excerpts().Matching(terms, int64(high), 0) {
		if rows = append(rows, bulk.Doc(doc).Row()); len(rows) == mostListed {
			break
		}
	}
	if len(rows) <= mostFixed {
		return rows
	}
	ours := s.printedRuns(s.sieve(s.here), nil)
	var first, rest []int64
	for _, row := range rows {
		if ours.has(row) && len(first) < mostSighted/2 {
			first = append(first, row)
		} else {
			rest = append(rest, row)
		}
	}
	return append(first, rest[:min(len(rest), mostSighted-len(first))]...)
}

// byCommand finds earlier failures of the same command with the same status, where one error or the other is unknown.
func (s *fixSearch) byCommand(asked *attempt) {
	var command index.Command
	if !asked.Failed() || !s.index.Find(asked.Command, &command) {
		return
	}
	const mostRead = 100
	failures := s.sieve(&criteria{Filter: Filter{Exit: asked.Exit}, here: s.here.here, since: math.MinInt64, until: s.before - 1})
	var ours, others []index.Run
	for _, runs := range slices.Backward(command.Runs[:]) {
		for run, verdict := range failures.runs(runs) {
			if verdict&inProject == 0 && len(others) < mostRead {
				others = append(others, run)
			} else if verdict&inProject != 0 && len(ours) < mostRead {
				ours = append(ours, run)
			}
		}
	}
	slices.SortFunc(ours, index.NewestFirst)
	slices.SortFunc(others, index.NewestFirst)
	followed, repeats := 0, map[repeat]int{}
	for _, run := range slices.Concat(ours, others)[:min(mostRead, len(ours)+len(others))] {
		failed := s.attemptAt(int64(run.Row))
		// An error that is known, and known to be another, is no match.
		if failed.Command == 0 || s.wanted.Found() && s.hasOutput(failed) || s.hasOutput(asked) && failed.Output == timeline.Kept {
			continue
		}
		key := s.repeatOf(failed)
		if repeats[key]++; repeats[key] > mostOfARepeat {
			continue
		}
		if s.add(failed, 1); followed == mostCompared || s.hasEnough() {
			return
		}
		followed++
	}
}
