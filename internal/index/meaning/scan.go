package meaning

import (
	"math"
	"runtime"

	"github.com/tphakala/simd/i8"
)

// noVector marks a slot's score.
const noVector = math.MaxFloat32

// scoreVectors is an exact scan. With no query it only marks the slots that have no vector.
func (ix *Index) scoreVectors(query []float32) error {
	const part, mostCores = 8192, 4 // more cores would only wait for memory
	keys := ix.words.keys
	ix.scores.bySlot = cleared(ix.scores.bySlot, len(keys)+MostRecent)
	var asked record
	if query != nil {
		asked = newRecord(0, query)
	}
	for i := range ix.recent {
		ix.vectors.scan(ix.scores.bySlot, int(ix.recent[i].slot), []uint64{ix.recent[i].key}, asked)
	}
	return inParallel(min(runtime.GOMAXPROCS(0), mostCores), (len(keys)+part-1)/part, func(i int) {
		ix.vectors.scan(ix.scores.bySlot, i*part, keys[i*part:min((i+1)*part, len(keys))], asked)
	})
}

// scan scores the slots from first on, which should hold the vectors of these keys. It multiplies
// before it looks at the keys, since memory comes far faster when it is read straight through.
func (v *vectors) scan(bySlot []float32, first int, keys []uint64, asked record) {
	const batch = 32
	var rows [batch][]int8
	var products [batch]int32
	for ; len(keys) > 0; first, keys = first+batch, keys[min(batch, len(keys)):] {
		count, inFile := min(batch, len(keys)), 0
		for ; asked != nil && inFile < count && v.record(first+inFile) != nil; inFile++ {
			rows[inFile] = v.record(first + inFile).numbers()
		}
		if inFile > 0 {
			i8.DotProductBatch(products[:inFile], rows[:inFile], asked.numbers())
		}
		for i, key := range keys[:count] {
			if r := v.record(first + i); !r.has(key) {
				bySlot[first+i] = noVector
			} else if asked != nil {
				bySlot[first+i] = (r.scale()*asked.scale()*float32(products[i]) - v.unrelated) / (1 - v.unrelated)
			}
		}
	}
}
