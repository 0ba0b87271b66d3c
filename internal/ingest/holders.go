package ingest

import (
	"slices"

	"nacre/internal/source/histfile"
	"nacre/internal/store"
)

// HistoriesHolding reads every history that the store knows of, and lists those that
// hold one of these scrubbed commands.
func (in *Ingester) HistoriesHolding(commands map[string]bool) (paths []string, err error) {
	var files []store.File
	err = in.Store.Read(func(tx *store.Tx) error {
		files = tx.Files()
		return nil
	})
	cleaner := newCleaner(in.Scrubber)
	holds := func(entry histfile.Entry) bool { return commands[cleaner.command(entry.Command).text.String()] }
	for _, file := range files {
		if stamp, _ := histfile.Stamp(file.Path); stamp == "" || file.Path == histfile.Stdin {
			continue
		}
		history, unreadable := histfile.Read(file.Path, file.Format)
		if unreadable == nil && slices.ContainsFunc(history.Parts, func(part histfile.Part) bool { return slices.ContainsFunc(part.Entries, holds) }) {
			paths = append(paths, file.Path)
		}
	}
	return paths, err
}
