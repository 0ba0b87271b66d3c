package ingest

import (
	"slices"
	"time"

	"nacre/internal/scrub"
	"nacre/internal/source/histfile"
	"nacre/internal/store"
	"nacre/internal/timeline"
)

// A batch holds the write lock for about a tenth of a second. The first is small
// so that a waiting server soon has the newest runs.
const (
	firstBatch = 2_000
	fullBatch  = 20_000
	batchBytes = 16 << 20
)

// cleaner scrubs each distinct text of a file once.
type cleaner struct {
	scrubber *scrub.Scrubber
	commands map[string]cleanCommand
	extras   map[*histfile.Extra]*timeline.Details[scrub.Text]
}

type cleanCommand struct {
	text  scrub.Text
	shape timeline.Shape
}

func newCleaner(scrubber *scrub.Scrubber) *cleaner {
	return &cleaner{scrubber, map[string]cleanCommand{}, map[*histfile.Extra]*timeline.Details[scrub.Text]{}}
}

func (c *cleaner) command(raw string) cleanCommand {
	clean, known := c.commands[raw]
	if !known {
		clean = cleanCommand{c.scrubber.Command(raw), timeline.ShapeOf(raw)}
		c.commands[raw] = clean
	}
	return clean
}

func (c *cleaner) details(raw *histfile.Extra) timeline.Details[scrub.Text] {
	if c.extras[raw] == nil {
		c.extras[raw] = new(store.ScrubDetails(c.scrubber, &raw.Details))
	}
	return *c.extras[raw]
}

// carryOut adds a plan's new entries, newest first, in batches that each commit
// by themselves. Whatever a kill interrupts, the next reading finds still to do.
func (j *job) carryOut(p *plan) error {
	var todo []int
	for i, step := range p.steps {
		if step.old == isNew {
			todo = append(todo, i)
		}
	}
	if len(todo) > boundedRuns {
		if j.pace == Bounded {
			return errLong
		}
		if err := j.Store.ExpectBulk(); err != nil {
			return err
		}
	}
	// The next batch is scrubbed while this one is written.
	batches, stop := make(chan []store.Sighting), make(chan struct{})
	defer func() {
		close(stop)
		for range batches { //nolint:revive // waits for the goroutine to let go of the cleaner
		}
	}()
	go func() {
		defer close(batches)
		for rest, size := todo, firstBatch; len(rest) > 0; size = fullBatch {
			batch := j.lastSightings(p, rest, size)
			rest = rest[:len(rest)-len(batch)]
			select {
			case batches <- batch:
			case <-stop:
				return
			}
		}
	}()
	done := 0
	for batch := range batches {
		var tally store.Tally
		if err := j.write(func(tx *store.Tx) { tally = tx.Add(tx.Source(p.Kind, j.name), batch) }); err != nil {
			return err
		}
		j.report.Tally = j.report.Plus(tally)
		if done += len(batch); done < len(todo) {
			j.progress("importing "+j.name.String(), done, len(todo))
			time.Sleep(3 * time.Millisecond) // lets a waiting writer in
		}
	}
	return nil
}

// lastSightings makes one batch from the end of todo, in the file's order.
func (j *job) lastSightings(p *plan, todo []int, most int) []store.Sighting {
	batch := make([]store.Sighting, 0, min(most+100, len(todo)))
	size := 0
	for _, i := range slices.Backward(todo) {
		entry, step := &p.Entries[i], p.steps[i]
		// Entries of one second go in together: equal ones could not be put back in order after a kill.
		sameSecond := len(batch) > 0 && entry.Start.Known && entry.Start == batch[len(batch)-1].Start
		if len(batch) >= most && !sameSecond || len(batch) >= 2*most || size > batchBytes {
			break
		}
		command := j.cleaner.command(entry.Command)
		sighting := store.Sighting{
			Key: step.key, Row: step.row, At: step.at, Command: command.text, Shape: command.shape,
			Outcome: entry.Outcome, Agent: entry.Agent, Details: j.cleaner.details(entry.Extra),
			Hidden: step.hidden || j.hides(entry),
		}
		if p.Kind == timeline.Export {
			sighting.ID = timeline.ID(entry.Key)
		}
		if !entry.Start.Known {
			sighting.NotAfter = timeline.Some(p.written.UnixMilli())
		}
		batch, size = append(batch, sighting), size+len(entry.Command)
	}
	slices.Reverse(batch)
	return batch
}

// hides takes an entry appended without a time to have run when its file was last written.
func (j *job) hides(entry *histfile.Entry) bool {
	start := entry.Start
	if j.readBefore {
		start = start.Or(timeline.Some(j.file.Modified.UnixMilli()))
	}
	return j.Policy.Hides(entry.Command, entry.Dir, start)
}
