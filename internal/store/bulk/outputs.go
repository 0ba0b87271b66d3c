package bulk

import (
	"fmt"
	"iter"
	"math"

	"nacre/internal/store/capture"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

const outputText = "output"

// Doc numbers an output by the second in which its run started, and then by the
// run's row. So the index gives matches newest first, and a filter can judge one
// without looking anything up.
type Doc int64

const rowBits = 31

// DocAt gives the number for a run's place on the timeline and its row.
func DocAt(at, row int64) Doc {
	return Doc(min(max(at/1e6, 0), math.MaxUint32)<<rowBits | row&(1<<rowBits-1))
}

// Row is the run's row in the store of runs.
func (d Doc) Row() int64 { return int64(d) & (1<<rowBits - 1) }

// At is about where the run was on the timeline when its output was stored.
func (d Doc) At() int64 { return int64(d) >> rowBits * 1e6 }

// Gap is so many lines that are missing after another.
type Gap struct{ After, Lines int }

// Facts are what is known of an output besides its text.
type Facts struct {
	Lines       int // that are kept
	Gap         Gap
	Interrupted bool
	FullScreen  bool
	Withheld    capture.Reason
}

// FactsOf describes a capture.
func FactsOf[T fmt.Stringer](captured capture.OutputOf[T]) Facts {
	head := fulltext.CountLines(captured.Head.Text.String())
	return Facts{
		Lines: head + fulltext.CountLines(captured.Tail.Text.String()), Gap: Gap{head, captured.MissingLines},
		Interrupted: captured.Interrupted, FullScreen: captured.FullScreen, Withheld: captured.Withheld,
	}
}

// Output is a stored output, without its text.
type Output struct {
	Doc           Doc
	Run           timeline.ID
	Version       int64 // of the rules that scrubbed it
	Bytes, Packed int
	Lasting       bool // it is part of a thread, and does not expire with age
	Facts

	Excerpt *fulltext.Document // only for Put; see [Tx.Excerpts]
}

func (tx *Tx) outputs(clause string, args ...any) iter.Seq[Output] {
	return func(yield func(Output) bool) {
		for row := range tx.db.Query("SELECT doc, run, version, bytes, packed, lines, gap_after, gap_lines, interrupted, full_screen, withheld, lasting FROM outputs "+clause, args...) {
			number := func(column int) int { return int(row.Int(column)) }
			facts := Facts{number(5), Gap{number(6), number(7)}, number(8) != 0, number(9) != 0, capture.Reason(row.Text(10))}
			if !yield(Output{Doc(row.Int(0)), timeline.ID(row.Int(1)), row.Int(2), number(3), number(4), number(11) != 0, facts, nil}) {
				return
			}
		}
	}
}

// Output gives a run's output, if it is stored.
func (tx *Tx) Output(run timeline.ID) (Output, bool) {
	for output := range tx.outputs("WHERE run = ?", int64(run)) {
		return output, true
	}
	return Output{}, false
}

// Outputs yields every output, oldest first.
func (tx *Tx) Outputs() iter.Seq[Output] { return tx.outputs("ORDER BY doc") }

// AgeingOutputs leaves out those that are Lasting.
func (tx *Tx) AgeingOutputs() iter.Seq[Output] { return tx.outputs("WHERE NOT lasting ORDER BY doc") }

// ScrubbedByOtherThan yields the outputs that neither of two versions of the rules scrubbed.
func (tx *Tx) ScrubbedByOtherThan(a, b int64) iter.Seq[Output] {
	return tx.outputs("INDEXED BY outputs_by_version WHERE version < ?1 OR version > ?1 AND version < ?2 OR version > ?2", min(a, b), max(a, b))
}

// OutputTexts is the table of outputs' text as it is stored.
func (tx *Tx) OutputTexts() fulltext.Table { return fulltext.Table{DB: tx.db, Name: outputText} }

// Text gives an output's lines as they are stored, which may be by older rules than today's.
func (tx *Tx) Text(output Output) fulltext.Text { return tx.OutputTexts().Text(int64(output.Doc)) }

// Matching yields the outputs from high down to low that hold every term.
func (tx *Tx) Matching(terms fulltext.Terms, high, low Doc) iter.Seq[Doc] {
	return func(yield func(Doc) bool) {
		tx.OutputTexts().Matching(terms, int64(high), int64(low))(func(doc int64) bool { return yield(Doc(doc)) })
	}
}

// Put stores an output, in place of any that its run had. The document gives its sizes.
func (tx *Tx) Put(output Output, text fulltext.Document) {
	if old, found := tx.Output(output.Run); found {
		tx.drop(old.Doc)
	}
	if tx.db.Int("SELECT 1 FROM outputs WHERE doc = ?", int64(output.Doc)) != 0 { // from a store of runs that was since rebuilt
		tx.Remove(output.Doc)
	}
	tx.db.Exec("INSERT INTO outputs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", int64(output.Doc), int64(output.Run), output.Version,
		text.Lines, text.Bytes, text.Packed, output.Gap.After, output.Gap.Lines, output.Interrupted, output.FullScreen, string(output.Withheld), output.Lasting)
	tx.OutputTexts().Put(int64(output.Doc), text)
	tx.notePrinted(output.Doc, text.Bytes, false)
	if output.Excerpt != nil {
		tx.Excerpts().Put(int64(output.Doc), *output.Excerpt)
	}
}

// SetVersion notes that other rules would change nothing in an output.
func (tx *Tx) SetVersion(doc Doc, version int64) {
	tx.db.Exec("UPDATE outputs SET version = ? WHERE doc = ?", version, int64(doc))
}

// Remove deletes an output. Its bytes stay in the file until [Store.Erase].
func (tx *Tx) Remove(doc Doc) {
	tx.drop(doc)
	tx.noteRemoval()
}

func (tx *Tx) drop(doc Doc) {
	tx.db.Exec("DELETE FROM outputs WHERE doc = ?", int64(doc))
	tx.OutputTexts().Delete(int64(doc))
	tx.notePrinted(doc, 0, true)
	if tx.HasExcerpt(doc) {
		tx.Excerpts().Delete(int64(doc))
	}
}
