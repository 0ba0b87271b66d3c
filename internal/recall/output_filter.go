package recall

import (
	"iter"
	"math"
	"slices"
	"time"

	"nacre/internal/index"
	"nacre/internal/store/bulk"
	"nacre/internal/timeline"
)

// admitsRun judges one run by itself, without the index.
func (c *criteria) admitsRun(run timeline.Run) bool {
	context, at := index.ContextOf(run), run.Start.Value*1000
	return c.admits(&context) && c.since <= at && at <= c.until && (c.session == "" || c.session == run.Session)
}

// drift is how far a richer source may have moved a run since its output was numbered.
const drift = int64(time.Hour / time.Microsecond)

// matching yields the stored outputs that hold every term and pass the filter, newest first.
//
// The filter is worked out first, from the index of runs. While the matches then
// go by, a long stretch of unwanted ones is skipped by starting again at the next
// run that is wanted, so a common word under a rare filter is not read to its end.
func (v *view) matching(tx *bulk.Tx, s *outputSearch, only Hit) iter.Seq[bulk.Doc] {
	if only.Row != 0 {
		output, _ := tx.Output(only.ID)
		return tx.Matching(s.terms, min(output.Doc, s.high), output.Doc)
	}
	if s.Filter == (Filter{}) {
		return tx.Matching(s.terms, s.high, 0)
	}
	const longStretch = 200
	var places []int64
	wanted := v.printedRuns(v.sieve(s.criteria), &places)
	slices.Sort(places)
	// below gives the highest number, up to doc, that a wanted output can have.
	below := func(doc bulk.Doc) bulk.Doc {
		next, _ := slices.BinarySearch(places, doc.At()+drift+1e6)
		if next == 0 {
			return -1
		}
		return min(doc, bulk.DocAt(places[next-1]+drift, math.MaxInt32))
	}
	return func(yield func(bulk.Doc) bool) {
		for high := below(s.high); high >= 0; {
			from, unwanted := high, 0
			high = -1
			for doc := range tx.Matching(s.terms, from, bulk.DocAt(places[0]-drift, 0)) {
				if wanted.has(doc.Row()) {
					if unwanted = 0; !yield(doc) {
						return
					}
				} else if unwanted++; unwanted >= longStretch && below(doc) < doc {
					high = below(doc)
					break
				}
			}
		}
	}
}

type rowSet []uint64

func (s rowSet) add(row uint32)     { s[row/64] |= 1 << (row % 64) }
func (s rowSet) has(row int64) bool { return int(row/64) < len(s) && s[row/64]&(1<<(row%64)) != 0 }

// printedRuns gives the runs with stored output that pass. It adds their places to a list, if there is one.
func (v *view) printedRuns(s *sieve, places *[]int64) rowSet {
	rows := make(rowSet, v.State().LastRow/64+1)
	add := func(runs []index.Run, inFile bool) {
		for i := range runs {
			if run := &runs[i]; s.on(run)&admitted != 0 && (!inFile || !v.index.Superseded(*run)) {
				if rows.add(run.Row); places != nil {
					*places = append(*places, run.At())
				}
			}
		}
	}
	inFile, since := v.index.Printed()
	add(s.inTime(since), false)
	add(s.inTime(inFile), true)
	return rows
}
