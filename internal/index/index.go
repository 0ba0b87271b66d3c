// Package index makes searching commands fast from a cold process.
//
// An immutable, memory-mapped file holds the distinct commands and what filters
// need of their runs. Whatever has happened since it was built is read from the
// store and laid over it. The file is a cache: missing, stale or damaged, it is
// rebuilt, and what a search shows always comes from the store.
package index

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"

	"nacre/internal/store"
)

// Run is what the index knows of a run.
type Run struct {
	at       int64
	Row      uint32
	Context  uint32
	Session  uint32 // a text id
	Duration uint32 // in milliseconds up to [LongestDuration]; zero if it is unknown
}

// LongestDuration is about 50 days, and also stands for any longer.
const LongestDuration = math.MaxUint32

func newRun(r *store.Record, context uint32) Run {
	return Run{r.At, uint32(r.Row), context, uint32(r.Session), uint32(min(max(r.Duration.Value, 0), LongestDuration))}
}

// At is the run's place on the timeline.
func (r Run) At() int64 { return r.at }

// NewestFirst orders runs.
func NewestFirst(a, b Run) int {
	if a.at != b.at {
		return cmp.Compare(b.at, a.at)
	}
	return cmp.Compare(b.Row, a.Row)
}

// Context is what many runs have in common, so that a filter judges it once.
type Context struct {
	Dir, Project, Host, Author string
	Exit                       int32
	Exited, Dated, Agent       bool
}

// Command is a distinct command. It is valid until the next Refresh.
type Command struct {
	Text string
	Last int64    // the place of its latest run
	Runs [2][]Run // each newest first: those in the file, and those since
	// Recent commands come first and in no order; the others follow in order of Last.
	Recent bool
	Number int // is below [Index.Commands], and no other's
}

// Count is the number of its runs.
func (c *Command) Count() int { return len(c.Runs[0]) + len(c.Runs[1]) }

// Commands is at least the number of commands.
func (ix *Index) Commands() int { return len(ix.base.last) + len(ix.recent) }

// Contexts is the number of contexts.
func (ix *Index) Contexts() int { return len(ix.base.contexts) + len(ix.contexts) }

// Context gives one by its number.
func (ix *Index) Context(number uint32) Context {
	if inFile := uint32(len(ix.base.contexts)); number >= inFile {
		return ix.contexts[number-inFile]
	}
	return ix.base.context(number)
}

// Newest is the place of the latest run.
func (ix *Index) Newest() (at int64) {
	if len(ix.base.last) > 0 {
		at = ix.base.last[0]
	}
	for _, command := range ix.recent {
		at = max(at, command.Last)
	}
	return at
}

// Candidates yields every command that has the signature, and some that do not.
// The pointer is reused.
func (ix *Index) Candidates(signature Signature) iter.Seq[*Command] {
	return ix.CandidatesIn(anyBlock, signature)
}

// CandidatesIn leaves out the blocks that are not wanted. Recent commands are in none.
func (ix *Index) CandidatesIn(wanted func(Block) bool, signature Signature) iter.Seq[*Command] {
	return func(yield func(*Command) bool) {
		for _, command := range ix.recent {
			if command.Count() > 0 && !yield(command) {
				return
			}
		}
		words := ix.base.blockCount()
		var arrays [][]uint64
		for bit := range signature.ones() {
			arrays = append(arrays, ix.base.bits[bit*words:(bit+1)*words])
		}
		slices.Reverse(arrays) // trigrams rule out more than characters do
		var command Command
		for w := range words {
			word := ^ix.shadowed[w]
			for _, array := range arrays {
				if word &= array[w]; word == 0 {
					break
				}
			}
			if word == 0 || !wanted(ix.base.block(w)) {
				continue
			}
			for ; word != 0; word &= word - 1 {
				i := w*blockSize + bits.TrailingZeros64(word)
				if i >= len(ix.base.last) {
					return
				}
				if ix.base.load(&command, uint32(i)); !yield(&command) {
					return
				}
			}
		}
	}
}

// Find loads the command that has a text id, if it has runs.
func (ix *Index) Find(id store.TextID, command *Command) bool {
	return ix.FindIn(anyBlock, id, command)
}

// FindIn also fails if the command is in a block that is not wanted.
func (ix *Index) FindIn(wanted func(Block) bool, id store.TextID, command *Command) bool {
	if recent := ix.byID[id]; recent != nil {
		*command = *recent
		return command.Count() > 0
	}
	if int(id) >= len(ix.base.position) || ix.base.position[id] == 0 || !wanted(ix.base.block(int(ix.base.position[id]-1)/blockSize)) {
		return false
	}
	*command = Command{}
	ix.base.load(command, ix.base.position[id]-1)
	return true
}
