package recall

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"nacre/internal/failure"
	"nacre/internal/index"
	"nacre/internal/timeline"
)

// FixRequest asks how an error was fixed before. With neither Error nor ID, it is the last failure's.
type FixRequest struct {
	Error string // a line of it, or a whole output
	ID    string // the start of a failed run's id
}

// MostErrorBytes bounds FixRequest.Error.
const MostErrorBytes = 4 << 20

// Fixes is the answer.
type Fixes struct {
	Run     *timeline.Run // that was asked about, if one was
	Passed  *timeline.Run // if its command has passed since
	Error   []string      // what was looked for
	Matches []Fix         // the best first
	// ByCommand says that the matches are failures of the same command, whose errors may have been others.
	ByCommand bool
	Notes     []string
}

// Fix is an earlier failure, and what came of it.
type Fix struct {
	Failure timeline.Run
	Error   []string
	Ending  Ending
	Pass    timeline.Run // unless it never passed
	Interval
	Modified
	Differences []failure.Difference // of its error from the one asked about
	Tried       []timeline.Run       // before that, and followed by the same error
	Times       int                  // that these steps ended this error, or that it stayed unfixed
}

// FindFix finds earlier failures with the same error, and what was done until their command passed.
func (m *Memory) FindFix(request FixRequest) (found Fixes, err error) {
	request.ID = strings.TrimSpace(request.ID)
	hasText := strings.TrimSpace(request.Error) != ""
	switch {
	case hasText && request.ID != "":
		return found, badArgument("give the error's text or a run's id, not both")
	case len(request.Error) > MostErrorBytes:
		return found, badArgument("the error has %d bytes, and the limit is %d; give the lines that tell what went wrong", len(request.Error), MostErrorBytes)
	}
	here, _ := Filter{Scope: "workspace"}.resolve(time.Now()) // nothing in it can be wrong
	notes, err := m.lookAtOutput(true, func(v *view) error {
		found = Fixes{}
		return v.trace(func(t *tracer) error {
			search := &fixSearch{tracer: t, here: here, before: math.MaxInt64, known: map[int64]*episode{}}
			var err error
			if hasText {
				err = search.forTextOrID(request.Error, &found)
			} else {
				err = search.forRun(request.ID, &found)
			}
			if len(found.Matches) == 0 && search.nearMiss != "" {
				found.Notes = append(found.Notes, search.nearMiss)
			}
			return err
		})
	})
	found.Notes = append(found.Notes, notes...)
	return found, err
}

// fixSearch gathers the episodes of one error.
type fixSearch struct {
	*tracer
	wanted   *failure.Error
	here     *criteria
	before   int64 // the place of the run that was asked about
	episodes []*episode
	known    map[int64]*episode // by the row of each failure
	nearMiss string             // a note on a failure to connect to another port
}

func (s *fixSearch) forTextOrID(text string, found *Fixes) error {
	// A word alone is more likely an id than an error.
	id := strings.TrimSpace(text)
	if len(id) >= 4 {
		if hit, err := s.byIDOrLast(id); err == nil && (hit.Failed() || len(id) >= 8 || id == "last") {
			return s.forRun(id, found)
		}
	}
	if err := s.forText(text, found); len(found.Matches) > 0 || !looksLikeID(id) {
		return err
	} else if _, _, valid := timeline.IDRange(id); !valid {
		return fmt.Errorf("no run has the id %s; a search gives them", id)
	}
	return s.forRun(id, found)
}

// looksLikeID is true of the start of one, and of a whole one with a slip in it.
func looksLikeID(word string) bool {
	whole := len(timeline.ID(0).String())
	if len(word) < 4 || len(word) > whole+1 || strings.Trim(word, "0123456789abcdefghijklmnopqrstuvwxyz") != "" {
		return false
	}
	_, _, valid := timeline.IDRange(word)
	hasDigit := strings.ContainsFunc(word, unicode.IsDigit)
	return valid && (hasDigit || len(word) >= 8) || hasDigit && len(word) >= whole-1
}

