package ingest

import (
	"errors"
	"slices"

	"nacre/internal/scrub"
	"nacre/internal/store"
	"nacre/internal/store/capture"
	"nacre/internal/store/conversation"
)

// settledRules are the rules that may rewrite stored text: ours, and those of the
// user's patterns whose effect the user has been shown. The other patterns apply
// to what comes in and to what is shown, which harms nothing that is stored.
type settledRules struct {
	patterns []string
	scrubber *scrub.Scrubber
}

func (in *Ingester) settledScrubber(tx *store.Tx) *scrub.Scrubber {
	all := in.Config.Scrub.Patterns
	approved := slices.DeleteFunc(slices.Clone(all), func(pattern string) bool { return !tx.Approved(pattern) })
	if len(approved) == len(all) || tx.State().LastText == 0 {
		return in.Scrubber
	}
	if in.settled.scrubber == nil || !slices.Equal(approved, in.settled.patterns) {
		scrubber, _ := scrub.New(scrub.Rules{Patterns: approved, Exceptions: in.Config.Scrub.Exceptions}) // Reload compiled them all
		in.settled = settledRules{approved, scrubber}
	}
	return in.settled.scrubber
}

// HasUnapprovedPatterns reports whether stored text is waiting for Approve.
func (in *Ingester) HasUnapprovedPatterns(tx *store.Tx) bool {
	return in.settledScrubber(tx) != in.Scrubber
}

// write runs a transaction that adds only text that the current rules have scrubbed.
func (in *Ingester) write(work func(*store.Tx)) error {
	return in.Store.Write(func(tx *store.Tx) error {
		before := tx.State().LastText
		if before == 0 {
			tx.Approve(in.Config.Scrub.Patterns)
		}
		work(tx)
		if after := tx.State().LastText; after != before {
			if version := in.settledScrubber(tx).Version(); tx.ScrubbedThrough(version) == before {
				tx.SetScrubbedThrough(version, after)
			}
		}
		return nil
	})
}

// Shown gives a way to read texts that scrubs again any that the current rules have not seen.
func (in *Ingester) Shown(tx *store.Tx) func(store.TextID) string {
	var through store.TextID
	if !in.HasUnapprovedPatterns(tx) {
		through = store.TextID(tx.ScrubbedThrough(in.Scrubber.Version()))
	}
	texts := map[store.TextID]string{0: ""}
	return func(id store.TextID) string {
		text, known := texts[id]
		if !known {
			stored := tx.StoredText(id)
			if text = stored.Text; id > through {
				text = stored.Role.Scrub(in.Scrubber, text).String()
			}
			texts[id] = text
		}
		return text
	}
}

// rescrub brings stored text up to the settled rules, a batch at a time.
func (in *Ingester) rescrub() error {
	for {
		var scrubber *scrub.Scrubber
		var texts []store.StoredText
		var through, last int64
		err := in.Store.Read(func(tx *store.Tx) error {
			scrubber = in.settledScrubber(tx)
			through, last = tx.ScrubbedThrough(scrubber.Version()), tx.State().LastText
			if last-through > in.mostRuns() {
				return errLong
			}
			if through < last {
				texts = tx.TextsAfter(through, fullBatch)
			}
			return nil
		})
		if err != nil || through >= last {
			return err
		}
		in.progress("applying new scrubbing rules", int(through), int(last))
		if len(texts) == fullBatch {
			last = int64(texts[fullBatch-1].ID)
		}
		changes := changesUnder(scrubber, texts)
		err = in.Store.Write(func(tx *store.Tx) error {
			for _, change := range changes {
				tx.Rewrite(change.StoredText, change.Scrubbed)
			}
			tx.SetScrubbedThrough(scrubber.Version(), last)
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// Change is a stored text, and what new rules make of it.
type Change struct {
	store.StoredText
	Scrubbed scrub.Text
}

func changesUnder(scrubber *scrub.Scrubber, texts []store.StoredText) (changes []Change) {
	for _, text := range texts {
		if scrubbed := text.Role.Scrub(scrubber, text.Text); scrubbed.String() != text.Text {
			changes = append(changes, Change{text, scrubbed})
		}
	}
	return changes
}

// Preview lists what a scrubber would change in the store.
func (in *Ingester) Preview(scrubber *scrub.Scrubber) (changes []Change, err error) {
	err = in.Store.Read(func(tx *store.Tx) error {
		for texts := tx.TextsAfter(0, fullBatch); len(texts) > 0; texts = tx.TextsAfter(int64(texts[len(texts)-1].ID), fullBatch) {
			changes = append(changes, changesUnder(scrubber, texts)...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	inOutput, err := in.previewOutput(scrubber)
	return append(changes, inOutput...), err
}

// Approve lets all the user's patterns rewrite stored text, and erases what they mask.
func (in *Ingester) Approve() error {
	err := in.Store.Write(func(tx *store.Tx) error {
		tx.Approve(in.Config.Scrub.Patterns)
		return nil
	})
	if err == nil {
		err = in.rescrub()
	}
	if err == nil {
		err = errors.Join(conversation.Drop(in.Dirs), capture.PurgeUnmasked(in.Dirs, in.Scrubber), in.approveOutput())
	}
	if err != nil {
		return err
	}
	return in.Tidy()
}
