package bulk

import (
	"iter"

	"nacre/internal/scrub"
	"nacre/internal/timeline"
)

// ThreadTexts are a thread's recorded names, as raw, scrubbed or stored text. Empty is unknown.
type ThreadTexts[T any] struct {
	Session, Title, Dir, Project, Branch, Model, Resume T
}

// Scrubbed applies to each text the rules for its kind.
func Scrubbed(raw ThreadTexts[string], s *scrub.Scrubber) ThreadTexts[scrub.Text] {
	return ThreadTexts[scrub.Text]{
		s.Name(raw.Session), s.Output(raw.Title), s.Name(raw.Dir), s.Name(raw.Project), s.Name(raw.Branch), s.Name(raw.Model), s.Name(raw.Resume),
	}
}

// Plain spells out scrubbed texts.
func Plain(t ThreadTexts[scrub.Text]) ThreadTexts[string] {
	return ThreadTexts[string]{
		t.Session.String(), t.Title.String(), t.Dir.String(), t.Project.String(), t.Branch.String(), t.Model.String(), t.Resume.String(),
	}
}

// ThreadFacts are what is known of a thread besides its texts.
type ThreadFacts struct {
	ID               timeline.ID
	Agent            string      // a name from our own table
	Parent           timeline.ID // the thread that it was forked from or works for
	Subagent         bool
	Started, Updated timeline.Optional // Unix milliseconds
}

// Thread is a stored conversation.
type Thread struct {
	ThreadFacts
	ThreadTexts[string]
	Length  int   // the number of its last message
	Version int64 // of the rules that scrubbed all of it, or zero

	weight    int64
	untitled  bool
	forgotten int64
}

const hasMessages = "EXISTS (SELECT 1 FROM entries WHERE thread = threads.id)"

func (tx *Tx) threads(clause string, args ...any) iter.Seq[Thread] {
	return func(yield func(Thread) bool) {
		for row := range tx.db.Query(`SELECT id, agent, parent, subagent, started, updated, length, weight, version, untitled, forgotten,
			session, title, dir, project, branch, model, resume FROM threads `+clause, args...) {
			thread := Thread{
				ThreadFacts: ThreadFacts{timeline.ID(row.Int(0)), row.Text(1), timeline.ID(row.Int(2)), row.Int(3) != 0, row.Optional(4), row.Optional(5)},
				Length:      int(row.Int(6)), weight: row.Int(7), Version: row.Int(8), untitled: row.Int(9) != 0, forgotten: row.Int(10),
				ThreadTexts: ThreadTexts[string]{row.Text(11), row.Text(12), row.Text(13), row.Text(14), row.Text(15), row.Text(16), row.Text(17)},
			}
			if !yield(thread) {
				return
			}
		}
	}
}

func (tx *Tx) putThread(t *Thread) {
	if t.untitled {
		t.Title = ""
		if !tx.holdsMessages(t.ID) {
			t.ThreadTexts, t.weight = ThreadTexts[string]{}, 0
		}
	}
	tx.db.Exec("REPLACE INTO threads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		int64(t.ID), t.Agent, int64(t.Parent), t.Subagent, t.Started, t.Updated, t.Length, t.weight, t.Version, t.untitled, t.forgotten,
		t.Session, t.Title, t.Dir, t.Project, t.Branch, t.Model, t.Resume)
}

// Thread gives a thread, whose ID is zero if there is none.
func (tx *Tx) Thread(id timeline.ID) Thread {
	for thread := range tx.threads("WHERE id = ?", int64(id)) {
		return thread
	}
	return Thread{}
}

// HasThreads reports whether any has a message.
func (tx *Tx) HasThreads() bool { return tx.db.Int("SELECT 1 FROM entries") != 0 }

