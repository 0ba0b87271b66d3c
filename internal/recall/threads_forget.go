package recall

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"nacre/internal/ingest"
	"nacre/internal/match"
	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

// DoomedThread is a thread of which some messages, or all, are picked.
type DoomedThread struct {
	Thread
	Messages int
	Whole    bool
}

// threadSelection works out what a Selection means for threads. A message and the runs that it made go together.
type threadSelection struct {
	*threadView
	Selection
	criteria *criteria
	named    map[timeline.ID]bool
	messages map[bulk.Doc]timeline.ID // picked, with their threads
	titles   map[timeline.ID]bool
	rows     map[int64]bool
}

// selectWithThreads picks runs through pick, which also takes rows to add whatever the conditions say.
func (v *view) selectWithThreads(selection Selection, c *criteria, pick func(Selection, map[int64]bool) (Doomed, error)) (doomed Doomed, err error) {
	if !bulk.Exists(v.ingester.Dirs) {
		return pick(selection, nil)
	}
	err = v.readBulk(func(long *bulk.Tx) error {
		s := threadSelection{
			threadView: v.withThreads(long), Selection: selection, criteria: c,
			named: map[timeline.ID]bool{}, messages: map[bulk.Doc]timeline.ID{}, titles: map[timeline.ID]bool{}, rows: map[int64]bool{},
		}
		ofRuns, err := s.splitIDs()
		if err != nil {
			return err
		}
		s.pickMessages()
		if doomed, err = pick(ofRuns, s.rows); err != nil {
			return err
		}
		if len(ofRuns.IDs) > 0 || selection.Command != "" {
			s.pickQuotes(doomed)
		}
		s.finish(&doomed)
		return nil
	})
	return doomed, err
}

// splitIDs notes the ids that are threads', with their subagents, and gives the selection for runs.
func (s *threadSelection) splitIDs() (Selection, error) {
	ofRuns := s.Selection
	ofRuns.IDs = nil
	for _, id := range s.IDs {
		threads := s.threadsNamed(id)
		_, notRun := s.byID(id)
		switch {
		case len(threads) == 0:
			ofRuns.IDs = append(ofRuns.IDs, id)
		case len(threads) > 1 || notRun == nil:
			return ofRuns, badArgument("several ids start with %s; give more of it", clip(id))
		default:
			s.named[threads[0].ID] = true
		}
	}
	for count := 0; count < len(s.named); {
		count = len(s.named)
		for thread := range s.long.Subagents() {
			if s.named[thread.Parent] {
				s.named[thread.ID] = true
			}
		}
	}
	ofRuns.noRuns = len(s.IDs) > 0 && ofRuns.IDs == nil
	return ofRuns, nil
}

// pickMessages applies the conditions. Those that only a run can meet pick no message by themselves.
func (s *threadSelection) pickMessages() {
	if s.Command != "" || s.Source != "" && s.Source != ingest.ThreadsSource || s.Scope == "session" || len(s.IDs) > 0 && len(s.named) == 0 {
		return
	}
	holds := holder(s.Text)
	admits := func(thread bulk.Thread) bool {
		return (len(s.IDs) == 0 || s.named[thread.ID]) && s.criteria.admitsThread(thread) && (!s.Ignored || s.ingester.Policy.IgnoresDir(thread.Dir))
	}
	for id, title := range s.long.Titles() {
		if (s.Text == "" && !s.criteria.needsTime() || s.Text != "" && holds(title)) && admits(s.thread(id)) {
			s.titles[id] = true
		}
	}
	var texts []string
	if s.Text != "" {
		texts = []string{s.Text}
	}
	for message := range s.candidates(texts, true, admits) {
		if s.criteria.admitsMoment(message.Time) && (s.Text == "" || s.messageHolds(message, holds, true)) {
			s.pick(message)
		}
	}
}

// candidates yields the messages that were first said in some threads, judged by their outlines. Given
// texts, it leaves out most of those that hold none of them.
func (s *threadSelection) candidates(texts []string, orTheirRuns bool, admits func(bulk.Thread) bool) iter.Seq[bulk.Message] {
	return func(yield func(bulk.Message) bool) {
		const few = 20 // threads are read sooner than a common word is looked up
		var threads []timeline.ID
		filtered := false
		for thread := range s.long.Outlines() {
			if admits(thread) {
				threads = append(threads, thread.ID)
			} else {
				filtered = true
			}
		}
		if filtered && len(threads) <= few {
			texts = nil
		}
		if docs, narrowed := s.mayHold(texts, orTheirRuns); narrowed {
			slices.Sort(threads)
			for _, doc := range docs {
				message := s.long.Message(doc)
				if _, admitted := slices.BinarySearch(threads, message.Thread); admitted && message.Role != "" && !yield(message) {
					return
				}
			}
			return
		}
		for _, thread := range threads {
			for message := range s.long.MessagesFrom(thread, 1) {
				if message.Thread == thread && !yield(message) {
					return
				}
			}
		}
	}
}

