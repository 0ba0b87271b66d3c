package recall

import (
	"errors"
	"fmt"

	"nacre/internal/ingest"
	"nacre/internal/store/bulk"
	"nacre/internal/store/capture"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

// lookAtOutput is look, after catching up with output too.
func (m *Memory) lookAtOutput(catchUp bool, question func(*view) error) ([]string, error) {
	var blocked error
	if catchUp {
		m.mutex.Lock()
		err := m.catchUp()
		if err == nil && m.report.Blocked == nil {
			blocked = m.ingester.CatchUpOutput()
		}
		m.mutex.Unlock()
		if err != nil {
			return nil, err
		}
	}
	notes, err := m.look(false, question)
	if blocked != nil {
		notes = append(notes, fmt.Sprintf("storing the newest output is pending, because %v", blocked))
	}
	return notes, err
}

// captures maps rows to the names of their captures: output that is still being
// printed, or has not reached the lasting store.
func (v *view) captures() map[int64]timeline.ID {
	if v.captured != nil {
		return v.captured
	}
	v.captured = map[int64]timeline.ID{}
	names, _ := capture.List(v.ingester.Dirs) // storing them reports a failure
	for _, found := range ingest.RunsOf(v.Tx, names) {
		for row, run := range v.unsaved {
			if run.ID == found.Name {
				v.captured[row] = found.Name
			}
		}
		if found.Command != 0 {
			v.captured[found.Row] = found.Name
		}
	}
	return v.captured
}

// withOutput brings what a run's record says of its output up to the moment.
func (v *view) withOutput(row int64, run timeline.Run) timeline.Run {
	if run.Output == timeline.Kept && !run.InThread && run.Start.Known && run.Start.Value*1000 < v.ingester.OutputHorizon() {
		run.Output = timeline.Expired
	} else if name, found := v.captures()[row]; found && capture.GlanceAt(v.ingester.Dirs, name).Bytes > 0 {
		run.Output = timeline.Kept
	}
	return v.withOrigin(row, run)
}

// printed is an output that can be read.
type printed struct {
	bulk.Facts
	running bool
	text    fulltext.Text
}

// capturedOutput gives nil if the run has no capture.
func (v *view) capturedOutput(row int64) (*printed, error) {
	name, found := v.captures()[row]
	if !found {
		return nil, nil
	}
	output, err := capture.Show(v.ingester.Dirs, name, v.ingester.Scrubber)
	if errors.Is(err, capture.ErrNone) {
		return nil, nil
	}
	return &printed{bulk.FactsOf(output), output.Running, fulltext.Plain(output.Head.Text.String() + output.Tail.Text.String())}, err
}

// storedOutput gives nil if the lasting store has none for the run.
func (v *view) storedOutput(tx *bulk.Tx, run timeline.Run) *printed {
	output, found := tx.Output(run.ID)
	if !found || run.Output == timeline.Expired {
		return nil
	}
	return &printed{Facts: output.Facts, text: v.ingester.ShownOutput(tx, output)}
}

// readBulk does nothing if nothing was ever stored. It may be nested.
func (v *view) readBulk(work func(*bulk.Tx) error) (err error) {
	switch {
	case v.longTx != nil:
		return work(v.longTx)
	case v.long == nil && !bulk.Exists(v.ingester.Dirs):
		return nil
	case v.long == nil:
		if v.long, err = v.ingester.Bulk(); err != nil {
			return err
		}
	}
	defer func() { v.longTx = nil }()
	return v.long.Read(func(tx *bulk.Tx) error {
		v.longTx = tx
		return work(tx)
	})
}

// errOutputOff is the answer where there is no output because none is being kept.
var errOutputOff = errors.New("keeping what commands print is off; to turn it on, the user runs: nacre config enable output")
