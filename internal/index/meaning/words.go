package meaning

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"nacre/internal/config"
	"nacre/internal/index/mapped"
	"nacre/internal/store"
	"nacre/internal/timeline"
)

// words is the words file. Documents and slots are in the order of their last runs, newest first.
type words struct {
	mapped.File
	generation string // empty without a file

	headers     []wordsHeader // one
	entries     []entry       // for each document
	keys        []uint64      // for each slot, the key of what is embedded
	owners      []uint32      // for each slot, the text id of a command that has it
	terms       mapped.Strings
	postingEnds []uint32 // for each term
	postings    []uint32 // a document, and in the lowest byte how much the term weighs in it
}

type wordsHeader struct {
	recipe     uint64
	through    int64 // the store's last text
	meanLength float32
}

// entry is what a search needs of a document besides its terms.
type entry struct{ id, checksum, slot uint32 }

const (
	// wordsFormat changes whenever the layout, the terms or the descriptions do, idioms included.
	wordsFormat   = "words-4-"
	weightBits    = 8
	mostDocuments = 1 << (32 - weightBits)
)

func (w *words) header() *wordsHeader { return &w.headers[0] }

func (w *words) columns() []mapped.Column {
	return append(w.terms.Columns(),
		mapped.Of(&w.headers), mapped.Of(&w.entries), mapped.Of(&w.keys), mapped.Of(&w.owners), mapped.Of(&w.postingEnds), mapped.Of(&w.postings))
}

func wordsPath(dirs config.Dirs, generation string) string {
	return derived(dirs, wordsFormat+generation)
}

// recipe names the pages that descriptions come from.
func (ix *Index) recipe() uint64 {
	if ix.pages.Bytes == nil {
		return 0
	}
	return digest(ix.pages.Checksum(), len(ix.pages.Bytes))
}

func openWords(dirs config.Dirs, generation string) *words {
	w := &words{generation: generation}
	var err error
	if w.File, err = mapped.Open(wordsPath(dirs, generation), w.columns()); err != nil || len(w.headers) != 1 {
		w.Close()
		return &words{}
	}
	return w
}

func (w *words) postingsOf(term string) []uint32 {
	if i, found := w.terms.Find(term); found {
		return mapped.Part(w.postings, w.postingEnds, i)
	}
	return nil
}

// weight is BM25's, for a term that a document has so many times, out of 255.
func (w *words) weight(times uint8, length int) uint32 {
	const saturation, lengthEffect = 1.2, 0.75
	count := float32(times)
	return max(1, uint32(255*count/(count+saturation*(1-lengthEffect+lengthEffect*float32(length)/w.header().meanLength))))
}

func (ix *Index) buildWords(tx *store.Tx) *words {
	w := &words{headers: []wordsHeader{{recipe: ix.recipe(), through: tx.State().LastText}}}
	slots, postings, terms := map[uint64]uint32{}, map[string][]uint32{}, stemmer{}
	var lengths []uint16
	total := 0
	for id, command := range tx.CommandsNewestFirst() {
		if len(w.entries) == mostDocuments {
			break
		}
		d := describe(ix.pages, terms, id, command)
		var known bool
		if d.slot, known = slots[d.key]; !known {
			d.slot, slots[d.key] = uint32(len(w.keys)), uint32(len(w.keys))
			w.keys, w.owners = append(w.keys, d.key), append(w.owners, d.id)
		}
		for term, times := range d.counts() {
			postings[term] = append(postings[term], uint32(len(w.entries))<<weightBits|uint32(times))
		}
		w.entries, lengths, total = append(w.entries, d.entry), append(lengths, uint16(len(d.terms))), total+len(d.terms)
	}
	w.header().meanLength = float32(total+1) / float32(len(lengths)+1)
	for _, term := range slices.Sorted(maps.Keys(postings)) {
		for _, posting := range postings[term] {
			document := posting >> weightBits
			w.postings = append(w.postings, document<<weightBits|w.weight(uint8(posting), int(lengths[document])))
		}
		w.terms.Append(term)
		w.postingEnds = append(w.postingEnds, uint32(len(w.postings)))
	}
	return w
}

// Rebuild writes a new generation of files, with the vectors of the commands that
// remain, and deletes every other. Callers see to it that only one runs at a time.
func (ix *Index) Rebuild(record *store.Store) error {
	var built *words
	err := record.Read(func(tx *store.Tx) error {
		return guarded(func() error {
			built = ix.buildWords(tx)
			return nil
		})
	})
	if err != nil {
		return err
	}
	built.generation = timeline.NewID().String()
	if err := mapped.Save(wordsPath(ix.dirs, built.generation), built.columns()); err != nil {
		return err
	}
	if err := carryVectors(ix.dirs, built); err != nil {
		return err
	}
	err = record.Write(func(tx *store.Tx) error {
		tx.SetMeaning(store.MeaningMark{Generation: built.generation, Offered: tx.Meaning().Offered})
		return nil
	})
	if err != nil {
		_ = Erase(ix.dirs, built.generation) // the next rebuild would, too
		return err
	}
	ix.closeWords()
	// The second pass takes a file that an embedder started before the old words file had gone.
	return cmp.Or(removeAllBut(derived(ix.dirs, ""), built.generation), removeAllBut(derived(ix.dirs, ""), built.generation))
}

// HasFiles reports whether anything that derives from commands is on disk.
func HasFiles(dirs config.Dirs) bool {
	entries, _ := os.ReadDir(derived(dirs, ""))
	return len(entries) > 0
}

// Erase deletes the files of a generation, or of every one if it is empty.
func Erase(dirs config.Dirs, generation string) error {
	entries, err := os.ReadDir(derived(dirs, ""))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), generation) {
			err = cmp.Or(err, os.Remove(derived(dirs, entry.Name())))
		}
	}
	return err
}