func (s *fixSearch) forText(text string, found *Fixes) error {
	if s.long == nil && len(s.captures()) == 0 && !s.ingester.Config.Output.Enabled && !s.ingester.Config.Threads.Enabled {
		return fmt.Errorf("there is no output to match that text against, since %w; meanwhile, give a failed run's id, or nothing, to match on its command", errOutputOff)
	}
	s.wanted = failure.Read(failure.Excerpt(s.ingester.Scrubber.Output(timeline.ValidText(text)).String()))
	if len(s.wanted.Searches()) == 0 {
		return badArgument("that text has no words to match, only numbers, paths or a stack; give the line that tells what went wrong, or a failed run's id")
	}
	if s.byError(0); s.wanted.Vague() {
		found.Notes = append(found.Notes, "that text says that something failed, but not what; give the lines above it too, or the run's id")
	}
	found.Error, found.Matches = s.wanted.Lines(), s.best()
	return nil
}

func (s *fixSearch) forRun(id string, found *Fixes) (err error) {
	asked, err := s.failureNamed(id)
	if err != nil {
		return err
	}
	s.wanted, s.before = s.errorOf(asked), asked.At
	found.Run, found.Error = new(s.runOf(asked)), s.wanted.Lines()
	if own := s.follow(asked, nil); own.pass != nil {
		found.Passed = new(s.runOf(own.pass))
	}
	if asked.dir != "" {
		s.here.here = findPlace(asked.dir)
	}
	if s.byError(asked.Exit.Value); s.fixed() == 0 {
		byError := s.episodes
		s.episodes = nil
		if s.byCommand(asked); len(s.episodes) == 0 {
			s.episodes = byError
		} else {
			found.ByCommand = true
		}
	}
	found.ByCommand = found.ByCommand || !s.wanted.Found()
	found.Matches = s.best()
	if !s.hasOutput(asked) && !s.ingester.Config.Output.Enabled {
		found.Notes = append(found.Notes, errOutputOff.Error())
	}
	return nil
}

func (s *fixSearch) failureNamed(id string) (*attempt, error) {
	if id == "" || strings.EqualFold(id, "last") {
		return s.lastFailure()
	}
	hit, err := s.byID(id)
	if err != nil {
		return nil, err
	}
	asked := s.attemptAt(hit.Row)
	if s.resultOf(asked) == Passed {
		return nil, fmt.Errorf("run %s passed; give a failed run's id, or the error's text", hit.ID)
	}
	return asked, nil
}

// lastFailure prefers this project's, unless another's is much newer.
func (s *fixSearch) lastFailure() (last *attempt, err error) {
	const mostRead, mostPassesRead, muchNewer = 2000, 100, int64(10 * time.Minute / time.Microsecond)
	rows := slices.Sorted(maps.Keys(s.unsaved))
	slices.Reverse(rows)
	offer := func(a *attempt) (done bool) {
		if !s.isFailure(a) {
			return false
		}
		if done = s.isHere(a); done || last == nil {
			last = a
		}
		return done
	}
	if slices.ContainsFunc(rows, func(row int64) bool { return offer(s.attemptAt(row)) }) {
		return last, nil
	}
	read := 0
	for record := range s.Between(math.MaxInt64, math.MinInt64) {
		if read++; read > mostRead || last != nil && last.At-record.At > muchNewer {
			break
		}
		if (record.Failed() || read < mostPassesRead) && offer(s.attemptOf(record)) {
			break
		}
	}
	if last == nil {
		failures := s.sieve(&criteria{Filter: Filter{Failed: true}, since: math.MinInt64, until: math.MaxInt64}).newestRuns(mostPassesRead, nil)
		for i := 0; i < len(failures) && last == nil; i++ {
			offer(s.attemptAt(int64(failures[i].latest.Row)))
		}
	}
	if last == nil {
		return nil, errors.New("no run is known to have failed; give the error's text, or a run's id")
	}
	return last, nil
}

