package fulltext

import (
	"encoding/binary"
	"fmt"
	"iter"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"nacre/internal/sqlite"
)

// Table is a set of numbered documents, in two SQL tables that a migration makes:
//
//	CREATE TABLE NAME_chunks (doc INTEGER NOT NULL, line INTEGER NOT NULL, word INTEGER NOT NULL, data BLOB NOT NULL);
//	CREATE INDEX NAME_chunks_by_line ON NAME_chunks (doc, line, word);
//	CREATE VIRTUAL TABLE NAME_words USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii');
//	INSERT INTO NAME_words (NAME_words, rank) VALUES ('deletemerge', 1);
//
// Its methods run inside a transaction, which keeps their first error.
type Table struct {
	DB   *sqlite.DB
	Name string
}

// Extend gives a connection FTS5.
func Extend(db *sqlite.DB) error {
	return fts5.RegisterCustom(db.Conn, func(api *fts5.API) error { return api.CreateFunction("places", encodePlaces) })
}

func (t Table) sql(statement string) string { return strings.ReplaceAll(statement, "NAME", t.Name) }

// Put stores a document under a number that is not in use. Rising numbers are the fastest.
func (t Table) Put(doc int64, document Document) {
	for _, c := range document.chunks {
		t.DB.Exec(t.sql("INSERT INTO NAME_chunks VALUES (?, ?, ?, ?)"), doc, c.line, c.word, []byte(c.text))
	}
	t.DB.Exec(t.sql("INSERT INTO NAME_words (rowid, words) VALUES (?, ?)"), doc, document.words)
}

// Delete removes a document. Its words stay in the file until [Table.Purge] is done.
func (t Table) Delete(doc int64) {
	t.DB.Exec(t.sql("DELETE FROM NAME_chunks WHERE doc = ?"), doc)
	t.DB.Exec(t.sql("DELETE FROM NAME_words WHERE rowid = ?"), doc)
}

// Purge does a short step of merging deleted documents' words out of the index,
// and reports whether there was any to do. FTS5 merges a level by itself once a
// hundredth of its documents are deleted; anything less takes a merge of all levels.
func (t Table) Purge() (worked bool) {
	// FTS5 numbers the pages that list a segment's deleted documents from here.
	const firstTombstonePage, pagesInStep = int64(1) << 53, 2000
	if t.DB.Int(t.sql("SELECT 1 FROM NAME_words_data WHERE id >= ?"), firstTombstonePage) == 0 {
		return false
	}
	merged := func(pages int) bool {
		before := t.DB.TotalChanges()
		t.DB.Exec(t.sql("INSERT INTO NAME_words (NAME_words, rank) VALUES ('merge', ?)"), pages)
		return t.DB.TotalChanges()-before >= 2 // as FTS5's manual says to tell
	}
	if !merged(pagesInStep) && !merged(-pagesInStep) {
		t.DB.Fail(fmt.Errorf("%w: the index lists deleted documents that no merge removes", sqlite3.CORRUPT))
	}
	return t.DB.Err() == nil
}

// Matching yields the documents from high down to low that hold every term.
func (t Table) Matching(terms Terms, high, low int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for row := range t.DB.Query(t.sql("SELECT rowid FROM NAME_words (?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC"), terms.All(), low, high) {
			if !yield(row.Int(0)) {
				return
			}
		}
	}
}

// Text gives a document, which can be read until the transaction ends.
func (t Table) Text(doc int64) Text { return &stored{Table: t, doc: doc, unpacked: map[int]chunk{}} }

type stored struct {
	Table
	doc      int64
	unpacked map[int]chunk // by first line
	buffer   []byte
}

func (s *stored) chunk(line int) chunk {
	c, known := s.unpacked[line]
	if !known {
		for row := range s.DB.Query(s.sql("SELECT word, data FROM NAME_chunks WHERE doc = ? AND line = ?"), s.doc, line) {
			var err error
			if s.buffer, err = unpacker().DecodeAll(row.Bytes(1), s.buffer[:0]); err != nil {
				s.DB.Fail(fmt.Errorf("%w: %w", sqlite3.CORRUPT, err))
			}
			c = chunk{line, int(row.Int(0)), string(s.buffer)}
		}
		s.unpacked[line] = c
	}
	return c
}

func (s *stored) Lines(first, last int) string {
	var parts []string
	for row := range s.DB.Query(s.sql(`SELECT line FROM NAME_chunks WHERE doc = ?1
		AND line BETWEEN (SELECT max(line) FROM NAME_chunks WHERE doc = ?1 AND line <= ?2) AND ?3 ORDER BY line`), s.doc, max(first, 1), last) {
		parts = append(parts, s.chunk(int(row.Int(0))).lines(first, last))
	}
	return strings.Join(parts, "")
}

func (s *stored) Find(terms Terms, most int) (found Found) {
	var all places
	for row := range s.DB.Query(s.sql("SELECT places(NAME_words) FROM NAME_words (?) WHERE rowid = ?"), terms.All(), s.doc) {
		all = decodePlaces(row.Bytes(0), len(terms.phrases))
	}
	found.All = all.complete()
	words, matches := all.pick(most)
	for found.Matches = matches; len(found.Spots) < len(words); {
		rest := words[len(found.Spots):]
		line := s.DB.Int(s.sql("SELECT line FROM NAME_chunks WHERE doc = ? AND word <= ? ORDER BY line DESC"), s.doc, rest[0])
		spots := s.chunk(int(line)).spots(rest)
		if len(spots) == 0 {
			break
		}
		found.Spots = append(found.Spots, spots...)
	}
	return found
}

// encodePlaces is the SQL function places: pairs of a term's number and a word's.
func encodePlaces(match fts5.Context, result sqlite3.Context, _ ...sqlite3.Value) {
	var pairs []byte
	for term := range match.PhraseCount() {
		words, err := match.PhraseIter(term)
		if err != nil {
			result.ResultError(err)
			return
		}
		count := 0
		for _, word := range words {
			pairs = binary.NativeEndian.AppendUint32(binary.NativeEndian.AppendUint32(pairs, uint32(term)), uint32(word))
			if count++; count == MostCounted {
				break
			}
		}
	}
	result.ResultBlob(pairs)
}

func decodePlaces(pairs []byte, terms int) places {
	found := make(places, terms)
	for ; len(pairs) > 0; pairs = pairs[8:] {
		term := binary.NativeEndian.Uint32(pairs)
		found[term] = append(found[term], int(binary.NativeEndian.Uint32(pairs[4:])))
	}
	return found
}