func (s *threadSelection) mayHold(texts []string, orTheirRuns bool) (docs []bulk.Doc, narrowed bool) {
	const fasterToRead = 500 // texts, than to look each up
	if len(texts) == 0 || len(texts) > fasterToRead {
		return nil, false
	}
	var rows []int64
	var intents sync.WaitGroup // they are in the other database
	if orTheirRuns {
		intents.Go(func() {
			for _, text := range texts {
				rows = append(rows, s.RowsWithIntent(holder(text))...)
			}
		})
	}
	docs, narrowed = s.long.MayHold(texts, orTheirRuns)
	intents.Wait()
	for _, row := range rows {
		message, _ := s.long.MessageOfRun(row)
		docs = append(docs, message.Doc)
	}
	slices.Sort(docs)
	return slices.Compact(docs), narrowed
}

func holder(text string) func(string) bool {
	query := match.Plain(text)
	return func(within string) bool {
		_, found := query.Literal(within)
		return found
	}
}

func (s *threadSelection) messageHolds(message bulk.Message, holds func(string) bool, orItsRuns bool) bool {
	said := ingest.StoredMessage(s.long, message)
	return holds(said.Arguments+said.Body) || orItsRuns && message.Role == ToolRole && slices.ContainsFunc(s.long.RunsOf(message.Doc), func(link bulk.Link) bool {
		output, found := s.long.Output(link.Run)
		return holds(s.Tx.Text(s.Record(link.Row).Intent)) || found && holds(fulltext.Whole(s.long.Text(output)))
	})
}

func (s *threadSelection) pick(message bulk.Message) {
	s.messages[message.Doc] = message.Thread
	for _, link := range s.long.RunsOf(message.Doc) {
		if s.Record(link.Row).ID == link.Run {
			s.rows[link.Row] = true
		}
	}
}

// pickQuotes adds the messages that quote a command of which no run will be left. A short one may be a common word.
func (s *threadSelection) pickQuotes(doomed Doomed) {
	const shortest = 8
	quotes := slices.DeleteFunc(slices.Clone(doomed.vanishing), func(command string) bool { return len(command) < shortest })
	if len(quotes) == 0 {
		return
	}
	holds := func(text string) bool {
		return slices.ContainsFunc(quotes, func(quote string) bool { return strings.Contains(text, quote) })
	}
	for id, title := range s.long.Titles() {
		if holds(title) {
			s.titles[id] = true
		}
	}
	for message := range s.candidates(quotes, false, func(bulk.Thread) bool { return true }) {
		if (message.Role != ToolRole || s.long.RunsOf(message.Doc) == nil) && s.messageHolds(message, holds, false) {
			s.messages[message.Doc] = message.Thread
		}
	}
}

// finish adds the messages of the picked runs, and sums up by thread.
func (s *threadSelection) finish(doomed *Doomed) {
	for _, row := range doomed.rows {
		if message, _ := s.long.MessageOfRun(row); message.Doc != 0 {
			s.messages[message.Doc] = message.Thread
		}
	}
	counts := map[timeline.ID]int{}
	for _, thread := range s.messages {
		counts[thread]++
	}
	narrowed := s.Text != "" || s.criteria.needsTime() || s.criteria.needsStatus()
	for id := range s.titles {
		counts[id] += 0
	}
	for id := range s.named {
		if !narrowed && s.criteria.admitsThread(s.thread(id)) {
			counts[id] += 0 // a fork may have no message of its own
		}
	}
	for id, count := range counts {
		whole := !narrowed || count > 0
		for message := range s.long.MessagesFrom(id, 1) {
			if _, picked := s.messages[message.Doc]; !picked && (message.Thread == id || narrowed || len(s.IDs) > 0 && !s.named[id]) {
				whole = false
				break
			}
		}
		if doomed.Threads = append(doomed.Threads, DoomedThread{s.shown(s.thread(id)), count, whole}); whole {
			doomed.inThreads.Threads = append(doomed.inThreads.Threads, id)
		}
	}
	slices.SortFunc(doomed.Threads, func(a, b DoomedThread) int { return cmp.Compare(b.Updated.Value, a.Updated.Value) })
	doomed.Messages = len(s.messages)
	doomed.inThreads.Messages, doomed.inThreads.Titles = slices.Collect(maps.Keys(s.messages)), slices.Collect(maps.Keys(s.titles))
}
