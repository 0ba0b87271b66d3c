package bulk

import (
	"iter"
	"math"
	"slices"

	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

// The index finds only whole words. To find any text, its ends are first completed
// from a glossary of the words of threads. That is written later than the messages,
// a shelf at a time, and what it does not yet list is simply read.

const (
	shelfBits = rowBits + 19
	onShelf   = "printed IN (0, 1) AND hex IN (0, 1) AND shelf = ?" // so that the index serves
)

func (d Doc) shelf() int64 { return int64(d) >> shelfBits }

// shelfChange is what one transaction did to a shelf.
type shelfChange struct {
	unlisted int64 // the least serial number with new text
	bytes    int
	stale    bool
}

// noteText says that a message, or what its runs printed, has so many new bytes or has lost some.
func (tx *Tx) noteText(message Doc, bytes int, lost bool) {
	const overhead = 100
	change, known := tx.shelves[message.shelf()]
	if !known {
		change.unlisted = message.Row()
	}
	tx.shelves[message.shelf()] = shelfChange{min(change.unlisted, message.Row()), change.bytes + overhead + bytes, change.stale || lost}
}

// notePrinted is noteText for an output, which may be no message's.
func (tx *Tx) notePrinted(output Doc, bytes int, lost bool) {
	if message := tx.linkedTo(output.Row()); message != 0 {
		tx.noteText(message, bytes, lost)
	}
}

func (tx *Tx) saveShelves() {
	for id, change := range tx.shelves {
		tx.db.Exec(`INSERT INTO shelves VALUES (?1, ?2, ?3, ?4, 0) ON CONFLICT DO UPDATE
			SET unlisted = min(coalesce(unlisted, ?2), ?2), bytes = bytes + ?3, stale = stale OR ?4, changes = changes + 1`, id, change.unlisted, change.bytes, change.stale)
	}
}

// dropStaleWords clears one shelf that may have words of removed text, and reports whether there was any.
func (tx *Tx) dropStaleWords() bool {
	for _, shelf := range tx.shelvesWhere("stale LIMIT 1") {
		tx.db.Exec("DELETE FROM glossary WHERE "+onShelf, shelf.id)
		tx.db.Exec(`UPDATE shelves SET unlisted = 0, stale = 0, changes = changes + 1,
			bytes = (SELECT 100 + total(100 + bytes) FROM messages WHERE doc BETWEEN ? AND ?) WHERE id = ?`, shelf.first(), shelf.last(), shelf.id)
		return true
	}
	return false
}

type shelf struct{ id, unlisted, changes int64 }

func (s shelf) first() int64 { return s.id << shelfBits }
func (s shelf) last() int64  { return s.first() | (1<<shelfBits - 1) }

func (tx *Tx) shelvesWhere(clause string, args ...any) (shelves []shelf) {
	for row := range tx.db.Query("SELECT id, unlisted, changes FROM shelves WHERE "+clause, args...) {
		shelves = append(shelves, shelf{row.Int(0), row.Int(1), row.Int(2)})
	}
	return shelves
}

func (tx *Tx) unlistedOn(s shelf) (docs []Doc) {
	for row := range tx.db.Query("SELECT doc FROM messages WHERE doc BETWEEN ? AND ? AND doc & ? >= ?", s.first(), s.last(), 1<<rowBits-1, s.unlisted) {
		docs = append(docs, Doc(row.Int(0)))
	}
	return docs
}

// UnlistedBytes is about how much text waits for [Store.ListWords].
func (tx *Tx) UnlistedBytes() int64 { return tx.db.Int("SELECT sum(bytes) FROM shelves") }

// ListWords brings the glossary up to date. A shelf that changes while it is read is left for the next call.
func (s *Store) ListWords(progress func(done, total int)) error {
	var waiting []shelf
	err := s.Read(func(tx *Tx) error {
		waiting = tx.shelvesWhere("unlisted IS NOT NULL")
		return nil
	})
	for i := 0; err == nil && i < len(waiting); i++ {
		progress(i, len(waiting))
		var news newWords
		err = s.Read(func(tx *Tx) error {
			news = tx.newWordsOn(waiting[i].id)
			return nil
		})
		if err == nil {
			err = s.Write(func(tx *Tx) error {
				tx.list(news)
				return nil
			})
		}
	}
	return err
}

// newWords are those that the glossary lacked of a shelf, as that then was.
type newWords struct {
	shelf
	printed map[bool]fulltext.Words // by whether they are outputs'
}

func (tx *Tx) newWordsOn(id int64) newWords {
	news := newWords{printed: map[bool]fulltext.Words{false: {}, true: {}}}
	for _, news.shelf = range tx.shelvesWhere("id = ?", id) {
		for _, doc := range tx.unlistedOn(news.shelf) {
			news.printed[false].Add(fulltext.Whole(tx.MessageTexts().Text(int64(doc))))
			for _, link := range tx.RunsOf(doc) {
				if output, found := tx.Output(link.Run); found {
					news.printed[true].Add(fulltext.Whole(tx.Text(output)))
				}
			}
		}
	}
	for row := range tx.db.Query("SELECT printed, words FROM glossary WHERE "+onShelf, id) {
		news.printed[row.Int(0) != 0].Omit(row.Bytes(1))
	}
	return news
}

// list takes no words from a shelf that has changed, since some may have been forgotten.
func (tx *Tx) list(news newWords) {
	if !slices.Contains(tx.shelvesWhere("id = ?", news.id), news.shelf) {
		return
	}
	for printed, words := range news.printed {
		for _, hex := range []bool{false, true} {
			for _, list := range words.Lists(hex) {
				tx.db.Exec("INSERT INTO glossary VALUES (?, ?, ?, ?)", news.id, printed, hex, list)
			}
		}
	}
	tx.db.Exec("UPDATE shelves SET unlisted = NULL, bytes = 0, changes = changes + 1 WHERE id = ?", news.id)
}

func (tx *Tx) glossary(printed bool) fulltext.Glossary {
	return func(hex bool) iter.Seq[[]byte] {
		return func(yield func([]byte) bool) {
			for row := range tx.db.Query("SELECT words FROM glossary WHERE printed = ? AND hex = ?", printed, hex) {
				if !yield(row.Bytes(0)) {
					return
				}
			}
		}
	}
}

// MayHold gives every message that holds one of some texts, in any case, and some
// that do not. If asked, it adds those whose runs printed one. It reports false if
// that could be any message.
func (tx *Tx) MayHold(texts []string, orPrinted bool) (docs []Doc, narrowed bool) {
	for _, text := range texts {
		said, narrowed := tx.completing(text, false, tx.MessageTexts())
		if docs = append(docs, said...); narrowed && orPrinted {
			var outputs []Doc
			outputs, narrowed = tx.completing(text, true, tx.OutputTexts())
			docs = append(docs, tx.messagesThatPrinted(outputs)...)
		}
		if !narrowed {
			return nil, false
		}
	}
	for _, shelf := range tx.shelvesWhere("unlisted IS NOT NULL") {
		docs = append(docs, tx.unlistedOn(shelf)...)
	}
	return docs, true
}

func (tx *Tx) completing(text string, printed bool, table fulltext.Table) (docs []Doc, narrowed bool) {
	queries, narrowed := tx.glossary(printed).Completions(text)
	for _, query := range queries {
		for doc := range table.Matching(query, math.MaxInt64, 0) {
			docs = append(docs, Doc(doc))
		}
	}
	slices.Sort(docs)
	return slices.Compact(docs), narrowed
}

func (tx *Tx) messagesThatPrinted(outputs []Doc) (messages []Doc) {
	moved := map[timeline.ID]bool{} // to another row, in a store of runs that was rebuilt
	for _, doc := range outputs {
		for row := range tx.db.Query(`SELECT outputs.run, lasting, (SELECT doc FROM message_runs WHERE row = ? AND run = outputs.run)
			FROM outputs WHERE doc = ?`, doc.Row(), int64(doc)) {
			if message := Doc(row.Int(2)); message != 0 {
				messages = append(messages, message)
			} else if row.Int(1) != 0 {
				moved[timeline.ID(row.Int(0))] = true
			}
		}
	}
	if len(moved) > 0 {
		for link := range tx.Links() {
			if moved[link.Run] {
				messages = append(messages, link.Doc)
			}
		}
	}
	return messages
}
