package picker

import (
	"cmp"
	"slices"
	"time"

	"nacre/internal/match"
	"nacre/internal/recall"
	"nacre/internal/timeline"
)

// results are the hits for the query and filters, and the user's place among them.
type results struct {
	recall.HistoryPage
	err      error
	request  recall.HistoryRequest // what to ask next
	query    *match.Query
	cursor   int // counted from the best hit, which is drawn lowest
	lowest   int // the first hit on screen
	caughtUp time.Time
	inOutput bool                    // the query is for what commands printed
	previews map[int64][]recall.Line // of hits' output, by row

	memory   *recall.Memory
	answered recall.HistoryRequest // with no limit
}

func newResults(memory *recall.Memory, request recall.HistoryRequest) results {
	request.Author = cmp.Or(request.Author, timeline.User)
	request.Distinct, request.Limit, request.Cursor, request.Around = true, 0, "", 0
	return results{memory: memory, request: request}
}

// update searches if the question has changed, or if the hits would not fill a screen beyond the cursor.
func (r *results) update(query string, screenful int) {
	switch r.request.Query = query; {
	case r.request != r.answered:
		r.cursor, r.lowest = 0, 0
		r.search(screenful, r.caughtUp.IsZero())
	case r.More && len(r.Hits) < r.cursor+screenful:
		r.search(2*(r.cursor+screenful), false)
	}
	r.cursor = max(0, min(r.cursor, len(r.Hits)-1))
}

func (r *results) search(limit int, catchUp bool) {
	request := r.request
	request.Limit, request.Stale = limit, !catchUp
	r.previews = map[int64][]recall.Line{}
	if terms := termsOf(request.Query); r.inOutput && len(terms) > 0 {
		r.searchOutput(terms, request)
	} else {
		r.HistoryPage, r.err = r.memory.History(request)
		r.query, _ = match.Parse(request.Query) // History has reported any fault
	}
	r.answered = r.request
	if catchUp {
		r.caughtUp = time.Now()
	}
}

// refresh catches up with the sources. A cursor that was moved stays on its command.
func (r *results) refresh() {
	if r.request != r.answered {
		return
	}
	before, _ := r.selected()
	r.search(max(len(r.Hits), 1), true)
	if i := slices.IndexFunc(r.Hits, func(hit recall.Hit) bool { return hit.Command == before.Command }); i >= 0 && r.cursor > 0 {
		r.cursor = i
	}
}

func (r *results) selected() (recall.Hit, bool) {
	if r.cursor >= len(r.Hits) {
		return recall.Hit{}, false
	}
	return r.Hits[r.cursor], true
}

// scroll keeps the cursor within a list of so many rows.
func (r *results) scroll(rows int) {
	r.lowest = max(0, min(r.lowest, r.cursor, len(r.Hits)-rows), r.cursor-rows+1)
}

func (r *results) nextScope() {
	scopes := recall.Scopes()
	next := (max(slices.Index(scopes, r.request.Scope), 0) + 1) % len(scopes)
	r.request.Scope = scopes[next]
}

// toggle sets a field to a value, or clears it if it has that value.
func toggle(field *string, value string) {
	if *field == value {
		value = ""
	}
	*field = value
}
