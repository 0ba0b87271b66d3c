// Package recall answers questions about the record, with plain values.
//
// Every question first catches up with the sources, and comes back with notes on
// whatever kept the answer from being complete.
package recall

import (
	"errors"
	"slices"
	"sync"

	"nacre/internal/config"
	"nacre/internal/index"
	"nacre/internal/ingest"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/timeline"
)

// Memory is a store with its index. It is safe for concurrent use.
type Memory struct {
	mutex    sync.Mutex
	ingester *ingest.Ingester
	index    *index.Index
	pace     ingest.Pace
	report   *ingest.Report // of the last catching up
}

// New opens nothing yet, so that a server can start whatever state the store is in.
func New(dirs config.Dirs, pace ingest.Pace) *Memory {
	return &Memory{ingester: ingest.New(dirs, pace), index: index.New(dirs), pace: pace}
}

// OnProgress names a function that hears how long jobs are going.
func (m *Memory) OnProgress(hear func(job string, done, total int)) { m.ingester.Progress = hear }

// WatchTranscripts is for a server, which then need not look at every agent's transcript at every call.
func (m *Memory) WatchTranscripts() { m.ingester.WatchTranscripts() }

// Close lets go of the files.
func (m *Memory) Close() error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.index.Close()
	return m.ingester.Close()
}

// view is one snapshot of the store, with the index brought up to it.
type view struct {
	*store.Tx
	ingester     *ingest.Ingester
	index        *index.Index
	text         func(store.TextID) string
	unsaved      map[int64]timeline.Run // by row
	unsavedTexts map[string]store.TextID
	captured     map[int64]timeline.ID // see captures
	long         *bulk.Store           // nil until it is needed
	longTx       *bulk.Tx              // while readBulk runs
	notes        []string
	pending      bool
	semantic     bool // search by meaning is on
}

// mostUnindexed keeps a server's memory small while a long import outruns the index.
const mostUnindexed = 20_000

// look catches up, unless the last look will do, and runs a question on the result.
func (m *Memory) look(catchUp bool, question func(*view) error) (notes []string, err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for range 2 {
		if catchUp || m.report == nil {
			if err := m.catchUp(); err != nil {
				return nil, err
			}
		}
		err = m.index.Guard(func() (err error) {
			notes, err = m.lookOnce(question)
			return err
		})
		if !errors.Is(err, index.ErrDamaged) {
			break
		}
		catchUp = true
	}
	return notes, err
}

func (m *Memory) catchUp() error {
	m.report = nil
	if err := m.ingester.Reload(); err != nil {
		return err
	}
	report, err := m.ingester.CatchUp()
	if err == nil {
		m.report = &report
	}
	return err
}

func (m *Memory) lookOnce(question func(*view) error) (notes []string, err error) {
	err = m.ingester.Store.Read(func(tx *store.Tx) error {
		limit := tx.State().LastRow + tx.State().LastChange
		if m.pace == ingest.Bounded {
			limit = mostUnindexed
		}
		behind := m.index.Refresh(tx, limit)
		v := &view{Tx: tx, ingester: m.ingester, index: m.index, text: m.ingester.Shown(tx), unsavedTexts: map[string]store.TextID{}}
		v.addUnsaved(m.report.Unfolded, m.ingester.Scrubber)
		v.notes, v.semantic = m.notes(tx, behind), m.ingester.Config.Semantic.Enabled
		v.pending = behind > 0 || slices.ContainsFunc(m.report.Files, func(file ingest.FileReport) bool { return file.Pending })
		if m.report.Threads != nil {
			v.notes, v.pending = append(v.notes, m.report.Threads.Error()), true
		}
		if err := question(v); err != nil {
			return err
		}
		notes = v.notes
		return nil
	})
	return notes, err
}

// run gives the run in a row, unless it has been forgotten since the index saw it.
func (v *view) run(row int64) (timeline.Run, bool) {
	if run, ok := v.unsaved[row]; ok {
		return v.withOutput(row, run), true
	}
	record := v.Record(row)
	return v.withOutput(row, record.Run(v.text)), record.Command != 0
}
