package ingest

import (
	"cmp"
	"slices"

	"nacre/internal/source/histfile"
	"nacre/internal/store"
	"nacre/internal/timeline"
)

// adopt finds a new source's entries among those of other sources when one side
// has no times to match on, as when an undated file was copied, moved or
// exported. Two histories share many commands, so only a stretch in the same
// order counts.
func (j *job) adopt(tx *store.Tx, p *plan, own []store.Seen) {
	used := map[int64]bool{}
	for _, seen := range own {
		used[seen.Row] = true
	}
	for _, step := range p.steps {
		used[step.row] = true
	}
	undated := slices.ContainsFunc(p.Entries, func(entry histfile.Entry) bool { return !entry.Start.Known })
	if !undated && !tx.HasUndated() {
		return
	}
	for _, source := range tx.Sources() {
		isSelf := source.Kind == p.Kind && source.Path == j.name.String()
		if isSelf || source.Kind.Has(timeline.Recorders|timeline.Calls) {
			continue
		}
		theirs := slices.DeleteFunc(tx.Sequence(source, -1), func(seen store.Seen) bool {
			return used[seen.Row] || !source.Kind.Has(timeline.Sequences) && seen.Start.Known
		})
		if !source.Kind.Has(timeline.Sequences) {
			slices.SortFunc(theirs, func(a, b store.Seen) int { return cmp.Compare(a.At, b.At) })
		}
		if len(theirs) > 0 {
			shell := j.file.Format.Shell
			otherShell := shell != "" && theirs[0].Shell != 0 && theirs[0].Shell != tx.FindText(store.NameRole, shell)
			j.adoptFrom(theirs, p, used, otherShell)
		}
	}
}

func (j *job) adoptFrom(theirs []store.Seen, p *plan, used map[int64]bool, otherShell bool) {
	var waiting []int
	var ours []item
	for i, step := range p.steps {
		if step.old == isNew && step.row == 0 && (p.Kind.Has(timeline.Sequences) || !p.Entries[i].Start.Known) {
			waiting, ours = append(waiting, i), append(ours, j.items(p.Entries[i:i+1])...)
		}
	}
	pairs := align(seenItems(theirs), ours)
	enough := 5
	if !otherShell { // a whole file counts, however short
		enough = min(enough, len(theirs), len(ours))
	}
	for from := 0; from < len(pairs); {
		to := from + 1
		for to < len(pairs) && pairs[from] >= 0 && pairs[to] == pairs[to-1]+1 {
			to++
		}
		for n := from; n < to && pairs[from] >= 0 && to-from >= enough; n++ {
			p.steps[waiting[n]].row = theirs[pairs[n]].Row
			used[theirs[pairs[n]].Row] = true
		}
		from = to
	}
}
