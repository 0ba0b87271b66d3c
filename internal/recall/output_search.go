package recall

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

// OutputSearch is a search of what runs printed.
type OutputSearch struct {
	Terms   []string
	Context int    // lines on each side of a match
	ID      string // only in this run's output, with more of its matches
	Filter
	Limit  int // zero for no limit
	Cursor string
	// Stale skips catching up, for a caller that asks again at every key.
	Stale bool
}

// OutputHit is a run whose output holds every term.
type OutputHit struct {
	Hit
	Lines   []Line // the first few matches, with their context
	Total   int    // lines in the output
	Matches int    // of the rarest term, up to MostMatches
	Running bool

	doc bulk.Doc
}

// MostMatches is where counting the matches in one output stops.
const MostMatches = fulltext.MostCounted

// OutputHits is one page of them, newest first.
type OutputHits struct {
	Hits    []OutputHit
	More    bool
	Pending bool // asking again soon may find more
	Notes   []string
}

// outputSearch is an OutputSearch, checked and made ready.
type outputSearch struct {
	OutputSearch
	terms    fulltext.Terms
	criteria *criteria
	high     bulk.Doc // where the page starts
}

// SearchOutput finds the runs that printed some terms, those still running included.
func (m *Memory) SearchOutput(request OutputSearch) (page OutputHits, err error) {
	search := outputSearch{OutputSearch: request, high: math.MaxInt64}
	if search.terms, err = fulltext.ParseTerms(request.Terms); err != nil {
		return page, ArgumentError{err}
	}
	if search.criteria, err = request.resolve(time.Now()); err != nil {
		return page, err
	}
	if request.Limit < 0 || request.Context < 0 {
		return page, badArgument("limit and context cannot be negative")
	}
	if request.Limit == 0 {
		search.Limit = math.MaxInt32
	}
	if request.Cursor != "" {
		last, err := strconv.ParseUint(request.Cursor, 36, 63)
		if err != nil || bulk.Doc(last).At() == 0 {
			return page, badArgument("cursor %q is not from this search; pass the one that the last page gave, or leave it out", clip(request.Cursor))
		}
		search.high = bulk.Doc(last) - 1
	}
	notes, err := m.lookAtOutput(!request.Stale, func(v *view) (err error) {
		page, err = v.searchOutput(&search)
		return err
	})
	page.Notes = append(page.Notes, notes...)
	return page, err
}

func (v *view) searchOutput(s *outputSearch) (page OutputHits, err error) {
	off := !v.ingester.Config.Output.Enabled
	if off && len(v.captures()) == 0 && !bulk.Exists(v.ingester.Dirs) {
		return page, errOutputOff
	}
	var only Hit
	if s.ID != "" {
		if only, err = v.byIDOrLast(s.ID); err != nil {
			return page, err
		}
	}
	hits, err := v.searchCaptures(s, only.Row)
	if err != nil {
		return page, err
	}
	err = v.readBulk(func(tx *bulk.Tx) error {
		stored := 0
		for doc := range v.matching(tx, s, only) {
			run, live := v.run(doc.Row())
			if !live || s.ID != "" && !s.criteria.admitsRun(run) {
				continue
			}
			if hit, found := s.hitIn(v.storedOutput(tx, run), run, doc); found {
				hits[doc.Row()] = hit
				if stored++; stored > s.Limit {
					break
				}
			}
		}
		return nil
	})
	page.Hits = slices.SortedFunc(maps.Values(hits), func(a, b OutputHit) int { return cmp.Compare(b.doc, a.doc) })
	page.Hits, page.More = page.Hits[:min(s.Limit, len(hits))], len(hits) > s.Limit
	if len(hits) == 0 && s.Cursor == "" {
		page.Notes = v.sieve(s.criteria).unknownAuthor()
	}
	if page.Pending = v.pending; off && v.ingester.Config.Threads.Enabled {
		page.Notes = append(page.Notes, "only agents' commands are searched; to keep what the user's own print too, they run: nacre config enable output")
	} else if off {
		page.Notes = append(page.Notes, errOutputOff.Error())
	}
	return page, err
}

// searchCaptures reads through what has no index yet, newest first. It stops
// short of a long backlog of finished captures, which the maintainer is storing.
func (v *view) searchCaptures(s *outputSearch, onlyRow int64) (map[int64]OutputHit, error) {
	const mostBytes, bytesForEach = 8 << 20, 32 << 10
	hits, read := map[int64]OutputHit{}, 0
	rows := slices.Sorted(maps.Keys(v.captures()))
	for i, row := range slices.Backward(rows) {
		if read > mostBytes {
			v.pending = true
			v.notes = append(v.notes, fmt.Sprintf("indexing of %s is pending, so they may be missing; ask again in a few seconds", visible.Count(i+1, "output")))
			break
		}
		run, live := v.run(row)
		doc := bulk.DocAt(run.Start.Value*1000, row)
		if !live || doc > s.high || onlyRow != 0 && row != onlyRow || !s.criteria.admitsRun(run) {
			continue
		}
		output, err := v.capturedOutput(row)
		if err != nil {
			return nil, err
		} else if output == nil {
			continue
		}
		if hit, found := s.hitIn(output, run, doc); found {
			hits[row] = hit
		}
		if !output.running {
			read += bytesForEach + len(fulltext.Whole(output.text))
		}
	}
	return hits, nil
}

// hitIn looks in the text as it is shown, so a match that new rules mask confirms no guess.
func (s *outputSearch) hitIn(output *printed, run timeline.Run, doc bulk.Doc) (OutputHit, bool) {
	if output == nil {
		return OutputHit{}, false
	}
	shown := 3
	if s.ID != "" {
		shown = 100
	}
	found := output.text.Find(s.terms, shown)
	if !found.All {
		return OutputHit{}, false
	}
	hit := OutputHit{
		Hit:   Hit{Run: run, Row: doc.Row(), Runs: 1, Cursor: strconv.FormatInt(int64(doc), 36)},
		Total: output.total(), Matches: found.Matches, Running: output.running, doc: doc,
	}
	around := make([]Range, len(found.Spots))
	for i, spot := range found.Spots {
		number := output.number(spot.Line)
		around[i] = Range{max(number-s.Context, 1), number + s.Context}
	}
	for _, numbers := range settle(around, hit.Total) {
		hit.Lines = output.appendLines(hit.Lines, output.places(numbers))
	}
	for _, spot := range slices.Backward(found.Spots) {
		byNumber := func(line Line, number int) int { return line.Number - number }
		if i, there := slices.BinarySearchFunc(hit.Lines, output.number(spot.Line), byNumber); there {
			hit.Lines[i].Match, hit.Lines[i].At = true, spot.Byte
		}
	}
	return hit, true
}
