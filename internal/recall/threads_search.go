package recall

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

// ThreadSearch is a search of what was said in threads, and of what their tools gave.
type ThreadSearch struct {
	Terms []string
	ThreadFilter
	Limit  int // zero for no limit
	Cursor string
}

// Passage is where a message matches.
type Passage struct {
	Thread  Thread
	Message Message // without its text
	Line    Line    // the best match, numbered within the message or the output
	Printed bool    // the line is of the output of the message's first run
}

// Passages is one page of them, the best first. The cursor after any is [CursorAfter] its place.
type Passages struct {
	Passages []Passage
	First    int  // how many came before this page
	AnyTerm  bool // no message has every term
	More     bool
	Notes    []string
}

// lead is a document that matches, and its message.
type lead struct {
	message bulk.Message
	output  bulk.Doc // zero if the match is in the message itself
	score   float64
	title   bool // the match is in the title of the thread that the message opens
}

// passageSearch gathers one page.
type passageSearch struct {
	*threadView
	*threadCriteria
	terms       fulltext.Terms
	first, end  int
	page        Passages
	place       int
	seen        map[bulk.Doc]bool
	threadsSeen map[timeline.ID]bool
}

// SearchThreads finds the messages that hold every term, or failing that any.
//
// Matches are ranked a pool at a time, newest pool first, and titles and what
// commands printed come after the messages. So a page costs the same however common the terms are.
func (m *Memory) SearchThreads(request ThreadSearch) (page Passages, err error) {
	terms, err := fulltext.ParseTerms(request.Terms)
	if err != nil {
		return page, ArgumentError{err}
	}
	c, err := request.resolve()
	if err != nil {
		return page, err
	}
	first, end, err := parsePage(request.Limit, request.Cursor)
	if err != nil {
		return page, err
	}
	notes, err := m.lookAtThreads(c, func(v *threadView) error {
		s := passageSearch{threadView: v, threadCriteria: c, terms: terms, first: first, end: end, seen: map[bulk.Doc]bool{}, threadsSeen: map[timeline.ID]bool{}}
		s.page.First = first
		if high, low := s.span(); high >= low {
			s.withEveryTerm(false, high, low)
			s.byTitle()
			if s.withEveryTerm(true, high, low); s.place == 0 && len(terms.Each()) > 1 {
				s.page.AnyTerm = true
				s.withAnyTerm(high, low)
			}
		}
		page = s.page
		return nil
	})
	page.Notes = notes
	return page, err
}

// span bounds the documents of the threads that the filter keeps, so that a common word under a narrow one is not read to its end.
func (s *passageSearch) span() (high, low int64) {
	if s.Filter == (Filter{}) {
		return math.MaxInt64, 0
	}
	var latest, earliest int64 = 0, math.MaxInt64
	for thread := range s.long.Outlines() {
		if s.keeps(thread) {
			latest, earliest = max(latest, cmp.Or(thread.Updated.Value*1000, math.MaxInt64/2)), min(earliest, thread.Started.Value*1000)
		}
	}
	if latest == 0 {
		return -1, 0
	}
	return int64(bulk.DocAt(min(latest, s.until)+drift, math.MaxInt32)), int64(bulk.DocAt(max(earliest, s.since)-drift, 0))
}

func (s *passageSearch) table(printed bool) fulltext.Table {
	if printed {
		return s.long.OutputTexts()
	}
	return s.long.MessageTexts()
}

// leadTo finds a document's message, and weighs it by who said it and how briefly.
func (s *passageSearch) leadTo(doc bulk.Doc, printed bool, score float64) (found lead, wanted bool) {
	if printed {
		found.message, _ = s.long.MessageOfRun(doc.Row())
		found.output = doc
	} else {
		found.message = s.long.Message(doc)
	}
	switch found.message.Role {
	case "":
		return found, false
	case UserRole:
		score *= 1.2
	case ToolRole:
		if callsUs(found.message) { // or a search would find earlier searches
			return found, false
		}
		score *= 0.6
	}
	const usualBytes = 2000
	found.score = score / (1 + math.Log1p(float64(found.message.Bytes)/usualBytes)/3)
	return found, s.admitsMoment(found.message.Time) && s.keeps(s.thread(found.message.Thread))
}

func (s *passageSearch) withEveryTerm(printed bool, high, low int64) {
	const poolSize = 60
	for more := true; more && !s.page.More; {
		var pool []lead
		more = false
		for doc, score := range s.table(printed).Scored(s.terms, high, low) {
			if found, wanted := s.leadTo(bulk.Doc(doc), printed, score); wanted {
				if pool = append(pool, found); len(pool) == poolSize {
					high, more = doc-1, true
					break
				}
			}
		}
		s.take(pool)
	}
}

