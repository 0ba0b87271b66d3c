// Package meaning finds commands by what they do.
//
// Each command is described with tldr pages. An immutable words file indexes
// commands and descriptions by keyword, and gives each a slot in a vector file,
// which there is one of for each model and which fills as the model gets to them:
//
//	text id ─ document ─ slot ─ vector      commands that differ only in ids share a slot
//	term ───── documents
//
// Commands that are newer than the words file are described as they are needed,
// and their slots follow from their text ids. Both files derive from commands:
// [Index.Rebuild] writes a new generation, and deletes all that came before.
package meaning

import (
	"errors"
	"fmt"
	"hash/fnv"
	"path/filepath"
	"reflect"

	"nacre/internal/config"
	"nacre/internal/index/bert"
	"nacre/internal/index/mapped"
	"nacre/internal/index/tldr"
	"nacre/internal/llm"
	"nacre/internal/store"
)

// Index is the files of search by meaning. It serves one goroutine at a time.
type Index struct {
	dirs     config.Dirs
	settings config.Semantic
	server   config.LLM

	pages   *tldr.Pages
	model   *bert.Model // nil if there is none
	client  *llm.Client // nil until a server is asked
	words   *words
	vectors *vectors // nil if there are none

	recent        []document // newer than the words file
	recentThrough int64
	unread        int // texts that are newer still
	removals      int64
	scores        scores
}

// New opens nothing yet.
func New(dirs config.Dirs) *Index { return &Index{dirs: dirs, pages: &tldr.Pages{}, words: &words{}} }

// Close unmaps the files.
func (ix *Index) Close() {
	ix.pages.Close()
	ix.closeModel()
	ix.closeWords()
	if ix.client != nil {
		ix.client.Close()
	}
	*ix = *New(ix.dirs)
}

func (ix *Index) closeModel() {
	if ix.model != nil {
		ix.model.Close()
		ix.model = nil
	}
}

func (ix *Index) closeWords() {
	ix.closeVectors()
	ix.words.Close()
	ix.words, ix.recent, ix.recentThrough = &words{}, nil, 0
}

// derived is the directory of what comes from commands.
func derived(dirs config.Dirs, name string) string { return filepath.Join(dirs.Cache, "meaning", name) }

func digest(parts ...any) uint64 {
	sum := fnv.New64a()
	fmt.Fprintf(sum, "%q", fmt.Sprintln(parts...))
	return sum.Sum64()
}

// Load maps the model and the pages that the settings name, if they have been prepared.
func (ix *Index) Load(cfg config.Config) {
	if cfg.Semantic != ix.settings || !reflect.DeepEqual(cfg.LLM, ix.server) {
		ix.Close()
		ix.settings, ix.server = cfg.Semantic, cfg.LLM
	}
	if !ix.pages.Current() {
		ix.pages.Close()
		ix.pages, _ = tldr.Open(ix.pagesPath()) // MissingPages reports it
	}
	if !ix.UsesServer() && (ix.model == nil || !ix.model.Current()) {
		ix.closeModel()
		ix.model, _ = bert.Open(ix.modelPath()) // MissingModel reports it
	}
}

// Lag says how many texts the words file lacks, and whether it is of use at all.
func (ix *Index) Lag(tx *store.Tx) (lag int64, usable bool) {
	generation, state := tx.Meaning().Generation, tx.State()
	if ix.words.generation != generation || !ix.words.Current() {
		ix.closeWords()
		ix.words = openWords(ix.dirs, generation)
	}
	if ix.words.generation == "" || ix.words.header().recipe != ix.recipe() {
		return state.LastText, false
	}
	return state.LastText - ix.words.header().through, true
}

// MostRecent is how many texts past the words file a search takes in.
const MostRecent = 1000

var errNoWords = errors.New("commands are still being described; ask again in a few seconds")

// refresh catches up with a snapshot of the store.
func (ix *Index) refresh(tx *store.Tx) error {
	if _, usable := ix.Lag(tx); !usable {
		return errNoWords
	}
	state, through := tx.State(), ix.words.header().through
	if ix.removals != state.Removals || ix.recentThrough < through {
		ix.recent, ix.recentThrough, ix.removals = nil, through, state.Removals
	}
	if last := min(state.LastText, through+MostRecent); ix.recentThrough < last {
		terms := stemmer{}
		for _, text := range tx.TextsAfter(ix.recentThrough, int(last-ix.recentThrough)) {
			if text.Role == store.CommandRole && int64(text.ID) <= last {
				d := describe(ix.pages, terms, text.ID, text.Text)
				d.slot = uint32(int64(len(ix.words.keys)+int(text.ID)) - through - 1)
				ix.recent = append(ix.recent, d)
			}
		}
		ix.recentThrough = last
	}
	ix.unread = int(state.LastText - ix.recentThrough)
	ix.openVectors()
	return tx.Err()
}

// ErrDamaged means that a file has been cut or overwritten, which [Index.DropDamaged] puts right.
var ErrDamaged = errors.New("a file of search by meaning is damaged; to rebuild it, run: nacre maintain")

func guarded(work func() error) error { return mapped.Guard(ErrDamaged, work) }