func (s *fixSearch) isHere(a *attempt) bool {
	return s.here.here.inProject(&index.Context{Dir: a.dir, Project: s.text(a.Project)})
}

// add follows a failure with the error. Failures must come newest first.
func (s *fixSearch) add(failed *attempt, likeness float64, differences ...failure.Difference) {
	found := s.follow(failed, s.known)
	if s.known[failed.Row] = found; found.failure == failed {
		found.likeness, found.differences, s.episodes = likeness, differences, append(s.episodes, found)
		s.readAhead(found)
	} else {
		found.earlier = append(found.earlier, failed)
	}
}

// weighed is an episode, with what it is ranked by.
type weighed struct {
	*episode
	steps []string
	times int
	score float64
}

// best ranks by likeness, project, and how often the same steps worked. Of equals, the newest wins.
func (s *fixSearch) best() (fixes []Fix) {
	const most = 5
	s.reach = fullReach
	all := make([]weighed, len(s.episodes))
	for i, e := range s.episodes {
		all[i] = s.weigh(e)
	}
	for i := range all {
		w := &all[i]
		for _, other := range all {
			lacks := func(step string) bool { return !slices.Contains(other.steps, step) }
			if (w.pass == nil) == (other.pass == nil) && (len(w.steps) == 0) == (len(other.steps) == 0) && !slices.ContainsFunc(w.steps, lacks) {
				w.times++
			}
		}
		if len(w.steps) > 0 {
			w.score += 0.08 * float64(min(w.times-1, 4))
		}
	}
	slices.SortStableFunc(all, func(a, b weighed) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.failure.At, a.failure.At))
	})
	for i, w := range all {
		isSame := func(other weighed) bool {
			return (w.pass == nil) == (other.pass == nil) && slices.Equal(other.steps, w.steps)
		}
		if len(fixes) < most && !slices.ContainsFunc(all[:i], isSame) {
			fixes = append(fixes, s.fixOf(w))
		}
	}
	return fixes
}

func (s *fixSearch) weigh(e *episode) weighed {
	w := weighed{episode: e, score: e.likeness}
	if s.isHere(e.failure) {
		w.score += 0.15
	}
	if e.pass == nil {
		w.score -= 2
		return w
	}
	e.Interval = s.interval(e.failure, e.pass, anyStep)
	for _, step := range e.Steps {
		w.steps = append(w.steps, step.Command)
	}
	for _, edit := range e.Edits {
		w.steps = append(w.steps, edit.Text)
	}
	if e.pass.Command != e.failure.Command && e.ending != PassedAgain || !e.pass.sameDir(e.failure) {
		w.steps = append(w.steps, s.text(e.pass.Command))
	}
	for _, commit := range slices.Concat(e.Commits, e.Checkouts) {
		if len(w.steps) == 0 {
			w.steps = append(w.steps, commit.Hash)
		}
	}
	if len(w.steps) == 0 || e.Partial {
		w.score -= 0.2 // it tells less
	}
	return w
}

func (s *fixSearch) fixOf(w weighed) Fix {
	fix := Fix{Failure: s.runOf(w.failure), Error: s.errorOf(w.failure).Lines(), Ending: w.ending, Interval: w.Interval, Times: w.times, Differences: w.differences}
	if w.pass != nil {
		fix.Pass, fix.Modified = s.runOf(w.pass), s.modified(w.failure, w.pass, w.Interval)
	}
	if len(w.earlier) > 0 {
		tried, _ := s.steps(w.earlier[len(w.earlier)-1], w.failure, anyStep)
		for _, step := range tried {
			fix.Tried = append(fix.Tried, s.runOf(step))
		}
	}
	return fix
}
