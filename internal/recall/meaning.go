package recall

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"nacre/internal/index"
	"nacre/internal/index/meaning"
	"nacre/internal/match"
	"nacre/internal/store"
	"nacre/internal/visible"
)

// These are added to a command's score by meaning (package meaning), which is about 0.5 for a good match.
const (
	literalPoints = 0.2   // it has every word of the query
	habitShare    = 0.002 // of the points for recency, frequency and place: enough to order near ties
	// newestReach is how far below the best a match may be when time alone orders them.
	newestReach = 0.1
)

// serverWait is time enough for a model server to load its model.
const serverWait = 20 * time.Second

// meanings is every command that has to do with a query, whatever the filter.
type meanings struct {
	matches []meaning.Match
	notes   []string
}

var errNeedsMeanings = errors.New("the search needs scores by meaning")

// meanings fails only in mode semantic. The others make do with what there is, and say so.
func (m *Memory) meanings(mode string, query *match.Query) (*meanings, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	ctx, cancel := context.WithTimeoutCause(context.Background(), serverWait,
		errors.New("the model server took over "+serverWait.String()+" to embed the query; check it, then ask again"))
	defer cancel()
	words, _ := query.Prose()
	request := meaning.Request{
		Text: words, Keywords: mode != "semantic",
		Vectors: mode == "semantic" || mode == "hybrid" || m.ingester.Config.Semantic.ServerModel == "",
	}
	result, err := m.ingester.SearchMeaning(ctx, request)
	meant := &meanings{matches: result.Matches}
	note := func(format string, args ...any) { meant.notes = append(meant.notes, fmt.Sprintf(format, args...)) }
	switch reason := errors.Join(err, result.Failure); {
	case reason != nil && mode == "semantic":
		return nil, fmt.Errorf("search by meaning is unavailable: %w", reason)
	case reason != nil:
		note("these are keyword matches, because %v", reason)
	case result.Pending > 0 && request.Vectors:
		note("vectors remain to be made for %s, which only keywords find until then; to wait for them, run: nacre maintain", visible.Count(result.Pending, "command"))
	}
	if result.Poorer != nil {
		note("%v", result.Poorer)
	}
	return meant, nil
}

// progress is what a search has done before its look at the store.
type progress struct {
	meant *meanings
	// literal is what an earlier look found, when the store was in that state.
	literal []candidate
	state   *store.State
}

// rank gives the best count commands, and one more if there is one; the first skip are in
// no order. Where it stops short of finding out, more says that there may be.
func (r *ranker) rank(v *view, mode string, skip, count int, done *progress) (found []candidate, more bool, err error) {
	meant := done.meant
	if (mode == "semantic" || mode == "hybrid") && !r.query.Empty() {
		if meant == nil {
			return nil, false, errNeedsMeanings
		}
		if mode == "hybrid" {
			return r.hybrid(count+1, meant.matches), false, nil
		}
		return r.byMeaning(count+1, meant.matches, 0), false, nil
	}
	if found = done.literal; done.state == nil || *done.state != v.State() || len(v.unsaved) > 0 {
		found = r.literal(count+1, skip)
	}
	if len(found) > count || mode == "keyword" || !r.query.HasLooseTerms() {
		return found, false, nil
	}
	if v.semantic && mode != "fuzzy" {
		if len(found) == count {
			return found, true, nil
		}
		if meant == nil {
			if !v.pending && len(v.unsaved) == 0 {
				done.literal, done.state = found, new(v.State())
			}
			return nil, false, errNeedsMeanings
		}
		found = append(found, r.byMeaning(count+1-len(found), meant.matches, leftOut)...)
	}
	if len(found) <= count {
		found = appendOthers(found, r.fuzzy(count+1))
	}
	return found, false, nil
}

// appendOthers adds the candidates for commands that found lacks.
func appendOthers(found, more []candidate) []candidate {
	rows := make(map[uint32]bool, len(found))
	for _, c := range found {
		rows[c.latest.Row] = true
	}
	return append(found, slices.DeleteFunc(more, func(c candidate) bool { return rows[c.latest.Row] })...)
}

// hybrid adds scores, since fusing ranks would give a weak keyword match the weight of a good vector.
func (r *ranker) hybrid(count int, matches []meaning.Match) []candidate {
	literal := r.literal(count, 0)
	if len(literal) == 0 {
		return r.byMeaning(count, matches, 0)
	}
	found := appendOthers(r.byMeaning(count, matches, literalPoints), literal)
	if r.byTime {
		slices.SortFunc(found, better)
	}
	return found
}

// leftOut is the points for a literal match that has been listed already.
const leftOut = -1

// byMeaning finds the best of the matches that pass the filter and the query's operators.
// Unless ifLiteral is zero, one that has every word gets those points, and counts as exact.
func (r *ranker) byMeaning(count int, matches []meaning.Match, ifLiteral float32) []candidate {
	mostAdded := max(ifLiteral, 0) + habitShare*mostHabit
	_, operators := r.query.Prose()
	p := &podium{size: count}
	if r.byTime {
		p.size = len(matches) + 1
	}
	var command index.Command
	best := float32(math.Inf(-1))
	for _, m := range matches {
		most := m.Score + mostAdded
		if p.worst != nil && most < p.worst.score || r.byTime && most < best-newestReach || !r.index.FindIn(r.mayAdmit, m.Command, &command) {
			continue
		}
		c := candidate{tally: r.tally(&command), meaning: true, checksum: m.Checksum}
		if c.runs == 0 {
			continue
		}
		c.score = m.Score + habitShare*r.score(c.tally, 0)
		if _, literal := r.query.Literal(command.Text); literal && ifLiteral != 0 {
			c.score, c.meaning = c.score+ifLiteral, false
		}
		if _, obeys := operators.Literal(command.Text); obeys && (c.meaning || ifLiteral != leftOut) {
			p.offer(c)
			best = max(best, c.score)
		}
	}
	if !r.byTime {
		return p.sorted()
	}
	newest := &podium{size: count}
	for _, c := range p.best {
		if c.score >= best-newestReach {
			c.score = 0
			newest.offer(c)
		}
	}
	return newest.sorted()
}
