package ingest

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"time"

	"nacre/internal/scrub"
	"nacre/internal/source/histfile"
	"nacre/internal/sqlite"
	"nacre/internal/store"
	"nacre/internal/timeline"
)

// cursor is how far a file has been read. It is only ever a short cut: what it
// claims is checked against the store before it is believed.
type cursor struct {
	textCursor
	histfile.Resume
}

// job is one reading of one file.
type job struct {
	*Ingester
	file       *histfile.File
	name       scrub.Text // the path, as the store knows it
	whole      bool       // take no short cut
	readBefore bool
	cursor     cursor
	report     FileReport
	cleaner    *cleaner
}

// fileError is a fault of the file, as opposed to one of the store.
type fileError struct{ error }

func (e fileError) Unwrap() error { return e.error }

// sync reads what is new in a file. Its error is the store's; the file's own is in the report.
func (in *Ingester) sync(file store.File, whole bool) (FileReport, error) {
	j := &job{Ingester: in, name: in.Scrubber.Name(file.Path), whole: whole, cleaner: newCleaner(in.Scrubber)}
	j.report = FileReport{Path: file.Path, Format: file.Format}
	err := in.exclusively(j.name.String(), func() error { return j.run(file) })
	j.report.Pending = j.report.Pending || err != nil
	return j.report, err
}

func (j *job) run(file store.File) error {
	stamp, written := histfile.Stamp(file.Path)
	saved, err := j.savedFile()
	if err != nil || !j.whole && saved.Stamp == stamp && saved.Follow == file.Follow {
		return err // another process has just read it
	}
	j.readBefore = saved.Cursor != ""
	_ = json.Unmarshal([]byte(saved.Cursor), &j.cursor) // without one, everything is read
	err = j.read(file.Path, cmp.Or(file.Format, saved.Format))
	var problem scrub.Text
	if fault, ok := errors.AsType[fileError](err); ok && !errors.Is(err, errLong) {
		if sqlite.IsBusy(fault) && !j.whole {
			j.report.Pending = true
			return nil
		}
		j.report.Err, problem = fault, j.Scrubber.Output(fault.Error())
		if j.whole {
			return nil
		}
	} else if err != nil {
		return err
	} else if j.file.Database && time.Since(written).Abs() < 20*time.Millisecond {
		stamp = "" // a second write within the clock's tick would change neither its size nor its time
	}
	if saved.Follow && saved.Format != "" && file.Format != "" && file.Format != saved.Format && !file.Follow {
		return nil // one import in another format does not change how the file is followed
	}
	position, _ := json.Marshal(j.cursor) // plain numbers
	now := store.File{Format: j.report.Format, Follow: file.Follow || saved.Follow, Stamp: stamp, Cursor: string(position)}
	return j.write(func(tx *store.Tx) { tx.SaveFile(j.name, now, problem) })
}

func (j *job) savedFile() (saved store.File, err error) {
	err = j.Store.Read(func(tx *store.Tx) error {
		saved = tx.File(j.name)
		return nil
	})
	return saved, err
}

func (j *job) read(path, format string) (err error) {
	if j.file, err = histfile.Open(path, format); err != nil {
		return fileError{err}
	}
	defer j.file.Close()
	j.report.Format = j.file.Format.Name
	if j.file.Database {
		return j.readDatabase()
	}
	if !j.whole && j.file.Format.Shell != "" {
		if done, err := j.readTail(); done || err != nil {
			return err
		}
	}
	history, err := j.readText(0, j.file.Size)
	if err != nil {
		return err
	}
	return j.addHistory(history)
}

func (j *job) readText(from, to int64) (*histfile.History, error) {
	if j.pace == Bounded && to-from > boundedBytes && to-from <= histfile.MaxTextBytes {
		return nil, errLong
	}
	history, err := j.file.ReadText(from, to)
	if err != nil {
		return nil, fileError{err}
	}
	return history, j.joinLines(history)
}

func (j *job) readDatabase() error {
	since, limit := j.cursor.Resume, histfile.MaxEntries
	if j.whole {
		since = histfile.Resume{}
	}
	if j.pace == Bounded {
		limit = boundedRuns / 2
	}
	history, err := j.file.ReadDatabase(since, limit)
	if err != nil {
		return fileError{err}
	}
	j.cursor.Resume = history.Resume
	return j.addHistory(history)
}

func (j *job) addHistory(history *histfile.History) error {
	j.report.Skipped = history.Skipped
	for _, part := range history.Parts {
		var err error
		if part.Kind.Has(timeline.Sequences) {
			err = j.addSequence(part, history.End)
		} else {
			err = j.addKeyed(part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addKeyed adds entries that the store can recognise by their source's own keys.
func (j *job) addKeyed(part histfile.Part) error {
	plan := newPlan(part, j.file.Modified)
	plan.place(nil)
	var err error
	switch {
	case part.Kind.Has(timeline.Copies):
		err = j.scanning(func(tx *store.Tx) { j.findOriginals(tx, plan) })
	case part.Kind == timeline.Export:
		err = j.scanning(func(tx *store.Tx) {
			rows := tx.RowsByID()
			for i, entry := range part.Entries {
				plan.steps[i].row = rows[timeline.ID(entry.Key)]
			}
			j.adopt(tx, plan, nil)
		})
	}
	if err != nil {
		return err
	}
	return j.carryOut(plan)
}

// scanning runs work that reads every run, which a Bounded caller can afford only in a small store.
func (j *job) scanning(work func(*store.Tx)) error {
	return j.Store.Read(func(tx *store.Tx) error {
		if tx.State().LastRow > j.mostRuns() {
			return errLong
		}
		work(tx)
		return nil
	})
}

func (in *Ingester) mostRuns() int64 {
	if in.pace == Bounded {
		return boundedRuns
	}
	return math.MaxInt32
}
