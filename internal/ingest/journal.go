package ingest

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"nacre/internal/scrub"
	"nacre/internal/source/histfile"
	"nacre/internal/store"
	"nacre/internal/store/journal"
	"nacre/internal/timeline"
)

// orphanLife is how long an end waits for a start that may still be on its way.
const orphanLife = 10 * time.Minute

// fold moves the journal into the store, and gives back the events that it could not.
func (in *Ingester) fold() (unfolded []journal.Filed, err error) {
	paths, err := journal.List(in.Dirs)
	if in.pace == Bounded && len(paths) > firstBatch {
		paths, err = paths[:firstBatch], errLong
	}
	var failure error
	for batch := range slices.Chunk(paths, firstBatch) {
		events := readEvents(batch)
		var waiting []journal.Filed
		if failure == nil && len(events) > 0 {
			failure = in.write(func(tx *store.Tx) { waiting = in.addEvents(tx, events) })
		}
		if failure != nil {
			unfolded, err = append(unfolded, events...), failure
			continue
		}
		for _, event := range events {
			if !slices.ContainsFunc(waiting, func(end journal.Filed) bool { return end.Path == event.Path }) || isOld(event.Path) {
				_ = os.Remove(event.Path) // folding it again would change nothing
			}
		}
	}
	return unfolded, err
}

func isOld(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() > orphanLife
}

func readEvents(paths []string) []journal.Filed {
	var events []journal.Filed
	for _, path := range paths {
		event, err := journal.Read(path)
		if errors.Is(err, journal.ErrDamaged) {
			_ = os.Remove(path)
		} else if err == nil {
			events = append(events, event)
		}
	}
	return events
}

// addEvents gives back the ends that have no start yet.
func (in *Ingester) addEvents(tx *store.Tx, events []journal.Filed) (waiting []journal.Filed) {
	source := tx.Source(timeline.Hook, scrub.Text{})
	var starts, ends, calls []store.Sighting
	historyFiles := map[string]string{}
	for _, event := range events {
		if event.End {
			continue
		}
		// The rules may have changed since the hook scrubbed it.
		seen := store.Sighting{
			Key: int64(event.Run), ID: event.Run, Shape: event.Shape, At: event.Start.Or(event.Ended).Value * 1000, Outcome: event.Outcome,
			Command: store.CommandRole.Scrub(in.Scrubber, event.Command), Details: store.ScrubDetails(in.Scrubber, &event.Details),
			Hidden: event.Hidden, Agent: event.Agent,
		}
		if !event.Agent {
			starts, historyFiles[event.HistoryFile] = append(starts, seen), event.Details.Shell
			continue
		}
		if seen.Key = event.Run.CallKey(); !event.Start.Known {
			seen.NotAfter = event.Ended
		}
		calls = append(calls, seen)
	}
	earliestFirst := func(a, b store.Sighting) int { return cmp.Compare(a.At, b.At) }
	tx.Add(source, slices.SortedFunc(slices.Values(starts), earliestFirst))
	if calls != nil {
		tx.Add(tx.Source(timeline.AgentHook, scrub.Text{}), slices.SortedFunc(slices.Values(calls), earliestFirst))
	}
	for _, event := range events {
		if !event.End {
			continue
		}
		if run := tx.Sighted(source, int64(event.Run)); run.Row == 0 {
			waiting = append(waiting, event)
		} else {
			ends = append(ends, store.Sighting{Key: int64(event.Run), At: run.At, Outcome: Completed(run.Outcome, event.Event)})
		}
	}
	tx.Add(source, ends)
	in.followHistoryFiles(tx, historyFiles)
	return waiting
}

// Completed gives a run's outcome with its end event applied.
func Completed(run timeline.Outcome, end journal.Event[string]) timeline.Outcome {
	run.Exit, run.Duration = end.Exit, end.Duration
	if !end.Duration.Known && end.Ended.Known && run.Start.Known {
		const rounding = 1000 // an end that is earlier still was timed by a clock that had been set back
		if took := end.Ended.Value - run.Start.Value; took > -rounding {
			run.Duration = timeline.Some(max(0, took))
		}
	}
	return run
}

// followHistoryFiles remembers where shells keep their history, by shell.
func (in *Ingester) followHistoryFiles(tx *store.Tx, shells map[string]string) {
	for path, shell := range shells {
		if !filepath.IsAbs(path) {
			continue
		}
		name := in.Scrubber.Name(histfile.RealPath(path))
		if saved := tx.File(name); !saved.Follow {
			tx.SaveFile(name, store.File{Format: shell, Follow: true, Cursor: saved.Cursor}, scrub.Text{})
		}
	}
}
