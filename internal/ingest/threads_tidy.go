package ingest

import (
	"slices"
	"strings"

	"nacre/internal/scrub"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

// Said is a message's text. For a tool, Body is its result.
type Said[T any] struct{ Tool, Arguments, Body T }

// StoredMessage gives a message's text as it is stored, which may be by older rules than today's.
func StoredMessage(tx *bulk.Tx, message bulk.Message) Said[string] {
	whole := fulltext.Whole(tx.MessageTexts().Text(int64(message.Doc)))
	arguments := fulltext.Plain(whole).Lines(1, message.Head)
	return Said[string]{message.Tool, arguments, whole[len(arguments):]}
}

func scrubSaid(said Said[string], scrubber *scrub.Scrubber) (Said[scrub.Text], Said[string]) {
	clean := Said[scrub.Text]{scrubber.Name(said.Tool), scrubber.Output(store.CommandRole.Scrub(scrubber, said.Arguments).String()), scrubber.Output(said.Body)}
	return clean, Said[string]{clean.Tool.String(), clean.Arguments.String(), clean.Body.String()}
}

// ShownMessage gives a message's text, scrubbed again if the current rules have not seen it.
func (in *Ingester) ShownMessage(tx *bulk.Tx, message bulk.Message) Said[string] {
	said := StoredMessage(tx, message)
	if message.Version != in.Scrubber.Version() {
		_, said = scrubSaid(said, in.Scrubber)
	}
	return said
}

// ShownThread does the same for a thread's title and names.
func (in *Ingester) ShownThread(thread bulk.Thread) bulk.Thread {
	if thread.Version != in.Scrubber.Version() {
		thread.ThreadTexts = bulk.Plain(bulk.Scrubbed(thread.ThreadTexts, in.Scrubber))
	}
	return thread
}

func hasStaleThreads(tx *bulk.Tx, current versions) bool {
	for range tx.ThreadsScrubbedByOtherThan(current.all, current.settled.Version()) {
		return true
	}
	return false
}

// rescrubThreads brings threads up to the settled rules, one at a time.
func (in *Ingester) rescrubThreads(current versions) error {
	var stale []bulk.Thread
	version := current.settled.Version()
	err := in.readBulk(func(tx *bulk.Tx) error {
		stale = slices.Collect(tx.ThreadsScrubbedByOtherThan(current.all, version))
		return nil
	})
	for i := 0; err == nil && i < len(stale); i++ {
		in.progress("applying new scrubbing rules to threads", i, len(stale))
		for from := 1; err == nil && from > 0; {
			err = in.writeBulk(func(tx *bulk.Tx, _ *store.Tx) { from = rescrubMessages(tx, stale[i].ID, from, current) })
		}
	}
	return err
}

// rescrubMessages does a short step, and gives the number to go on from, or zero.
func rescrubMessages(tx *bulk.Tx, id timeline.ID, from int, current versions) (next int) {
	var batch []bulk.Message
	size, version := 0, current.settled.Version()
	for message := range tx.MessagesFrom(id, from) {
		if size > fullLoad {
			next = message.Number
			break
		}
		if message.Version != version && message.Version != current.all {
			batch, size = append(batch, message), size+1000+message.Bytes
		}
	}
	for _, message := range batch {
		var changed *bulk.MessageText
		before := StoredMessage(tx, message)
		if clean, after := scrubSaid(before, current.settled); after != before {
			changed = new(bulk.PrepareMessage(clean.Tool, clean.Arguments, clean.Body))
		}
		tx.RewriteMessage(message.Doc, changed, version)
	}
	if thread := tx.Thread(id); next == 0 {
		tx.RewriteThread(thread, bulk.Scrubbed(thread.ThreadTexts, current.settled), version)
	}
	return next
}

// previewThreads gives, for each title or message that a scrubber would change, the first such line.
func previewThreads(tx *bulk.Tx, scrubber *scrub.Scrubber) (changes []Change) {
	joined := func(t bulk.ThreadTexts[string]) string {
		return strings.Join([]string{t.Title, t.Dir, t.Project, t.Branch, t.Model, t.Session}, "\n")
	}
	for thread := range tx.ThreadsScrubbedByOtherThan(scrubber.Version(), scrubber.Version()) {
		changes = appendFirstChange(changes, joined(thread.ThreadTexts), joined(bulk.Plain(bulk.Scrubbed(thread.ThreadTexts, scrubber))), scrubber)
		for message := range tx.MessagesFrom(thread.ID, 1) {
			if message.Thread == thread.ID {
				before := StoredMessage(tx, message)
				_, after := scrubSaid(before, scrubber)
				changes = appendFirstChange(changes, before.Arguments+before.Body, after.Arguments+after.Body, scrubber)
			}
		}
	}
	return changes
}

// ThreadDoom is what to forget of threads.
type ThreadDoom struct {
	Threads  []timeline.ID // whose own messages are all among Messages
	Titles   []timeline.ID
	Messages []bulk.Doc
}

// ForgetThreads leaves tombstones. Tidy then erases the bytes.
func (in *Ingester) ForgetThreads(doom ThreadDoom) error {
	if len(doom.Threads)+len(doom.Titles)+len(doom.Messages) == 0 {
		return nil
	}
	// Counted as a removal before and after, so that neither a kill nor another's erasing leaves any of it.
	noteRemoval := func() error { return in.write(func(tx *store.Tx) { tx.Forget(nil) }) }
	if err := noteRemoval(); err != nil {
		return err
	}
	if err := in.forgetMessages(doom.Messages); err != nil {
		return err
	}
	err := in.writeBulk(func(tx *bulk.Tx, _ *store.Tx) {
		for _, id := range doom.Threads {
			tx.ForgetThread(id)
		}
		for _, id := range doom.Titles {
			tx.DropTitle(id)
		}
	})
	if err != nil {
		return err
	}
	return noteRemoval()
}

func (in *Ingester) forgetMessages(docs []bulk.Doc) error {
	slices.Sort(docs)
	done := 0
	for batch := range slices.Chunk(docs, firstBatch) {
		in.progress("removing messages", done, len(docs))
		done += len(batch)
		err := in.writeBulk(func(tx *bulk.Tx, _ *store.Tx) {
			for _, doc := range batch {
				tx.ForgetMessage(doc)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// IsForgotten reports whether a message's run has become a tombstone, as the message then must.
func IsForgotten(link bulk.Link, runs *store.Tx) bool {
	run := runs.Record(link.Row)
	return run.ID == link.Run && run.Command == 0
}

// removeOrphanMessages follows any removal from the runs.
func (in *Ingester) removeOrphanMessages() error {
	var orphans []bulk.Doc
	err := in.writeBulk(func(tx *bulk.Tx, runs *store.Tx) {
		for link := range tx.Links() {
			if IsForgotten(link, runs) {
				orphans = append(orphans, link.Doc)
			}
		}
	})
	if err != nil {
		return err
	}
	return in.forgetMessages(orphans)
}