// byTitle leads to the first message of each thread whose title matches, unless the thread has shown already.
func (s *passageSearch) byTitle() {
	if s.page.More {
		return
	}
	var pool []lead
	for id, title := range s.long.Titles() {
		if s.threadsSeen[id] || !fulltext.Plain(title).Find(s.terms, 1).All || !s.keeps(s.thread(id)) {
			continue
		}
		for first := range s.long.MessagesFrom(id, 1) {
			first.Thread = id // a fork begins with a copy
			pool = append(pool, lead{message: first, title: true})
			break
		}
	}
	s.take(pool)
}

// withAnyTerm scores each term's latest documents by how rare it is.
func (s *passageSearch) withAnyTerm(high, low int64) {
	const mostForTerm, poolSize = 2000, 100
	type document struct {
		doc     bulk.Doc
		printed bool
	}
	scores := map[document]float64{}
	for _, term := range s.terms.Each() {
		var holders []document
		for _, printed := range []bool{false, true} {
			before := len(holders)
			for doc := range s.table(printed).Matching(term, high, low) {
				if holders = append(holders, document{bulk.Doc(doc), printed}); len(holders)-before == mostForTerm {
					break
				}
			}
		}
		for _, holder := range holders {
			scores[holder] += math.Log(1 + 2*mostForTerm/float64(len(holders)))
		}
	}
	var pool []lead
	for _, best := range slices.SortedFunc(maps.Keys(scores), func(a, b document) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b.doc, a.doc))
	}) {
		if found, wanted := s.leadTo(best.doc, best.printed, scores[best]); wanted {
			pool = append(pool, found)
		}
		if len(pool) == poolSize {
			if s.take(pool); s.page.More {
				return
			}
			pool = nil
		}
	}
	s.take(pool)
}

// take ranks a pool, and adds it to the page. Each further match in a thread counts for less, so that others show.
func (s *passageSearch) take(pool []lead) {
	best := func(a, b lead) int { return cmp.Compare(b.score, a.score) }
	slices.SortStableFunc(pool, best)
	weights := map[timeline.ID]float64{}
	for i := range pool {
		weight := cmp.Or(weights[pool[i].message.Thread], 1)
		pool[i].score, weights[pool[i].message.Thread] = pool[i].score*weight, max(weight*0.85, 0.1)
	}
	slices.SortStableFunc(pool, best)
	for _, found := range pool {
		if s.seen[found.message.Doc] && !found.title {
			continue
		}
		if s.page.More = s.place == s.end; s.page.More {
			return
		}
		if passage, shown := s.passage(found); shown {
			s.threadsSeen[found.message.Thread] = true
			if s.place, s.seen[found.message.Doc] = s.place+1, true; s.place > s.first {
				s.page.Passages = append(s.page.Passages, passage)
			}
		}
	}
}

// passage looks in the text as it is shown, so a match that new rules mask confirms no guess.
func (s *passageSearch) passage(found lead) (passage Passage, shown bool) {
	if passage.Message, shown = s.messageFacts(found.message); !shown {
		return passage, false
	}
	said := s.ingester.ShownMessage(s.long, found.message)
	var text fulltext.Text = fulltext.Plain(said.Arguments + said.Body)
	passage.Thread, passage.Message.Tool = s.shown(s.thread(found.message.Thread)), said.Tool
	if found.title {
		passage.Line = Line{Number: 1, Text: text.Lines(1, 3)}
		return passage, fulltext.Plain(passage.Thread.Title).Find(s.terms, 1).All
	}
	if passage.Printed = found.output != 0; passage.Printed {
		record := s.Record(found.output.Row())
		passage.Message.Runs = []timeline.Run{record.Run(s.text)}
		output := s.storedOutput(s.long, passage.Message.Runs[0])
		if output == nil {
			return passage, false
		}
		const fasterToRead = 500 // lines, than to ask the index again
		if text = output.text; s.page.AnyTerm || output.Lines <= fasterToRead {
			text = fulltext.Plain(fulltext.Whole(text))
		}
	}
	matches := text.Find(s.terms, 1)
	if len(matches.Spots) == 0 || !matches.All && !s.page.AnyTerm {
		return passage, false
	}
	spot := matches.Spots[0]
	passage.Line = Line{Number: spot.Line, Text: text.Lines(spot.Line, max(spot.Line, min(spot.Line+2, matches.Spots[len(matches.Spots)-1].Line))), Match: true, At: spot.Byte}
	return passage, true
}
