package ingest

import (
	"slices"

	"nacre/internal/scrub"
	"nacre/internal/source/histfile"
	"nacre/internal/store"
)

// halfEntry finds out whether the bytes that ended the file last time have turned
// out to be only the start of an entry. If so, it gives what they said then, and
// the whole entry.
func (j *job) halfEntry(entries []histfile.Entry) (half, whole *histfile.Entry) {
	if j.cursor.End == 0 || j.file.Size <= j.cursor.End || j.file.Format.Shell == "" {
		return nil, nil
	}
	then, err := j.file.ReadText(j.cursor.Last, j.cursor.End)
	if err != nil || then.Len() != 1 {
		return nil, nil
	}
	half = &then.Parts[0].Entries[0]
	for i := range slices.Backward(entries) {
		if entries[i].Offset == j.cursor.Last {
			whole = &entries[i]
		} else if entries[i].Offset < j.cursor.Last {
			break
		}
	}
	if whole == nil || whole.Command == half.Command && whole.Start == half.Start {
		return nil, nil
	}
	return half, whole
}

// retractHalfEntry takes back the store's last entry if it was half of one.
func (j *job) retractHalfEntry(part histfile.Part, old []store.Seen) ([]store.Seen, error) {
	half, whole := j.halfEntry(part.Entries)
	if half == nil || len(old) == 0 {
		return old, nil
	}
	kept, last := old[:len(old)-1], old[len(old)-1:]
	if !seenItems(last)[0].same(j.items([]histfile.Entry{*half})[0]) || last[0].Stamp != half.Start {
		return old, nil // the file was rewritten, and these are other bytes
	}
	mask, _ := scrub.FindMask(j.cleaner.command(whole.Command).text.String())
	return kept, j.write(func(tx *store.Tx) { tx.Retract(tx.Source(part.Kind, j.name), last[0], mask >= 0) })
}
