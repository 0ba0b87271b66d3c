package ingest

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"nacre/internal/index/meaning"
	"nacre/internal/safefile"
	"nacre/internal/store"
)

// embeddingLock saves two maintainers from making the same vectors. It would do no harm if they did.
func (in *Ingester) embeddingLock() *flock.Flock {
	return flock.New(filepath.Join(in.Dirs.Data, "vectors.lock"), flock.SetPermissions(safefile.FileMode))
}

func (in *Ingester) isEmbedding() bool {
	lock := in.embeddingLock()
	defer lock.Close()
	free, err := lock.TryLock()
	return !free && err == nil
}

// MaintainMeaning checks the files of search by meaning, and makes every missing vector. If the
// user awaits it, it takes every core; if not it takes few, and gives way to a maintainer that does.
func (in *Ingester) MaintainMeaning(ctx context.Context, awaited bool) error {
	if !in.Config.Semantic.Enabled {
		return nil
	}
	lock := in.embeddingLock()
	defer lock.Close()
	cores, goOn := runtime.GOMAXPROCS(0), func() bool { return true }
	if !awaited {
		cores, goOn = max(1, cores/4), func() bool {
			_ = lock.Unlock()
			time.Sleep(2 * time.Millisecond)
			alone, _ := lock.TryLock()
			return alone && in.Reload() == nil && in.Config.Semantic.Enabled
		}
	} else if err := lock.Lock(); err != nil {
		return err
	}
	if err := in.markOffered(); err != nil || !goOn() {
		return err
	}
	for err := in.CheckMeaning(); ; err = in.Describe(true) {
		if err == nil {
			err = in.Meaning().MissingModel()
		}
		if err == nil {
			err = in.embed(ctx, cores, goOn)
		}
		if !errors.Is(err, meaning.ErrReplaced) {
			return err
		}
	}
}

// CheckMeaning reads every byte of the model, the pages and the descriptions, and remakes what is damaged or behind.
func (in *Ingester) CheckMeaning() error {
	if _, _, _, err := in.wordsLag(); err != nil { // opens the files
		return err
	}
	in.Meaning().DropDamaged()
	return in.Describe(true)
}

func (in *Ingester) markOffered() error {
	return in.Store.Write(func(tx *store.Tx) error {
		if mark := tx.Meaning(); mark.Offered != tx.State().LastText {
			tx.SetMeaning(store.MeaningMark{Generation: mark.Generation, Offered: tx.State().LastText})
		}
		return nil
	})
}

// PlanVectors says which vectors are missing.
func (in *Ingester) PlanVectors(verify bool) (plan meaning.Plan, err error) {
	err = in.Store.Read(func(tx *store.Tx) (err error) {
		plan, err = in.Meaning().Plan(tx, verify)
		return err
	})
	return plan, err
}

// embed works a batch at a time, each saved as it is done, for as long as goOn says.
func (in *Ingester) embed(ctx context.Context, cores int, goOn func() bool) error {
	const batchPerCore = 32
	before, err := in.state()
	if err != nil {
		return err
	}
	plan, err := in.PlanVectors(true)
	for err == nil && len(plan.Tasks) > 0 && goOn() {
		if len(plan.Tasks) > fewVectors {
			in.progress("making vectors", plan.Done, plan.Done+len(plan.Tasks))
		}
		batch := plan.Tasks[:min(batchPerCore*cores, len(plan.Tasks))]
		commands := make([]string, len(batch))
		err = in.Store.Read(func(tx *store.Tx) error {
			// New commands go before the old ones that are left.
			if !in.Meaning().Follows(tx, &plan) || tx.State().LastText-before.LastText > fewVectors {
				return meaning.ErrReplaced
			}
			shown := in.Shown(tx)
			for i, task := range batch {
				commands[i] = shown(task.Command)
			}
			return nil
		})
		if err == nil {
			err = in.meaning.Embed(ctx, meaning.Embedder{Scrubber: in.Scrubber, Cores: cores}, &plan, commands)
		}
	}
	return err
}
