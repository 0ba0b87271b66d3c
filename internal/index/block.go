package index

import (
	"math"
	"slices"

	"nacre/internal/index/mapped"
)

// blockSize is the number of commands in a word of a signature's bit array.
const blockSize = 64

// Block sums up neighbouring commands of the file, so that a search can pass over them unread.
type Block struct {
	Number             int   // is below [Index.Blocks]
	Last               int64 // no run of theirs is later, nor any of a block that follows
	MostRuns, Shortest int   // that any of them has; in bytes
	Contexts, Sessions []uint32
}

func anyBlock(Block) bool { return true }

// Blocks is the number of blocks.
func (ix *Index) Blocks() int { return ix.base.blockCount() }

// blocks holds what the other columns do not tell of each Block.
type blocks struct {
	mostRuns, shortest    []uint32
	contexts, contextEnds []uint32
	sessions, sessionEnds []uint32
}

func (b *blocks) columns() []mapped.Column {
	return []mapped.Column{
		mapped.Of(&b.mostRuns), mapped.Of(&b.shortest), mapped.Of(&b.contexts), mapped.Of(&b.contextEnds), mapped.Of(&b.sessions), mapped.Of(&b.sessionEnds),
	}
}

func (s *segment) blockCount() int { return (len(s.last) + blockSize - 1) / blockSize }

func (s *segment) block(i int) Block {
	b := &s.blocks
	return Block{i, s.last[i*blockSize], int(b.mostRuns[i]), int(b.shortest[i]), mapped.Part(b.contexts, b.contextEnds, i), mapped.Part(b.sessions, b.sessionEnds, i)}
}

func (s *segment) sumUpBlocks() {
	b := &s.blocks
	appendSet := func(all, ends, members []uint32) ([]uint32, []uint32) {
		slices.Sort(members)
		all = append(all, slices.Compact(members)...)
		return all, append(ends, uint32(len(all)))
	}
	var contexts, sessions []uint32
	for first := 0; first < len(s.last); first += blockSize {
		past := min(first+blockSize, len(s.last))
		mostRuns, shortest := uint32(0), uint32(math.MaxUint32)
		for i := first; i < past; i++ {
			mostRuns, shortest = max(mostRuns, s.runStart[i+1]-s.runStart[i]), min(shortest, uint32(len(s.texts.At(i))))
		}
		contexts, sessions = contexts[:0], sessions[:0]
		for _, run := range s.runs[s.runStart[first]:s.runStart[past]] {
			contexts, sessions = append(contexts, run.Context), append(sessions, run.Session)
		}
		b.mostRuns, b.shortest = append(b.mostRuns, mostRuns), append(b.shortest, shortest)
		b.contexts, b.contextEnds = appendSet(b.contexts, b.contextEnds, contexts)
		b.sessions, b.sessionEnds = appendSet(b.sessions, b.sessionEnds, sessions)
	}
}
