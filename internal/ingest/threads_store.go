package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"nacre/internal/scrub"
	"nacre/internal/sqlite"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

// ThreadsSource names the source of the commands in agents' transcripts. They are
// all one source, since a fork's copy of a command has the same key.
const ThreadsSource = "threads"

// The text in a load: little at first, so that a waiting server soon has the newest threads,
// and more as a long read goes on, since the index then has fewer pieces to merge.
const (
	firstLoad   = 256 << 10
	fullLoad    = 2 << 20
	largestLoad = 8 << 20
)

// load is what one transaction stores. Runs go in first, and a file's cursor last, with
// its messages. So whatever a kill interrupts is read again, and then found known.
type load struct {
	threads  []bulk.NewThread
	runs     []agentRun
	files    []bulk.Transcript
	bytes    int
	finished int   // files, with those of earlier loads
	removals int64 // in the store of runs, when these were added
}

// storeTranscripts works in three stages at once: reading and scrubbing, adding runs, and indexing text.
func (in *Ingester) storeTranscripts(todo []backlog) error {
	ctx, fail := context.WithCancelCause(context.Background())
	var stages sync.WaitGroup
	defer stages.Wait()
	defer fail(nil)
	send := func(to chan<- *load, next *load) bool {
		select {
		case to <- next:
			return true
		case <-ctx.Done():
			return false
		}
	}
	var runsInUse sync.Mutex
	var unfinished error
	scrubbed, added := make(chan *load), make(chan *load)
	stages.Go(func() {
		defer close(scrubbed)
		unfinished = in.scrubTranscripts(todo, func(next *load) bool { return send(scrubbed, next) })
	})
	stages.Go(func() {
		defer close(added)
		for next := range scrubbed {
			runsInUse.Lock()
			err := in.addAgentRuns(next)
			if runsInUse.Unlock(); err != nil {
				fail(err)
			}
			if err != nil || !send(added, next) {
				return
			}
		}
	})
	for next := range added {
		if err := in.addMessages(next, &runsInUse); err != nil {
			return err
		}
		if next.finished < len(todo) {
			in.progress("reading agents' transcripts", next.finished, len(todo))
			time.Sleep(2 * time.Millisecond) // lets a waiting writer in
		}
	}
	stages.Wait()
	return cmp.Or(context.Cause(ctx), unfinished)
}

// scrubTranscripts gives a reason if it leaves something that a later call can read.
func (in *Ingester) scrubTranscripts(todo []backlog, send func(*load) bool) (unfinished error) {
	host, _ := os.Hostname()
	s := threadScrubber{Ingester: in, host: in.Scrubber.Name(host), projects: map[string]string{}, names: map[string]scrub.Text{}}
	next, room, total := &load{}, firstLoad, 0
	for i := range todo {
		s.file = &todo[i]
		read := s.file.read
		var failure error
		for batch, err := range s.file.format.Read(s.file.path, read.Cursor) {
			if failure = err; err != nil {
				break
			}
			// A database's size, or a compressed file's, does not tell how much is new.
			if in.pace == Bounded && total+next.bytes > boundedTranscriptBytes {
				failure = errLong
				break
			}
			for _, thread := range batch.Threads {
				next.add(s.thread(thread))
			}
			read.Cursor = batch.Cursor
			read.Count(batch.Records, batch.Unknown)
			if next.bytes >= room {
				if next.files = append(next.files, read); !send(next) {
					return nil
				}
				next, room, total = &load{finished: i}, min(2*room, max(fullLoad, total/4), largestLoad), total+next.bytes
			}
		}
		switch {
		case errors.Is(failure, errLong), sqlite.IsBusy(failure):
			unfinished = errLong
		case errors.Is(failure, fs.ErrNotExist):
		case failure != nil:
			read.Stamp, read.Size, read.Problem = s.file.stamp, s.file.size, failure.Error()
		default:
			read.Stamp, read.Size, read.Problem = s.file.stamp, s.file.size, ""
		}
		next.files, next.finished = append(next.files, read), i+1
	}
	send(next)
	return unfinished
}

