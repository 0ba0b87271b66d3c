package ingest

import (
	"errors"
	"slices"
	"time"

	"nacre/internal/background"
	"nacre/internal/source/histfile"
	"nacre/internal/store"
	"nacre/internal/store/journal"
)

// FileReport is what became of one file.
type FileReport struct {
	Path, Format string
	store.Tally
	Skipped []histfile.Skip
	Pending bool  // some of it is still to be read, by another process or a later call
	Err     error // why it cannot be read
}

// Report is what catching up did and did not get done.
type Report struct {
	Files []FileReport // only those with something to say
	// Unfolded are journal events that the store could not take yet.
	Unfolded []journal.Filed
	// Blocked is why the store could not be written to, if it could not.
	Blocked error
	// Threads is why some of agents' transcripts are still to be read, if they are.
	Threads error
}

// CatchUp brings in whatever is new. It fails only if the store cannot be read;
// anything less is in the report, so that the caller can still answer.
func (in *Ingester) CatchUp() (Report, error) {
	var report Report
	delegate := false
	step := func(err error) {
		switch {
		case errors.Is(err, errLong):
			delegate = true
		case err != nil && !errors.Is(err, errElsewhere) && report.Blocked == nil:
			report.Blocked = err
		}
	}
	step(in.rescrub())
	var err error
	report.Unfolded, err = in.fold()
	step(err)
	files, err := in.Followed()
	if err != nil {
		return report, err
	}
	for _, file := range files {
		result := FileReport{Path: file.Path, Format: file.Format}
		if stamp, _ := histfile.Stamp(file.Path); stamp == "" || stamp == file.Stamp && file.Problem == "" {
			continue
		} else if stamp == file.Stamp {
			result.Err = errors.New(file.Problem)
		} else if result.Pending = true; report.Blocked == nil {
			result, err = in.sync(file, false)
			step(err)
		}
		report.Files = append(report.Files, result)
	}
	step(in.catchUpThreads(&report))
	if report.Blocked == nil {
		step(in.tidy(in.thorough))
	}
	if !in.thorough && (errors.Is(in.watchOutput(), errLong) || in.wantsVectors()) {
		delegate = true
	}
	if errors.Is(report.Blocked, store.ErrDamaged) {
		return report, report.Blocked
	}
	if delegate {
		in.delegate()
	}
	return report, nil
}

// delegate starts the maintainer. If the store is empty it waits a moment for
// the newest runs, so that the very first answer has something in it.
func (in *Ingester) delegate() {
	if background.Maintain(in.Dirs) != nil {
		return
	}
	for deadline := time.Now().Add(500 * time.Millisecond); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if state, err := in.state(); err != nil || state.LastRow > 0 {
			return
		}
	}
}

// Followed lists the files to keep up with: those that the store remembers, and
// those in the usual places.
func (in *Ingester) Followed() ([]store.File, error) {
	var known []store.File
	err := in.Store.Read(func(tx *store.Tx) error {
		known = tx.Files()
		return nil
	})
	var followed []store.File
	if in.Config.History.Discover {
		for _, found := range histfile.Discover() {
			file := store.File{Path: found.Path, Format: found.Format}
			if i := slices.IndexFunc(known, func(other store.File) bool { return other.Path == found.Path }); i >= 0 {
				if file = known[i]; !file.Follow {
					file.Stamp, file.Format = "", found.Format // so that it is saved as followed
				}
				known = slices.Delete(known, i, i+1)
			}
			file.Follow = true
			followed = append(followed, file)
		}
		// Those that a hook or another environment named are shells' files, which go before copies.
		followed = append(slices.DeleteFunc(known, func(file store.File) bool { return !file.Follow }), followed...)
	}
	return followed, err
}

// Import reads the whole of a file, in a named format or else the one that it seems to have.
func (in *Ingester) Import(path, format string, follow bool) (FileReport, error) {
	if err := in.rescrub(); err != nil {
		return FileReport{}, err
	}
	if _, err := in.fold(); err != nil {
		return FileReport{}, err
	}
	return in.sync(store.File{Path: histfile.RealPath(path), Format: format, Follow: follow}, true)
}
