// Package ingest catches the store up with its sources: the journal, history
// files and other tools' databases. It also does the upkeep that follows from
// that: scrubbing again, erasing and rebuilding the index.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"nacre/internal/config"
	"nacre/internal/index/meaning"
	"nacre/internal/privacy"
	"nacre/internal/safefile"
	"nacre/internal/scrub"
	"nacre/internal/source/histfile"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
)

// Pace says how long a caller can wait.
type Pace int

const (
	// Finish does all the work, however long it takes.
	Finish Pace = iota
	// Bounded does what takes a moment, and leaves the rest to a detached maintainer.
	Bounded
)

// What a Bounded caller takes on by itself.
const (
	boundedBytes = 2 << 20
	boundedRuns  = 30_000
)

// errLong means that a Bounded caller must leave a job to the maintainer.
var errLong = histfile.ErrLarge

// Ingester is the writing side of a store. It serves one goroutine at a time.
type Ingester struct {
	Dirs     config.Dirs
	Config   config.Config
	Store    *store.Store
	Policy   *privacy.Policy
	Scrubber *scrub.Scrubber
	// Progress, if set, hears how a long job is going.
	Progress func(job string, done, total int)

	pace        Pace
	patient     bool
	thorough    bool // this process is the maintainer, and delegates nothing
	configStamp string
	settled     settledRules
	follower    follower
	meaning     *meaning.Index // nil until it is needed
	bulk        *bulk.Store    // nil until it is needed
}

// New opens nothing: call Reload before anything else.
func New(dirs config.Dirs, pace Pace) *Ingester { return &Ingester{Dirs: dirs, pace: pace} }

// Reload opens the store, creating it if need be, and follows whatever has changed
// under a long-running process: the settings, a pause, or the store's very file.
func (in *Ingester) Reload() error {
	stamp, _ := histfile.Stamp(in.Dirs.ConfigFile())
	if in.Scrubber == nil || stamp != in.configStamp {
		cfg, err := config.Load(in.Dirs)
		if err != nil {
			return err
		}
		scrubber, err := scrub.New(scrub.Rules(cfg.Scrub))
		if err != nil {
			return err
		}
		in.Config, in.Scrubber, in.configStamp, in.settled = cfg, scrubber, stamp, settledRules{}
	}
	var err error
	if in.Policy, err = privacy.Load(in.Dirs, in.Config.History); err != nil {
		return err
	}
	if in.Store != nil && in.Store.Replaced() {
		_ = in.Close()
	}
	if in.Store == nil {
		if in.Store, err = store.Open(in.Dirs); err != nil {
			return err
		}
		in.Store.SetPatience(in.patience())
	}
	return nil
}

// Close closes the store; Reload opens it again.
func (in *Ingester) Close() error {
	if in.Store == nil {
		return nil
	}
	defer func() { in.Store = nil }()
	in.follower.stop()
	if in.meaning != nil {
		in.meaning.Close()
	}
	return errors.Join(in.closeBulk(), in.Store.Close())
}

// patience is how long to wait for another writer. A one-shot command outlasts any one batch.
func (in *Ingester) patience() time.Duration {
	switch {
	case in.patient:
		return 10 * time.Second
	case in.pace == Bounded:
		return 30 * time.Millisecond
	}
	return 750 * time.Millisecond
}

// BePatient is for a job that is all writing, and has no other answer to give. It gives a way to undo it.
func (in *Ingester) BePatient() (undo func()) {
	set := func(patient bool, pace Pace) {
		in.patient, in.pace = patient, pace
		in.Store.SetPatience(in.patience())
	}
	pace := in.pace
	set(true, Finish)
	return func() { set(false, pace) }
}

func (in *Ingester) progress(job string, done, total int) {
	if in.Progress != nil {
		in.Progress(job, done, total)
	}
}

// errElsewhere means that another process is at the same job.
var errElsewhere = errors.New("another nacre process is working on it")

// exclusively runs a job that two processes should not do at once. The lock dies
// with its holder; a holder that is merely stopped is given up on.
func (in *Ingester) exclusively(job string, work func() error) error {
	name := fnv.New32a()
	_, _ = name.Write([]byte(job))
	dir := filepath.Join(in.Dirs.Data, "locks")
	if err := os.MkdirAll(dir, safefile.DirMode); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, fmt.Sprintf("%03x", name.Sum32()>>20)), flock.SetPermissions(safefile.FileMode))
	defer lock.Close()
	var before store.State
	for idle := 0; ; idle++ {
		wait := in.patience()
		if in.pace == Bounded {
			wait = time.Millisecond
		}
		ctx, cancel := context.WithTimeout(context.Background(), wait)
		locked, err := lock.TryLockContext(ctx, 5*time.Millisecond)
		cancel()
		if locked {
			return work()
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		if now, _ := in.state(); now != before {
			before, idle = now, 0
		}
		if in.pace == Bounded || idle >= 8 {
			return errElsewhere
		}
	}
}

func (in *Ingester) state() (state store.State, err error) {
	err = in.Store.Read(func(tx *store.Tx) error {
		state = tx.State()
		return nil
	})
	return state, err
}
