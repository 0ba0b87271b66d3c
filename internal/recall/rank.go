package recall

import (
	"cmp"
	"math"
	"strings"
	"time"

	"nacre/internal/index"
	"nacre/internal/match"
	"nacre/internal/privacy"
)

// A command's score is its match's points (package match) and these.
const (
	halvingPoints  = 0.7 // lost each time that its age doubles, and gained each time that its runs do
	mostFrequency  = 5.0
	failurePoints  = 2.0 // lost if it always failed, in proportion if sometimes
	projectPoints  = 2.0
	dirPoints      = 0.25
	mostHabit      = mostFrequency + projectPoints + dirPoints
	recentEnough   = 6 * time.Hour // within this, age barely counts
	mostFuzzyTried = 1000          // the newest; more matches than that mean a query too vague to rank
)

// log2 is within 0.09 of the logarithm, rises with it, and is several times as fast.
func log2(x float32) float32 { return float32(math.Float32bits(x))/(1<<23) - 127 }

// candidate is a hit before its run is fetched.
type candidate struct {
	tally
	score          float32
	fuzzy, meaning bool
	checksum       uint32 // of the text that was matched by meaning
}

func better(a, b candidate) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return index.NewestFirst(a.latest, b.latest)
}

// ranker scores commands for one query.
type ranker struct {
	*sieve
	query  *match.Query
	newest int64 // ages count from the latest run, so that a holiday changes no order
	byTime bool  // every score is zero, which leaves the order to time
	// ownQueries lets in lines such as "nacre search docker", which would head their own results.
	ownQueries bool
}

// namesNacre reports whether a query is after nacre's own commands, or after any at all.
func namesNacre(query *match.Query) bool {
	named := query.Empty()
	query.Needs(func(text string, _ bool) {
		named = named || strings.Contains(text, "nacre") || text == "nac" || text == "nacr"
	})
	return named
}

func (r *ranker) tally(command *index.Command) tally {
	if !r.ownQueries && strings.Contains(command.Text, "nacre ") && privacy.QuotesRecord(command.Text) {
		return tally{}
	}
	return r.sieve.tally(command)
}

func (r *ranker) habit(last int64, runs int) float32 {
	age := float32(max(r.newest-last, 0)) / float32(recentEnough.Microseconds())
	return min(halvingPoints*log2(float32(runs)), mostFrequency) - halvingPoints*log2(1+age)
}

func (r *ranker) score(t tally, matchPoints float32) float32 {
	if r.byTime {
		return 0
	}
	score := matchPoints + r.habit(t.latest.At(), t.runs)
	if !r.Failed {
		score -= failurePoints * float32(t.failures) / float32(t.runs)
	}
	return t.any.addPoints(score)
}

// addPoints adds what a command earns by where it was run.
func (v verdict) addPoints(score float32) float32 {
	if v&inProject != 0 {
		score += projectPoints
	}
	if v&inDir != 0 {
		score += dirPoints
	}
	return score
}

// hopeless reports whether no command with so many runs, up to that place, can get on the podium even with these other points.
func (r *ranker) hopeless(p *podium, last int64, runs int, points float32) bool {
	switch {
	case last < r.since:
		return true
	case p.worst == nil:
		return false
	case r.byTime:
		return last < p.worst.latest.At()
	}
	const rounding = 0.001
	return points+r.habit(min(last, r.until), runs)+rounding < p.worst.score
}

// literal finds the best commands that have every term. Most are ruled out on
// their age and count, a block at a time, before their text is read. The first so many, which a later page drops, are in no order.
func (r *ranker) literal(count, unordered int) []candidate {
	var signature index.Signature
	r.query.Needs(func(text string, _ bool) { signature.AddText(text) })
	p := &podium{size: count, unordered: unordered}
	const anywhere = inProject | inDir
	places := anywhere // of the block at hand
	promising := func(block index.Block) bool {
		best := r.query.BestFrom(block.Shortest)
		if r.hopeless(p, block.Last, block.MostRuns, anywhere.addPoints(best)) {
			return false
		}
		places = r.within(block)
		return places != 0 && !r.hopeless(p, block.Last, block.MostRuns, places.addPoints(best))
	}
	for command := range r.index.CandidatesIn(promising, signature) {
		hopeless := func(points float32) bool {
			return r.hopeless(p, command.Last, command.Count(), places.addPoints(points))
		}
		if hopeless(r.query.Best(len(command.Text))) || !r.mayPass(command) {
			continue
		}
		if points, ok := r.query.Literal(command.Text); ok && !hopeless(points) {
			if t := r.tally(command); t.runs > 0 {
				p.offer(candidate{tally: t, score: r.score(t, points)})
			}
		}
	}
	return p.sorted()
}

// mayPass spares reading the text of a command that a filter rules out. With a narrow
// filter this loop sees every run, so it tests the least that it can. Of a command with
// many runs it leaves the times to tally, which bisects.
func (r *ranker) mayPass(command *index.Command) bool {
	if !r.filters {
		return true
	}
	for part := range command.Runs {
		runs := command.Runs[part]
		for i := range runs {
			run := &runs[i]
			if r.on(run)&admitted != 0 && (len(runs) > 4 || r.since <= run.At() && run.At() <= r.until) {
				return true
			}
		}
	}
	return false
}

// fuzzy finds the best of the commands that match only loosely.
func (r *ranker) fuzzy(count int) []candidate {
	var signature index.Signature
	r.query.Needs(func(text string, loose bool) {
		if loose {
			signature.AddCharacters(text)
		} else {
			signature.AddText(text)
		}
	})
	p := &podium{size: count}
	tried := 0
	for command := range r.index.CandidatesIn(r.mayAdmit, signature) {
		if command.Last < r.since || !r.mayPass(command) || !r.query.MayBeFuzzy(command.Text) {
			continue
		}
		if _, literal := r.query.Literal(command.Text); literal {
			continue
		}
		t := r.tally(command)
		if t.runs == 0 {
			continue
		}
		if points, ok := r.query.Fuzzy(command.Text); ok {
			p.offer(candidate{tally: t, score: r.score(t, points), fuzzy: true})
		}
		if tried++; tried >= mostFuzzyTried {
			break
		}
	}
	return p.sorted()
}

// newestRuns lists single runs, from just after a given one if there is one.
func (s *sieve) newestRuns(count int, after *position) []candidate {
	p := &podium{size: count}
	tooOld := func(last int64) bool { return last < s.since || p.worst != nil && last < p.worst.latest.At() }
	promising := func(block index.Block) bool { return !tooOld(block.Last) && s.mayAdmit(block) }
	for command := range s.index.CandidatesIn(promising, index.Signature{}) {
		if tooOld(command.Last) {
			continue
		}
		for _, runs := range command.Runs {
			for run, result := range s.runs(runs) {
				if tooOld(run.At()) {
					break
				}
				if after == nil || run.At() < after.at || run.Row < after.row {
					p.offer(candidate{tally: tally{latest: run, runs: 1, failures: min(1, int(result&failed))}})
				}
			}
		}
	}
	return p.sorted()
}