func (l *load) add(thread bulk.NewThread, runs []agentRun) {
	const overhead = 100
	l.threads, l.runs = append(l.threads, thread), append(l.runs, runs...)
	for i := range thread.Messages {
		l.bytes += overhead + thread.Messages[i].Bytes()
	}
	for _, run := range runs {
		if run.output != nil {
			l.bytes += run.output.text.Bytes
		}
	}
}

func (in *Ingester) addAgentRuns(l *load) error {
	if len(l.runs) == 0 {
		return nil
	}
	// Of two sightings of one command, the later knows more, unless it is a fork's early copy.
	places := make(map[int64]int, len(l.runs))
	runs := l.runs[:0]
	for _, run := range l.runs {
		if i, seen := places[run.Key]; !seen {
			places[run.Key], runs = len(runs), append(runs, run)
		} else if run.Exit.Known || !runs[i].Exit.Known {
			run.output, run.Output = cmp.Or(run.output, runs[i].output), cmp.Or(run.Output, runs[i].Output)
			if run.copied {
				run.Details, run.Hidden, run.inIgnoredDir, run.copied = runs[i].Details, runs[i].Hidden, runs[i].inIgnoredDir, runs[i].copied
			}
			runs[i] = run
		} else if run.inIgnoredDir && runs[i].copied {
			runs[i] = run
		}
	}
	slices.SortStableFunc(runs, func(a, b agentRun) int { return cmp.Compare(a.At, b.At) })
	sightings := make([]store.Sighting, len(runs))
	for i := range runs {
		sightings[i] = runs[i].Sighting
	}
	l.runs = runs
	return in.write(func(tx *store.Tx) {
		source := tx.Source(timeline.Transcript, scrub.Constant(ThreadsSource))
		for i := range runs {
			if runs[i].copied && tx.Sighted(source, runs[i].Key).Row != 0 {
				sightings[i].Details = timeline.Details[scrub.Text]{}
			} else if runs[i].inIgnoredDir {
				// A fork that was read first named its own directory, and so was let in.
				if copied := tx.Sighted(source, runs[i].Key); copied.Dir != 0 && !in.Policy.IgnoresDir(tx.Text(copied.Dir)) {
					tx.Forget([]int64{copied.Row})
				}
			}
		}
		tx.Add(source, sightings)
		for i := range runs {
			runs[i].record = tx.Record(sightings[i].Row)
		}
		l.removals = tx.State().Removals
	})
}

// supersedes reports whether a transcript's output should take the place of what is stored, if anything is.
func (o *readyOutput) supersedes(old bulk.Output, tx *bulk.Tx) bool {
	return !old.Lasting || old.Bytes != o.text.Bytes && o.masks >= store.UserMasks(fulltext.Whole(tx.Text(old)))
}

func (in *Ingester) addMessages(l *load, runsInUse *sync.Mutex) error {
	return in.bulk.Write(func(tx *bulk.Tx) error {
		writer := tx.WriteThreads(in.Scrubber.Version(), in.Policy.IgnoresDir)
		for i := range l.threads {
			writer.Add(&l.threads[i])
		}
		var outputs []*readyOutput
		var unwanted []int64
		for i := range l.runs {
			switch run := &l.runs[i]; {
			case run.record.Command == 0:
				writer.Withdraw(run.message)
			case !writer.Link(run.record.Row, run.record.ID, run.message):
				unwanted = append(unwanted, run.record.Row)
			case run.output != nil && run.record.Output != timeline.Expired:
				run.output.place(run.record)
				if old, _ := tx.Output(run.record.ID); run.output.supersedes(old, tx) {
					outputs = append(outputs, run.output)
				}
			}
		}
		for _, file := range l.files {
			tx.SaveTranscript(file, store.ProseRole.Scrub(in.Scrubber, file.Problem))
		}
		writer.Flush()
		slices.SortFunc(outputs, func(a, b *readyOutput) int { return cmp.Compare(a.Doc, b.Doc) })
		for _, output := range outputs {
			tx.Put(output.Output, output.text)
		}
		if len(l.runs) == 0 {
			return nil
		}
		// If one of these runs was forgotten since it was added, the erasing has to be done again.
		runsInUse.Lock()
		defer runsInUse.Unlock()
		if state, err := in.state(); err != nil || state.Removals == l.removals && unwanted == nil {
			return err
		}
		return in.write(func(runs *store.Tx) { runs.Forget(unwanted) })
	})
}
