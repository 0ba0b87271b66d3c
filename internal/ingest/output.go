package ingest

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"nacre/internal/scrub"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/store/capture"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

// Bulk opens the store of long text on first use, creating it if need be.
func (in *Ingester) Bulk() (_ *bulk.Store, err error) {
	if in.bulk != nil && in.bulk.Replaced() {
		_ = in.closeBulk()
	}
	if in.bulk == nil {
		if in.bulk, err = bulk.Open(in.Dirs); err != nil {
			return nil, err
		}
	}
	in.bulk.SetPatience(in.patience())
	return in.bulk, nil
}

func (in *Ingester) closeBulk() error {
	if in.bulk == nil {
		return nil
	}
	defer func() { in.bulk = nil }()
	return in.bulk.Close()
}

func (in *Ingester) readBulk(work func(*bulk.Tx) error) error {
	long, err := in.Bulk()
	if err != nil {
		return err
	}
	return long.Read(work)
}

// writeBulk looks at the runs only once it holds the lock. So whoever forgets a
// run, and then takes the lock, finds all the output that the run will ever have.
func (in *Ingester) writeBulk(work func(*bulk.Tx, *store.Tx)) error {
	long, err := in.Bulk()
	if err != nil {
		return err
	}
	return long.Write(func(tx *bulk.Tx) error {
		return in.Store.Read(func(runs *store.Tx) error {
			work(tx, runs)
			return nil
		})
	})
}

// RunOutput is what the run in a row printed, scrubbed by the rules in force.
type RunOutput struct {
	Row int64
	capture.Output
}

func (o RunOutput) bytes() int { return len(o.Head.Text.String()) + len(o.Tail.Text.String()) }

// readyOutput is an output made ready to store, which is work to do before taking a lock.
type readyOutput struct {
	bulk.Output
	text  fulltext.Document
	state timeline.Output
	masks int // by the user's patterns
}

func (in *Ingester) prepareOutput(output capture.Output) readyOutput {
	return readyOutput{
		Output: bulk.Output{Version: in.Scrubber.Version(), Facts: bulk.FactsOf(output)},
		text:   fulltext.Prepare(output.Head.Text, output.Tail.Text),
		masks:  store.UserMasks(output.Head.Text.String()) + store.UserMasks(output.Tail.Text.String()),
	}
}

func (o *readyOutput) place(run store.Record) {
	o.Doc, o.Run, o.Lasting = bulk.DocAt(run.At, run.Row), run.ID, run.Kinds.Has(timeline.Transcript)
}

func (o *readyOutput) kept() timeline.Output {
	if o.Lines == 0 {
		return timeline.Textless
	}
	return timeline.Kept
}

// AddOutputs stores output that was captured by itself, and not with a thread. Each replaces any
// that its run had. A forgotten run takes none, and one that is too old is marked expired.
func (in *Ingester) AddOutputs(outputs []RunOutput) error {
	if len(outputs) == 0 {
		return nil
	}
	batch, err := in.prepareResults(outputs)
	if err != nil {
		return err
	}
	oldest := in.OutputHorizon()
	err = in.writeBulk(func(tx *bulk.Tx, runs *store.Tx) {
		for i, output := range outputs {
			run, next := runs.Record(output.Row), &batch[i]
			switch next.place(run); {
			case run.Command == 0:
			case run.At < oldest && !next.Lasting:
				next.state = timeline.Expired
			default:
				next.state = next.kept()
			}
		}
		slices.SortStableFunc(batch, func(a, b readyOutput) int { return cmp.Compare(a.Doc, b.Doc) })
		for _, next := range batch {
			if next.state == timeline.Kept || next.state == timeline.Textless {
				tx.Put(next.Output, next.text)
			}
		}
	})
	if err != nil {
		return err
	}
	return in.write(func(tx *store.Tx) {
		for _, next := range batch {
			tx.SetOutput(next.Doc.Row(), next.state)
		}
	})
}

// OutputHorizon is the place on the timeline before which output has expired.
func (in *Ingester) OutputHorizon() int64 { return time.Now().Add(-in.outputLife()).UnixMicro() }

func (in *Ingester) outputLife() time.Duration {
	const century = 36_500
	return time.Duration(min(in.Config.Output.MaxAgeDays, century)) * 24 * time.Hour
}

// Printed makes an output of text that no recorder saw, such as an agent's tool
// result. It scrubs all of it, and only then leaves out the middle of a huge one.
func (in *Ingester) Printed(raw string) capture.Output {
	return in.printedWithin(raw, in.Config.Output.RunBytes())
}

func (in *Ingester) printedWithin(raw string, most int) (output capture.Output) {
	output.Head = capture.Lines[scrub.Text]{First: 1, Text: in.Scrubber.Output(timeline.ValidText(raw))}
	text, half := output.Head.Text.String(), most/2
	if len(text) <= 2*half {
		return output
	}
	const cut = "[nacre: the middle of this line was not kept]"
	head, tail := strings.ToValidUTF8(text[:half], ""), strings.ToValidUTF8(text[len(text)-half:], "")
	if end := strings.LastIndexByte(head, '\n'); end >= 0 {
		head = head[:end+1]
	} else {
		head += cut + "\n"
	}
	if start := strings.IndexByte(tail[:len(tail)-1], '\n'); start >= 0 {
		tail = tail[start+1:]
	} else {
		tail = cut + tail
	}
	output.MissingLines = max(0, fulltext.CountLines(text)-fulltext.CountLines(head)-fulltext.CountLines(tail))
	output.Head.Text = in.Scrubber.Output(head)
	output.Tail = capture.Lines[scrub.Text]{First: fulltext.CountLines(head) + output.MissingLines + 1, Text: in.Scrubber.Output(tail)}
	return output
}

// CatchUpOutput follows CatchUp, for a question about output. It gives the reason
// why something is left undone, unless a maintainer is seeing to it.
func (in *Ingester) CatchUpOutput() error {
	err := in.keepOutput()
	if errors.Is(err, errLong) {
		in.delegate()
	} else if !errors.Is(err, errElsewhere) {
		return err
	}
	return nil
}

// keepOutput stores finished captures, and does the upkeep that is due.
func (in *Ingester) keepOutput() error {
	if err := in.foldCaptures(); err != nil || !bulk.Exists(in.Dirs) {
		return err
	}
	return in.tidyOutput()
}

// watchOutput is all that catching up with history does about output. Captures can
// be read where they are, so it only calls the maintainer once they, or the new words of threads, pile up.
func (in *Ingester) watchOutput() error {
	const pile = 20
	if in.bulk != nil { // or no transcript was looked at
		err := in.bulk.Read(func(tx *bulk.Tx) error {
			if tx.UnlistedBytes() > mostUnlisted {
				return errLong
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if waiting, err := capture.List(in.Dirs); err != nil || len(waiting) < pile {
		return err
	}
	if finished, err := capture.Finished(in.Dirs); err != nil || len(finished) < pile {
		return err
	}
	return errLong
}
