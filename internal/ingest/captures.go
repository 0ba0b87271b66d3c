package ingest

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"nacre/internal/scrub"
	"nacre/internal/store"
	"nacre/internal/store/capture"
	"nacre/internal/timeline"
)

// What a Bounded caller stores by itself, and what anyone stores in one batch.
const (
	boundedCaptures     = 50
	boundedCaptureBytes = 128 << 10
	captureBatch        = 1000
	outputBatchBytes    = 4 << 20
)

// Captured is a capture with its run. The capture's name is the hook's id for the
// run, which is not the run's own if a history file saw it first.
type Captured struct {
	Name timeline.ID
	store.Record
}

// RunsOf finds the runs of captures, oldest first. Row is zero where the store has none yet.
func RunsOf(tx *store.Tx, names []timeline.ID) []Captured {
	if len(names) == 0 {
		return nil
	}
	hook, _ := tx.FindSource(timeline.Hook, scrub.Text{})
	agents, _ := tx.FindSource(timeline.AgentHook, scrub.Text{})
	captures := make([]Captured, len(names))
	for i, name := range names {
		if captures[i] = (Captured{name, tx.Sighted(hook, int64(name))}); captures[i].Row == 0 {
			captures[i].Record = tx.Sighted(agents, name.CallKey())
		}
	}
	slices.SortFunc(captures, func(a, b Captured) int { return cmp.Compare(a.At, b.At) })
	return captures
}

// foldCaptures moves finished captures into the lasting store. Each is removed only
// once it is there, so after a kill it is merely stored again.
func (in *Ingester) foldCaptures() error {
	names, err := capture.Finished(in.Dirs)
	if err != nil || len(names) == 0 {
		return err
	}
	return in.exclusively("captures", func() error {
		var captures []Captured
		err := in.Store.Read(func(tx *store.Tx) error {
			captures = RunsOf(tx, names)
			return nil
		})
		if err != nil {
			return err
		}
		if in.pace == Bounded && !in.fewAndSmall(captures) {
			return errLong
		}
		for done := 0; done < len(captures); {
			in.progress("storing output", done, len(captures))
			count, err := in.foldBatch(captures[done:min(done+captureBatch, len(captures))])
			if err != nil {
				return err
			}
			done += count
		}
		return nil
	})
}

func (in *Ingester) fewAndSmall(captures []Captured) bool {
	if len(captures) > boundedCaptures {
		return false
	}
	size := 0
	for _, captured := range captures {
		size += capture.GlanceAt(in.Dirs, captured.Name).Bytes
	}
	return size <= boundedCaptureBytes
}

// foldBatch deals with the first few captures, and says how many.
func (in *Ingester) foldBatch(captures []Captured) (count int, err error) {
	var outputs []RunOutput
	var spent []timeline.ID
	for size := 0; count < len(captures) && size < outputBatchBytes; count++ {
		captured := captures[count]
		if captured.Row == 0 && time.Since(capture.GlanceAt(in.Dirs, captured.Name).Changed).Abs() < orphanLife {
			continue // its start may still be on its way
		}
		if spent = append(spent, captured.Name); captured.Command == 0 {
			continue
		}
		output, err := capture.Read(in.Dirs, captured.Name, in.Scrubber)
		if errors.Is(err, capture.ErrNone) {
			continue
		} else if err != nil {
			return 0, err
		}
		outputs = append(outputs, RunOutput{captured.Row, output})
		size += outputs[len(outputs)-1].bytes()
	}
	err = in.AddOutputs(outputs)
	for _, name := range spent {
		if err == nil {
			err = capture.Remove(in.Dirs, name)
		}
	}
	return count, err
}

// purgeCaptures erases what forgotten runs printed from captures and panes, and the directories that no run has any more.
func (in *Ingester) purgeCaptures() error {
	return in.Store.Read(func(tx *store.Tx) error {
		err := capture.Purge(in.Dirs, func(name timeline.ID) bool {
			run := RunsOf(tx, []timeline.ID{name})[0]
			return run.Row != 0 && run.Command == 0
		})
		return errors.Join(err, capture.PurgeDirs(in.Dirs, func(dir string) bool { return tx.FindText(store.NameRole, dir) == 0 }))
	})
}
