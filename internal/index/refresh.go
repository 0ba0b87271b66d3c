package index

import (
	"errors"
	"math"
	"os"
	"slices"

	"nacre/internal/config"
	"nacre/internal/index/mapped"
	"nacre/internal/store"
	"nacre/internal/timeline"
)

// Index is the file and what lies over it. It serves one goroutine at a time.
type Index struct {
	dirs config.Dirs
	base *segment
	path string
	// mark says how much of the store has been applied; its name is empty without a file.
	mark     store.IndexMark
	removals int64
	tainted  bool // by runs that are not in the store

	recent    []*Command
	byID      map[store.TextID]*Command
	shadowed  []uint64 // the file's commands that are in recent
	contexts  []Context
	contextOf map[packedContext]uint32
	printed   map[uint32]Run  // by row: those with output since the file was built
	changed   map[uint32]bool // rows that are no longer as the file has them
}

// New makes an index that is empty until it is refreshed.
func New(dirs config.Dirs) *Index { return &Index{dirs: dirs, base: &segment{}, tainted: true} }

// Close unmaps the file.
func (ix *Index) Close() {
	ix.base.file.Close()
	*ix = *New(ix.dirs)
}

// ErrDamaged means that the file was, and has been deleted.
var ErrDamaged = errors.New("the index is damaged, and could not be rebuilt")

// Guard runs work that reads the index. A panic is put down to damage only if the file's checksum bears that out.
func (ix *Index) Guard(work func() error) error {
	err := mapped.GuardIf(func() bool { return ix.base.damaged() }, ErrDamaged, work)
	if errors.Is(err, ErrDamaged) {
		path := ix.path
		ix.Close()
		_ = os.Remove(path) // if it stays, the next search finds it out
	}
	return err
}

// Refresh catches up with a snapshot of the store, holding at most limit runs in
// memory, and gives the number of runs and changes that it had to leave out.
func (ix *Index) Refresh(tx *store.Tx, limit int64) (behind int64) {
	state := tx.State()
	path, usable := currentFile(ix.dirs, state.Index)
	sameBase := path == ix.path && usable == (ix.mark.Name != "") && ix.mark.Change >= state.Index.Change
	// Scrubbing again changes texts, and logs no change of a run.
	if ix.tainted || !sameBase || ix.removals != state.Removals || ix.mark.Row > state.LastRow {
		ix.reset(path, usable, state)
	}
	ix.tainted = true // until the end is reached
	if behind = state.LastChange - ix.mark.Change; behind <= limit {
		ix.applyChanges(tx)
		behind = 0
	}
	var floor int64
	if ix.mark.Name != "" {
		floor = state.Index.Row
	}
	last := min(state.LastRow, floor+min(limit, math.MaxUint32))
	if ix.mark.Row < last {
		for record := range tx.After(ix.mark.Row) {
			if record.Row > last {
				break
			}
			ix.add(tx, &record)
		}
		ix.mark.Row = last
	}
	ix.sortRecent()
	ix.tainted = tx.Err() != nil
	return behind + state.LastRow - ix.mark.Row
}

func (ix *Index) reset(path string, usable bool, state store.State) {
	ix.Close()
	ix.path, ix.removals, ix.mark.Change = path, state.Removals, state.LastChange
	if usable {
		if base, err := openSegment(path); err == nil {
			ix.base, ix.mark = base, state.Index
		} else {
			_ = os.Remove(path) // so that it is rebuilt
		}
	}
	ix.byID, ix.contextOf = map[store.TextID]*Command{}, map[packedContext]uint32{}
	ix.printed, ix.changed = map[uint32]Run{}, map[uint32]bool{}
	ix.shadowed = make([]uint64, ix.base.blockCount())
}

