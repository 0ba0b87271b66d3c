package ingest

import (
	"slices"

	"nacre/internal/source/histfile"
	"nacre/internal/store"
	"nacre/internal/timeline"
)

// joinLines puts a command that bash split into lines back together, where the
// lines alone would do harm: when it holds a secret that only the whole shows,
// or when the store has the whole, or a tombstone for it. Otherwise they stay
// the entries that bash itself recalls.
func (j *job) joinLines(history *histfile.History) error {
	if history.Len() == 0 || !slices.ContainsFunc(history.Parts[0].Entries, func(entry histfile.Entry) bool { return entry.Whole != "" }) {
		return nil
	}
	return j.Store.Read(func(tx *store.Tx) error {
		forgotten, joined := tx.ForgottenShapes(), false
		kept := history.Parts[0].Entries[:0]
		for _, entry := range history.Parts[0].Entries {
			if entry.Continues && joined {
				continue
			}
			if joined = entry.Whole != "" && j.belongsTogether(tx, forgotten, entry.Whole); joined {
				entry.Command = entry.Whole
			}
			kept = append(kept, entry)
		}
		history.Parts[0].Entries = kept
		return nil
	})
}

func (j *job) belongsTogether(tx *store.Tx, forgotten map[timeline.Shape]bool, whole string) bool {
	clean := j.cleaner.command(whole)
	return clean.text.String() != whole || forgotten[clean.shape] || tx.FindText(store.CommandRole, whole) != 0 || j.Policy.Ignores(whole, "")
}