// Outlines yields every thread, the last to change first, with only what a filter
// judges: its times, agent and directories, and whether it is a subagent's.
func (tx *Tx) Outlines() iter.Seq[Thread] {
	return func(yield func(Thread) bool) {
		var t Thread
		for row := range tx.db.Query("SELECT updated, id, started, subagent, agent, dir, project FROM threads ORDER BY updated DESC, id DESC") {
			t.Updated, t.ID, t.Started, t.Subagent = row.Optional(0), timeline.ID(row.Int(1)), row.Optional(2), row.Int(3) != 0
			t.Agent, t.Dir, t.Project = row.Text(4), row.Text(5), row.Text(6)
			if !yield(t) {
				return
			}
		}
	}
}

// ThreadsWhere yields those that have messages and whose outlines pass a test, the last to change first.
func (tx *Tx) ThreadsWhere(passes func(outline Thread) bool) iter.Seq[Thread] {
	return func(yield func(Thread) bool) {
		for outline := range tx.Outlines() {
			if passes(outline) && tx.holdsMessages(outline.ID) && !yield(tx.Thread(outline.ID)) {
				return
			}
		}
	}
}

func (tx *Tx) holdsMessages(id timeline.ID) bool {
	return tx.db.Int("SELECT 1 FROM entries WHERE thread = ?", int64(id)) != 0
}

// Titles yields each thread that has one, the last to change first.
func (tx *Tx) Titles() iter.Seq2[timeline.ID, string] {
	return func(yield func(timeline.ID, string) bool) {
		for row := range tx.db.Query("SELECT id, title FROM threads WHERE title != '' ORDER BY updated DESC") {
			if !yield(timeline.ID(row.Int(0)), row.Text(1)) {
				return
			}
		}
	}
}

// Subagents yields their threads, also those of which only a title or other facts are known.
func (tx *Tx) Subagents() iter.Seq[Thread] { return tx.threads("WHERE subagent") }

// ThreadsWithID yields those with messages whose ids lie in a range.
func (tx *Tx) ThreadsWithID(low, high timeline.ID) iter.Seq[Thread] {
	return tx.threads("WHERE id BETWEEN ? AND ? AND "+hasMessages, int64(low), int64(high))
}

// ThreadsWithSession yields those with messages whose agent's own id starts with prefix.
func (tx *Tx) ThreadsWithSession(prefix string) iter.Seq[Thread] {
	return tx.threads("WHERE session BETWEEN ? AND ? AND "+hasMessages, prefix, prefix+"\U0010FFFF")
}

// ThreadsScrubbedByOtherThan yields the threads that neither of two versions of the rules scrubbed whole.
func (tx *Tx) ThreadsScrubbedByOtherThan(a, b int64) iter.Seq[Thread] {
	return tx.threads("INDEXED BY threads_by_version WHERE version < ?1 OR version > ?1 AND version < ?2 OR version > ?2", min(a, b), max(a, b))
}

// RewriteThread gives a thread its texts as newer rules leave them, once its messages have theirs.
func (tx *Tx) RewriteThread(thread Thread, texts ThreadTexts[scrub.Text], version int64) {
	if now := Plain(texts); now != thread.ThreadTexts {
		thread.ThreadTexts = now
		tx.noteRemoval()
	}
	thread.Version = version
	tx.putThread(&thread)
}

// DropTitle removes a thread's title for good.
func (tx *Tx) DropTitle(id timeline.ID) {
	if thread := tx.Thread(id); thread.ID != 0 {
		thread.untitled = true
		tx.putThread(&thread)
		tx.noteRemoval()
	}
}

// ForgetThread empties a thread whose own messages are forgotten. What it copied from another stays there.
func (tx *Tx) ForgetThread(id timeline.ID) {
	tx.db.Exec("DELETE FROM entries WHERE thread = ?", int64(id))
	tx.db.Exec("UPDATE threads SET forgotten = max(coalesce(updated, 1), 1) WHERE id = ?", int64(id))
	tx.DropTitle(id)
}

// ThreadsSize is about the bytes of the file that messages take.
func (tx *Tx) ThreadsSize() int64 { return tx.db.Int("SELECT sum(weight) FROM threads") }