// applyChanges takes each changed run out, and puts it back as it is now.
func (ix *Index) applyChanges(tx *store.Tx) {
	if ix.mark.Change == tx.State().LastChange {
		return
	}
	changed, commands := map[uint32]bool{}, map[store.TextID]bool{}
	for row, command := range tx.Changes(ix.mark.Change) {
		if row <= ix.mark.Row {
			changed[uint32(row)], commands[command] = true, true
		}
	}
	for id := range commands {
		ix.command(tx, id).remove(changed)
	}
	for row := range changed {
		ix.changed[row] = true
		delete(ix.printed, row)
		if record := tx.Record(int64(row)); record.Command != 0 {
			ix.add(tx, &record)
		}
	}
	ix.mark.Change = tx.State().LastChange
}

func (c *Command) remove(rows map[uint32]bool) {
	gone := func(run Run) bool { return rows[run.Row] }
	for i, runs := range c.Runs {
		if slices.ContainsFunc(runs, gone) {
			c.Runs[i] = slices.DeleteFunc(slices.Clone(runs), gone) // the file's are read-only
		}
	}
	c.Last = unsorted
}

// unsorted stands in for Last until sortRecent has worked it out.
const unsorted = math.MinInt64

func (ix *Index) sortRecent() {
	for _, command := range ix.recent {
		if command.Last != unsorted {
			continue
		}
		slices.SortFunc(command.Runs[1], NewestFirst)
		for _, runs := range command.Runs {
			if len(runs) > 0 {
				command.Last = max(command.Last, runs[0].At())
			}
		}
	}
}

// command gives the recent form of a command, which from then on hides the file's.
func (ix *Index) command(tx *store.Tx, id store.TextID) *Command {
	command := ix.byID[id]
	if command != nil {
		return command
	}
	command = &Command{Recent: true}
	if int(id) < len(ix.base.position) && ix.base.position[id] > 0 {
		i := ix.base.position[id] - 1
		ix.base.load(command, i)
		ix.shadowed[i/blockSize] |= 1 << (i % blockSize)
	} else {
		command.Text = tx.Text(id)
	}
	command.Number = ix.Commands()
	ix.byID[id], ix.recent = command, append(ix.recent, command)
	return command
}

func (ix *Index) add(tx *store.Tx, r *store.Record) {
	key := contextKey(r)
	context, known := ix.contextOf[key]
	if !known {
		context = ix.addContext(timeline.Run{
			Outcome: r.Outcome, Agent: r.Agent,
			Details: timeline.Details[string]{Dir: tx.Text(r.Dir), Project: tx.Text(r.Project), Host: tx.Text(r.Host), Author: tx.Text(r.Author)},
		})
		ix.contextOf[key] = context
	}
	run := newRun(r, context)
	if ix.command(tx, r.Command).add(run); r.Output == timeline.Kept {
		ix.printed[run.Row] = run
	}
}

func (c *Command) add(run Run) { c.Runs[1], c.Last = append(c.Runs[1], run), unsorted }

// ContextOf gives what a filter judges of a run.
func ContextOf(run timeline.Run) Context {
	return Context{run.Dir, run.Project, run.Host, run.Author, int32(run.Exit.Value), run.Exit.Known, run.Start.Known, run.Agent}
}

func (ix *Index) addContext(run timeline.Run) uint32 {
	ix.contexts = append(ix.contexts, ContextOf(run))
	return uint32(ix.Contexts() - 1)
}

// AddUnsaved lays a run that the store could not take over the rest, until the
// next Refresh. The record gives its row, place and session, and its command's id.
// For what the store lacks, the caller makes up numbers that the store has not reached.
func (ix *Index) AddUnsaved(tx *store.Tx, record store.Record, run timeline.Run) {
	ix.tainted = true
	command := ix.command(tx, record.Command)
	command.Text = run.Command
	if record.Row <= ix.mark.Row {
		command.remove(map[uint32]bool{uint32(record.Row): true})
	}
	command.add(newRun(&record, ix.addContext(run)))
	ix.sortRecent()
}
