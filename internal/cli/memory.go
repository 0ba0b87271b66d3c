package cli

import (
	"errors"

	"nacre/internal/ingest"
	"nacre/internal/recall"
)

// withMemory runs a one-shot command, which finishes catching up before it answers.
func (a *app) withMemory(work func(*recall.Memory) error) error {
	memory := recall.New(a.dirs, ingest.Finish)
	memory.OnProgress(showProgress)
	err := work(memory)
	clearProgress()
	if _, ok := errors.AsType[recall.ArgumentError](err); ok {
		err = usageError{err}
	}
	return errors.Join(err, memory.Close())
}

// withIngester runs a command whose job is to write.
func (a *app) withIngester(work func(*ingest.Ingester) error) error {
	ingester := ingest.New(a.dirs, ingest.Finish)
	if err := ingester.Reload(); err != nil {
		return err
	}
	ingester.BePatient()
	ingester.Progress = showProgress
	err := work(ingester)
	clearProgress()
	return errors.Join(err, ingester.Close())
}
