package recall

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"nacre/internal/index"
	"nacre/internal/index/meaning"
	"nacre/internal/match"
	"nacre/internal/timeline"
)

// Modes are the values of HistoryRequest.Mode.
func Modes() []string { return []string{"auto", "keyword", "fuzzy", "semantic", "hybrid"} }

// Orders are the values of HistoryRequest.Order.
func Orders() []string { return []string{"best", "newest"} }

// HistoryRequest is a search of commands.
type HistoryRequest struct {
	Query string
	Mode  string
	Order string
	Filter
	Around int    // minutes
	Limit  int    // zero for no limit
	Cursor string // from an earlier page's last hit
	// Stale skips catching up, for a caller that asks again at every key.
	Stale bool
	// Distinct makes an empty query give each command once, newest first, instead of every run.
	Distinct bool
}

// Hit is a command, by way of its latest run that passes the filter.
type Hit struct {
	timeline.Run
	Row            int64 // for asking more about it in this store
	Runs, Failures int
	Fuzzy, Meaning bool // how it was found, if not by having every word
	Around         Neighbours
	Cursor         string // continues after this hit
}

// HistoryPage is one page of an answer.
type HistoryPage struct {
	Hits    []Hit
	Listed  bool // the query was empty, so each hit is a single run
	More    bool
	Pending bool // work under way will add to the answer
	Notes   []string
}

// History searches commands, or lists runs if the query is empty.
func (m *Memory) History(request HistoryRequest) (page HistoryPage, err error) {
	query, err := match.Parse(request.Query)
	if err != nil {
		return page, ArgumentError{err}
	}
	criteria, err := request.resolve(time.Now())
	if err != nil {
		return page, err
	}
	if err := request.check(); err != nil {
		return page, err
	}
	from, err := parseCursor(request.Cursor, request.lists(query))
	if err != nil {
		return page, err
	}
	if from != nil && request.lists(query) {
		criteria.until = min(criteria.until, from.at)
	}
	var done progress
	ask := func(v *view) (err error) {
		page, err = v.history(request, query, v.sieve(criteria), from, &done)
		page.Pending = v.pending
		return err
	}
	// Scoring by meaning may write to the store, so it comes between two looks.
	notes, err := m.look(!request.Stale, ask)
	if errors.Is(err, errNeedsMeanings) {
		if done.meant, err = m.meanings(request.Mode, query); err != nil {
			return page, err
		}
		notes, err = m.look(false, ask)
		page.Notes = append(page.Notes, done.meant.notes...)
	}
	page.Notes = append(page.Notes, notes...)
	return page, err
}

func (r HistoryRequest) check() error {
	if r.Limit < 0 || r.Around < 0 {
		return badArgument("limit and around cannot be negative")
	}
	return errors.Join(checkChoice("mode", r.Mode, Modes()), checkChoice("order", r.Order, Orders()))
}

// position is where a page starts: after a run in a list, which new runs do not
// shift, or after so many hits in a ranking.
type position struct {
	at   int64
	row  uint32
	skip int
}

func parseCursor(cursor string, listing bool) (*position, error) {
	if cursor == "" {
		return nil, nil
	}
	first, second, pair := strings.Cut(cursor, ".")
	at, errAt := strconv.ParseInt(first, 36, 64)
	row, errRow := strconv.ParseUint(second, 36, 32)
	if listing && pair && errAt == nil && errRow == nil {
		return &position{at: at, row: uint32(row)}, nil
	}
	if skip, err := strconv.ParseUint(cursor, 10, 30); !listing && err == nil {
		return &position{skip: int(skip)}, nil
	}
	return nil, badArgument("cursor %q is not from this search; pass the one that the last page gave, with the same query, or leave it out", clip(cursor))
}

func (v *view) history(request HistoryRequest, query *match.Query, s *sieve, from *position, done *progress) (HistoryPage, error) {
	page := HistoryPage{Listed: request.lists(query)}
	limit, skip := min(request.Limit, math.MaxInt32/2), 0
	if limit == 0 {
		limit = math.MaxInt32 / 2
	}
	var found []candidate
	if page.Listed {
		found = s.newestRuns(limit+1, from)
	} else {
		if from != nil {
			skip = from.skip
		}
		r := &ranker{s, query, min(v.index.Newest(), time.Now().UnixMicro()), request.Order == "newest" || query.Empty(), namesNacre(query)}
		var err error
		if found, page.More, err = r.rank(v, request.Mode, skip, skip+limit, done); err != nil {
			return page, err
		}
		found = found[min(skip, len(found)):]
	}
	page.More = page.More || len(found) > limit
	for i, c := range found[:min(limit, len(found))] {
		hit := Hit{Row: int64(c.latest.Row), Runs: c.runs, Failures: c.failures, Fuzzy: c.fuzzy, Meaning: c.meaning, Cursor: cursorAfter(c.latest, skip+i, page.Listed)}
		var live bool
		// A command that matched only where new rules mask it must not confirm the guess.
		if hit.Run, live = v.run(hit.Row); !live || !c.matches(query, hit.Command) {
			continue
		}
		hit.Around = v.around(hit, minutes(request.Around))
		page.Hits = append(page.Hits, hit)
	}
	if len(page.Hits) == 0 && from == nil {
		page.Notes = s.blindSpots()
	}
	return page, nil
}

func (r HistoryRequest) lists(query *match.Query) bool { return query.Empty() && !r.Distinct }

func (c candidate) matches(query *match.Query, command string) bool {
	switch {
	case c.fuzzy:
		return query.MayBeFuzzy(command)
	case c.meaning:
		return meaning.Checksum(command) == c.checksum
	}
	_, ok := query.Literal(command)
	return ok
}

func cursorAfter(run index.Run, rank int, listing bool) string {
	if listing {
		return strconv.FormatInt(run.At(), 36) + "." + strconv.FormatUint(uint64(run.Row), 36)
	}
	return fmt.Sprint(rank + 1)
}

// Match says how the hit was found.
func (h Hit) Match() string {
	switch {
	case h.Fuzzy:
		return "fuzzy"
	case h.Meaning:
		return "meaning"
	}
	return "exact"
}
