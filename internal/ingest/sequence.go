package ingest

import (
	"slices"

	"nacre/internal/source/histfile"
	"nacre/internal/store"
	"nacre/internal/timeline"
)

// textCursor marks the last few entries of a text file, which the next reading
// compares with the store. A checksum of raw bytes would confirm a guessed secret.
type textCursor struct {
	Check int64 `json:"check,omitzero"` // where those entries begin
	Count int   `json:"count,omitzero"` // how many they are; zero if they are not the store's last
	Last  int64 `json:"last,omitzero"`  // where the very last begins
	End   int64 `json:"end,omitzero"`
}

const (
	checkedEntries = 8
	windowEntries  = 64
	windowBytes    = 128 << 10
)

func (j *job) items(entries []histfile.Entry) []item {
	items := make([]item, len(entries))
	for i := range entries {
		command := j.cleaner.command(entries[i].Command)
		items[i] = item{command.text.String(), command.shape, entries[i].Start}
	}
	return items
}

func seenItems(sequence []store.Seen) []item {
	items := make([]item, len(sequence))
	for i, seen := range sequence {
		items[i] = item{seen.Command, seen.Shape, seen.Stamp}
	}
	return items
}

func (j *job) sequence(kind timeline.Kind, limit int) (sequence []store.Seen, err error) {
	err = j.Store.Read(func(tx *store.Tx) error {
		source, _ := tx.FindSource(kind, j.name)
		sequence = tx.Sequence(source, limit)
		return nil
	})
	return sequence, err
}

// readTail reads only the end of a shell's file, if what came before is what the store has.
func (j *job) readTail() (done bool, err error) {
	if j.cursor.End == 0 {
		return false, nil
	}
	// A file that has more than doubled may be a backup put back.
	if j.cursor.Count > 0 && j.file.Size >= j.cursor.End && j.file.Size <= 2*j.cursor.End {
		if done, err = j.readFrom(j.cursor.Check, j.cursor.Count, j.pairInPlace); done || err != nil {
			return done, err
		}
	}
	if j.file.Size <= windowBytes {
		return false, nil
	}
	return j.readFrom(j.file.Size-windowBytes, windowEntries, j.pairByTime)
}

// readFrom reads from an offset on, and adds what follows the store's last entries, if pair can find them.
func (j *job) readFrom(offset int64, known int, pair func(*plan, []store.Seen) bool) (bool, error) {
	history, err := j.readText(offset, j.file.Size)
	if err != nil || history.Len() == 0 || history.NeedsWhole {
		return false, err
	}
	old, err := j.sequence(timeline.ShellFile, known)
	if err != nil || len(old) == 0 {
		return false, err
	}
	p := newPlan(history.Parts[0], j.file.Modified)
	if !pair(p, old) {
		return false, nil
	}
	return true, j.addPaired(p, old, history.End)
}

// pairInPlace is for a file that has only grown.
func (j *job) pairInPlace(p *plan, old []store.Seen) bool {
	if len(p.Entries) < len(old) || p.Entries[len(old)-1].Offset != j.cursor.Last {
		return false
	}
	now := j.items(p.Entries[:len(old)])
	for i, seen := range seenItems(old) {
		if !seen.same(now[i]) || seen.stamp.Known && now[i].stamp.Known && seen.stamp != now[i].stamp {
			return false
		}
		p.steps[i].old = int32(i)
	}
	half, _ := j.halfEntry(p.Entries)
	return half == nil
}

// pairByTime is for a dated file that has lost some of its head, as zsh's does at every exit.
func (j *job) pairByTime(p *plan, old []store.Seen) bool {
	if half, _ := j.halfEntry(p.Entries); half != nil {
		return false
	}
	p.Entries, p.steps = p.Entries[1:], p.steps[1:] // the window may begin in the middle of it
	pairs := alignByTime(seenItems(old), j.items(p.Entries)).pairs
	last := len(pairs) - 1
	for last >= 0 && pairs[last] < 0 {
		last--
	}
	// If it has moved further in, something was inserted before it.
	if last < 0 || int(pairs[last]) != len(old)-1 || p.Entries[last].Offset > j.cursor.Last || old[0].Stamp == p.Entries[last].Start {
		return false
	}
	for i, pair := range pairs[:last+1] {
		if p.steps[i].old = pair; pair == isNew { // older than the entries that were loaded
			p.steps[i].old = isCovered
		}
	}
	return true
}

// addSequence compares a whole file with all that was ever seen of it.
func (j *job) addSequence(part histfile.Part, end int64) error {
	old, err := j.sequence(part.Kind, int(j.mostRuns()))
	if err != nil {
		return err
	}
	if len(old) == int(j.mostRuns()) {
		return errLong
	}
	if old, err = j.retractHalfEntry(part, old); err != nil {
		return err
	}
	p := newPlan(part, j.file.Modified)
	fresh := len(part.Entries)
	if len(old) > 0 {
		for i, pair := range align(seenItems(old), j.items(part.Entries)) {
			if p.steps[i].old = pair; pair >= 0 && old[pair].Command == "" {
				j.report.Hidden++
			} else if pair != isNew {
				j.report.Known++
			}
		}
		fresh -= j.report.Hidden + j.report.Known
		p.dropRewriteTimes(old)
	}
	// Only a file that is new to us can be another file's history under a new name.
	isNewcomer := !j.readBefore || fresh >= firstBatch
	if isNewcomer {
		if err := j.scanning(func(tx *store.Tx) { j.adopt(tx, p, old) }); err != nil {
			return err
		}
	}
	if err := j.addPaired(p, old, end); err != nil || !isNewcomer || part.Kind != timeline.ShellFile {
		return err
	}
	return j.absorbCopies()
}

func (j *job) addPaired(p *plan, old []store.Seen, end int64) error {
	p.place(old)
	p.number(old)
	if j.Policy.HasPaused() {
		p.hidePaused()
	}
	if err := j.carryOut(p); err != nil {
		return err
	}
	count := min(checkedEntries, len(p.steps))
	for p.Entries[len(p.steps)-count].Continues && count < len(p.steps) { // reading must not start inside a command
		count++
	}
	j.cursor.textCursor = textCursor{Check: p.Entries[len(p.steps)-count].Offset, Count: count, Last: p.Entries[len(p.steps)-1].Offset, End: end}
	// A file caught in the middle of a rewrite ends before the store does.
	expected := len(old)
	for _, step := range slices.Backward(p.steps[len(p.steps)-count:]) {
		if step.old == isNew && expected == len(old) {
			continue
		}
		if expected--; int(step.old) != expected || expected < 0 {
			j.cursor.Count = 0
		}
	}
	return nil
}
