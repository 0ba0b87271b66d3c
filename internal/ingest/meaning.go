package ingest

import (
	"context"
	"errors"
	"io/fs"
	"runtime"

	"nacre/internal/background"
	"nacre/internal/index/meaning"
	"nacre/internal/store"
)

const (
	// wordsLagNoticed is how many new texts a search describes for itself before that is worth a rebuild.
	wordsLagNoticed = 150
	// boundedTexts is how many a Bounded caller indexes by itself.
	boundedTexts = 5000
	// fewVectors is how many a search makes by itself. A maintainer is started before there are more to make.
	fewVectors = 16
)

// Meaning gives the files of search by meaning, as the settings now name them.
func (in *Ingester) Meaning() *meaning.Index {
	if in.meaning == nil {
		in.meaning = meaning.New(in.Dirs)
	}
	in.meaning.Load(in.Config)
	return in.meaning
}

// wantsVectors reads only the store. A model server is left alone until a search by meaning or the user asks.
func (in *Ingester) wantsVectors() (wanted bool) {
	if settings := in.Config.Semantic; settings.Enabled && settings.ServerModel == "" {
		_ = in.Store.Read(func(tx *store.Tx) error { // the search itself reports a store that cannot be read
			wanted = tx.State().LastText-tx.Meaning().Offered > fewVectors
			return nil
		})
	}
	return wanted
}

const wordsJob = "descriptions"

// eraseMeaning leaves no vector or keyword of a removed command, whether or not the feature is on.
func (in *Ingester) eraseMeaning() error {
	if !in.Config.Semantic.Enabled && !meaning.HasFiles(in.Dirs) {
		return nil
	}
	return in.exclusively(wordsJob, func() error {
		if in.Meaning().Rebuild(in.Store) == nil {
			return nil
		}
		if err := meaning.Erase(in.Dirs, ""); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

func (in *Ingester) wordsLag() (lag, texts int64, usable bool, err error) {
	err = in.Store.Read(func(tx *store.Tx) error {
		lag, usable = in.Meaning().Lag(tx)
		texts = tx.State().LastText
		return nil
	})
	return lag, texts, usable, err
}

// Describe prepares the model and the pages if they are on this machine, and indexes
// descriptions. It does what the caller should wait for, unless it is told to be thorough.
func (in *Ingester) Describe(thorough bool) error {
	jobs := in.Meaning().Unprepared()
	lag, texts, usable, err := in.wordsLag()
	switch {
	case err != nil, len(jobs) == 0 && usable && lag <= wordsLagNoticed:
		return err
	case thorough:
	case len(jobs) == 0 && usable && lag <= meaning.MostRecent, in.pace == Bounded && (len(jobs) > 0 || texts > boundedTexts):
		return errLong
	}
	return in.exclusively(wordsJob, func() (failure error) {
		in.progress("describing commands", 0, 0)
		for _, job := range in.Meaning().Unprepared() {
			failure = errors.Join(failure, job())
		}
		if lag, _, usable, err := in.wordsLag(); err != nil || usable && lag <= wordsLagNoticed {
			return errors.Join(failure, err)
		}
		return errors.Join(failure, in.Meaning().Rebuild(in.Store))
	})
}

// SearchMeaning catches up with new commands, as far as a search should wait, and scores them all.
func (in *Ingester) SearchMeaning(ctx context.Context, request meaning.Request) (result meaning.Result, err error) {
	if !in.Config.Semantic.Enabled {
		return result, errors.New("search by meaning is off; to turn it on, run: nacre config enable semantic")
	}
	upkeep := in.Describe(false)
	ix := in.Meaning()
	search := func() error {
		return in.Store.Read(func(tx *store.Tx) (err error) {
			result, err = ix.Search(ctx, tx, in.Shown(tx), meaning.Embedder{Scrubber: in.Scrubber}, request)
			return err
		})
	}
	err = search()
	unfinished := func() bool { return err == nil && result.Failure == nil && request.Vectors && result.Pending > 0 }
	if unfinished() && result.Pending <= fewVectors && in.embed(ctx, runtime.GOMAXPROCS(0), func() bool { return true }) == nil {
		err = search()
	}
	damaged := errors.Is(errors.Join(err, result.Failure), meaning.ErrDamaged)
	if request.Vectors && (errors.Is(upkeep, errLong) || damaged) || unfinished() && !in.isEmbedding() {
		_ = background.Maintain(in.Dirs) // the answer says what is pending
	}
	if err != nil || result.Failure != nil {
		switch {
		case errors.Is(upkeep, errLong) && ix.MissingModel() != nil && len(ix.Unprepared()) > 0:
			result.Failure, err = errors.New("the model is being prepared; ask again in a few seconds"), nil
		case upkeep != nil && !errors.Is(upkeep, errLong) && !errors.Is(upkeep, errElsewhere):
			result.Failure, err = upkeep, nil
		}
	}
	return result, err
}
