package ingest

import (
	"errors"
	"slices"

	"nacre/internal/index"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/store/conversation"
	"nacre/internal/store/journal"
)

// Every search loads what the index lacks. Past the first figure that is worth a
// rebuild in the background; past the second it is worth waiting for one.
const (
	indexLagNoticed = 300
	indexLagSlow    = 10_000
)

// Tidy erases removed text from every file, and brings the index up to date.
func (in *Ingester) Tidy() error { return in.tidy(true) }

// tidy does as much as the caller should wait for, unless it is told to be thorough.
func (in *Ingester) tidy(thorough bool) error {
	state, err := in.state()
	if err != nil {
		return err
	}
	if conversation.Expire(in.Dirs, in.Config.Assistant.ConversationLife()); state.Unerased() {
		if err := conversation.Drop(in.Dirs); err != nil {
			return err
		}
	}
	lag := index.Lag(in.Dirs, state)
	switch {
	case !state.Unerased() && lag <= indexLagNoticed:
		return nil
	case !thorough && state.Unerased() && bulk.FileSize(in.Dirs) > smallBulk:
		return errLong
	case thorough, state.LastRow <= boundedRuns:
	case in.pace == Bounded, !state.Unerased() && lag <= indexLagSlow:
		return errLong
	}
	return in.exclusively("the index", func() error {
		if state, err = in.state(); err != nil || !state.Unerased() && index.Lag(in.Dirs, state) <= indexLagNoticed {
			return err // another process has just done it
		}
		in.progress("indexing", 0, 0)
		if err := index.Rebuild(in.Dirs, in.Store); err != nil || !state.Unerased() {
			return err
		}
		in.progress("erasing", 0, 0)
		journal.DropExpected(in.Dirs)
		journal.Sweep(in.Dirs, 0)
		if err := errors.Join(in.eraseMeaning(), in.Store.Erase()); err != nil {
			return err
		}
		// Trying again does not mend a damaged file of output, and would slow every search.
		outputErr := in.eraseOutput()
		if outputErr != nil && !errors.Is(outputErr, store.ErrDamaged) {
			return outputErr
		}
		return errors.Join(outputErr, in.Store.Write(func(tx *store.Tx) error {
			tx.SetErased(state.Removals)
			return nil
		}))
	})
}

// Maintain does all the work that there is, and checks the index's every byte.
func (in *Ingester) Maintain() (Report, error) {
	state, err := in.state()
	if err != nil {
		return Report{}, err
	}
	index.DropIfDamaged(in.Dirs, state)
	return in.FinishWork()
}

// FinishWork is Maintain without that check.
func (in *Ingester) FinishWork() (Report, error) {
	journal.Sweep(in.Dirs, orphanLife)
	in.thorough = true
	report, err := in.CatchUp()
	if err == nil && report.Blocked == nil {
		if err = in.CatchUpOutput(); err == nil {
			err = in.tidy(true) // storing output changed its runs
		}
	}
	return report, errors.Join(err, report.Blocked)
}

// Forget turns runs into tombstones. Tidy then erases their bytes.
func (in *Ingester) Forget(rows []int64) error {
	for batch := range slices.Chunk(rows, fullBatch) {
		if err := in.write(func(tx *store.Tx) { tx.Forget(batch) }); err != nil {
			return err
		}
	}
	return nil
}
