package bulk

import (
	"iter"
	"slices"

	"nacre/internal/sqlite"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

const messageText = "message"

// Message is a stored message, without its text.
type Message struct {
	Doc     Doc
	Thread  timeline.ID // where it was first said
	Number  int         // from 1, in the thread that was asked about, or else in that one
	Role    string      // empty in a tombstone
	Tool    string
	Time    timeline.Optional // Unix milliseconds
	Failed  bool
	Head    int // of a tool's lines, so many are its arguments and the rest its result
	Bytes   int
	Version int64 // of the rules that scrubbed it
}

const (
	messageFacts   = "role, tool, at, failed, head, bytes, version"
	selectMessages = "SELECT doc, thread, number, " + messageFacts + " FROM messages "
	selectEntries  = "SELECT doc, messages.thread, entries.number, " + messageFacts + " FROM entries CROSS JOIN messages USING (doc) WHERE entries.thread = ? "
)

func scanMessage(row sqlite.Row) Message {
	return Message{
		Doc(row.Int(0)), timeline.ID(row.Int(1)), int(row.Int(2)), row.Text(3), row.Text(4),
		row.Optional(5), row.Int(6) != 0, int(row.Int(7)), int(row.Int(8)), row.Int(9),
	}
}

func (tx *Tx) messages(query string, args ...any) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for row := range tx.db.Query(query, args...) {
			if !yield(scanMessage(row)) {
				return
			}
		}
	}
}

func (tx *Tx) message(query string, args ...any) Message {
	for message := range tx.messages(query, args...) {
		return message
	}
	return Message{}
}

// Message gives a message where it was first said. Its Doc is zero if there is none.
func (tx *Tx) Message(doc Doc) Message { return tx.message(selectMessages+"WHERE doc = ?", int64(doc)) }

// MessagesFrom yields a thread's messages from a number on.
func (tx *Tx) MessagesFrom(thread timeline.ID, number int) iter.Seq[Message] {
	return tx.messages(selectEntries+"AND entries.number >= ? ORDER BY entries.number", int64(thread), number)
}

// MessagesBack yields a thread's messages from its last to its first.
func (tx *Tx) MessagesBack(thread timeline.ID) iter.Seq[Message] {
	return tx.messages(selectEntries+"ORDER BY entries.number DESC", int64(thread))
}

// MessagesBetween yields every thread's messages from the second of one place on the timeline back to that of another.
func (tx *Tx) MessagesBetween(later, earlier int64) iter.Seq[Message] {
	return tx.messages(selectMessages+"WHERE doc BETWEEN ? AND ? ORDER BY doc DESC", int64(DocAt(earlier, 0)), int64(DocAt(later, 1<<rowBits-1)))
}

// MessageOfRun gives the message that made the run in a row. Its Doc is zero if none did.
func (tx *Tx) MessageOfRun(row int64) (Message, timeline.ID) {
	for found := range tx.db.Query("SELECT doc, thread, number, "+messageFacts+", run FROM message_runs CROSS JOIN messages USING (doc) WHERE row = ?", row) {
		return scanMessage(found), timeline.ID(found.Int(10))
	}
	return Message{}, 0
}

// Link ties a run to the message that made it.
type Link struct {
	Row int64
	Run timeline.ID
	Doc Doc
}

func (tx *Tx) links(clause string, args ...any) iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for row := range tx.db.Query("SELECT row, run, doc FROM message_runs "+clause, args...) {
			if !yield(Link{row.Int(0), timeline.ID(row.Int(1)), Doc(row.Int(2))}) {
				return
			}
		}
	}
}

// linkedTo gives the message that made the run in a row, or zero.
func (tx *Tx) linkedTo(row int64) Doc {
	return Doc(tx.db.Int("SELECT doc FROM message_runs WHERE row = ?", row))
}

func (tx *Tx) putLink(link Link) {
	tx.db.Exec("INSERT OR IGNORE INTO message_runs VALUES (?, ?, ?)", link.Row, int64(link.Run), int64(link.Doc))
	if tx.db.Changes() == 0 {
		for _, old := range slices.Collect(tx.links("WHERE row = ?", link.Row)) {
			if old == link {
				return
			}
			tx.noteText(old.Doc, 0, true)
		}
		tx.db.Exec("REPLACE INTO message_runs VALUES (?, ?, ?)", link.Row, int64(link.Run), int64(link.Doc))
	}
	tx.noteText(link.Doc, 0, false)
}

// Links yields every link.
func (tx *Tx) Links() iter.Seq[Link] { return tx.links("") }

// RunsOf lists the runs that a message made. A script may make several.
func (tx *Tx) RunsOf(doc Doc) []Link { return slices.Collect(tx.links("WHERE doc = ?", int64(doc))) }

// MessageTexts is the table of messages' text as it is stored, which may be by older rules than today's.
func (tx *Tx) MessageTexts() fulltext.Table { return fulltext.Table{DB: tx.db, Name: messageText} }

func (tx *Tx) putText(doc Doc, text *MessageText) {
	tx.MessageTexts().Put(int64(doc), text.document)
	tx.noteText(doc, text.Bytes(), false)
}

func (tx *Tx) deleteText(doc Doc) {
	tx.MessageTexts().Delete(int64(doc))
	tx.noteText(doc, 0, true)
}

// RewriteMessage notes that newer rules have seen a message, with its text if they changed it.
func (tx *Tx) RewriteMessage(doc Doc, changed *MessageText, version int64) {
	tx.db.Exec("UPDATE messages SET version = ? WHERE doc = ?", version, int64(doc))
	if changed != nil {
		tx.db.Exec("UPDATE messages SET head = ?, bytes = ?, tool = ? WHERE doc = ?", changed.head, changed.document.Bytes, changed.tool, int64(doc))
		tx.deleteText(doc)
		tx.putText(doc, changed)
		tx.noteRemoval()
	}
}

// ForgetMessage leaves a tombstone, in every thread that has the message. Its bytes stay in the file until [Store.Erase].
func (tx *Tx) ForgetMessage(doc Doc) {
	message := tx.Message(doc)
	if message.Role == "" {
		return
	}
	var holders []timeline.ID
	for row := range tx.db.Query("SELECT thread FROM entries WHERE doc = ?", int64(doc)) {
		holders = append(holders, timeline.ID(row.Int(0)))
	}
	tx.db.Exec("DELETE FROM entries WHERE doc = ?", int64(doc))
	tx.db.Exec("DELETE FROM message_runs WHERE doc = ?", int64(doc))
	tx.db.Exec("UPDATE messages SET role = '', tool = '', failed = 0, head = 0, bytes = 0 WHERE doc = ?", int64(doc))
	tx.db.Exec("UPDATE threads SET weight = max(0, weight - ?) WHERE id = ?", weightOf(message.Bytes), int64(message.Thread))
	tx.deleteText(doc)
	tx.noteRemoval()
	for _, thread := range holders {
		if message.Tool == "" || !tx.holdsMessages(thread) {
			tx.DropTitle(thread)
		}
	}
}

// weightOf estimates the room that a message takes, compressed and indexed.
func weightOf(bytes int) int64 { return int64(150 + bytes*3/4) }
