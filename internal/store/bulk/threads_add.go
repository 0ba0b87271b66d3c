package bulk

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"nacre/internal/scrub"
	"nacre/internal/store"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

// MessageText is a message's text made ready to store, which is work to do before taking a lock.
type MessageText struct {
	tool, whole string
	head        int
	document    fulltext.Document
}

// PrepareMessage takes what was said as body. For a tool, that is its result.
func PrepareMessage(tool, arguments, body scrub.Text) MessageText {
	if text := arguments.String(); text != "" && !strings.HasSuffix(text, "\n") {
		arguments = scrub.Join(arguments, scrub.Constant("\n"))
	}
	whole := scrub.Join(arguments, body)
	return MessageText{tool.String(), whole.String(), fulltext.CountLines(arguments.String()), fulltext.Prepare(whole)}
}

// Bytes is the length of the text.
func (t *MessageText) Bytes() int { return t.document.Bytes }

// NewMessage is what a transcript says of a message.
type NewMessage struct {
	Key    int64
	Role   string
	Time   timeline.Optional
	Failed bool
	Hidden bool // only a tombstone may be kept
	MessageText
}

// NewThread is what a stretch of a transcript says of a thread. What is unknown here stays as it was.
type NewThread struct {
	ThreadFacts
	ThreadTexts[scrub.Text]
	Messages []NewMessage
}

// ThreadWriter adds to threads within one transaction, which must end with Flush.
type ThreadWriter struct {
	tx      *Tx
	version int64
	ignores func(dir string) bool
	serial  int64
	// texts wait, since the index is fast only with rising numbers and no other write in between.
	texts map[Doc]*MessageText
	docs  map[int64]Doc // by key, of the live messages that Add has met
}

// WriteThreads takes the version of the rules that scrubbed the text, and a test for directories that are not recorded.
func (tx *Tx) WriteThreads(version int64, ignores func(dir string) bool) *ThreadWriter {
	return &ThreadWriter{tx, version, ignores, tx.db.Int("SELECT last_message FROM state"), map[Doc]*MessageText{}, map[int64]Doc{}}
}

// Add is the one way in for messages. One that the thread already has is replaced, in its place.
func (w *ThreadWriter) Add(news *NewThread) {
	thread := w.tx.Thread(news.ID)
	if thread.ID == 0 {
		thread.Version = w.version
	}
	before := thread
	thread.learn(news)
	ignored := w.ignores(thread.Dir)
	thread.untitled = thread.untitled || ignored && thread.Length == 0
	for i := range news.Messages {
		message := &news.Messages[i]
		old := w.tx.message(selectMessages+"WHERE key = ?", message.Key)
		wasForgotten := thread.forgotten > 0 && message.Time.Value <= thread.forgotten && (message.Time.Known || old.Doc != 0)
		switch hidden := message.Hidden || ignored || wasForgotten; {
		case old.Doc == 0:
			w.create(&thread, message, hidden)
		case old.Role == "":
			thread.untitled = thread.untitled || message.tool == ""
		case !hidden:
			w.revisit(&thread, old, message)
		case ignored && old.Thread != thread.ID:
			// A fork that was read first named its own directory, and so was let in.
			if fork := w.tx.Thread(old.Thread); thread.precedes(fork) && !w.ignores(fork.Dir) {
				w.Withdraw(message.Key)
			}
		}
	}
	if thread == before {
		return
	}
	if thread.Version != w.version {
		thread.Version = 0
	}
	if w.tx.putThread(&thread); thread.Title == "" && before.Title != "" || thread.Dir == "" && before.Dir != "" {
		w.tx.noteRemoval()
	}
}

func (t *Thread) learn(news *NewThread) {
	t.ID, t.Agent, t.Parent, t.Subagent = news.ID, news.Agent, cmp.Or(news.Parent, t.Parent), t.Subagent || news.Subagent
	if news.Started.Known && (!t.Started.Known || news.Started.Value < t.Started.Value) {
		t.Started = news.Started
	}
	if news.Updated.Known && (!t.Updated.Known || news.Updated.Value > t.Updated.Value) {
		t.Updated = news.Updated
	}
	now := Plain(news.ThreadTexts)
	latest := func(stored, now string) string {
		if now == "" || store.Unmasks(stored, now) {
			return stored
		}
		return now
	}
	t.ThreadTexts = ThreadTexts[string]{
		latest(t.Session, now.Session), latest(t.Title, now.Title), latest(t.Dir, now.Dir), latest(t.Project, now.Project),
		latest(t.Branch, now.Branch), latest(t.Model, now.Model), latest(t.Resume, now.Resume),
	}
}

func (w *ThreadWriter) create(thread *Thread, m *NewMessage, hidden bool) {
	w.serial++
	doc := DocAt(m.Time.Or(thread.Updated).Value*1000, w.serial)
	const insert = "INSERT OR FAIL INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
	if hidden {
		w.tx.db.Exec(insert, int64(doc), m.Key, int64(thread.ID), 0, "", "", m.Time, false, 0, 0, w.version)
		thread.untitled = thread.untitled || m.tool == ""
		return
	}
	w.enter(thread, doc)
	w.tx.db.Exec(insert, int64(doc), m.Key, int64(thread.ID), thread.Length, m.Role, m.tool, m.Time, m.Failed, m.head, m.Bytes(), w.version)
	thread.weight += weightOf(m.Bytes())
	w.texts[doc], w.docs[m.Key] = &m.MessageText, doc
}

func (w *ThreadWriter) enter(thread *Thread, doc Doc) {
	thread.Length++
	w.tx.db.Exec("INSERT OR FAIL INTO entries VALUES (?, ?, ?)", int64(thread.ID), thread.Length, int64(doc))
}

// revisit deals with a message that has changed, is read again, or is a fork's copy.
func (w *ThreadWriter) revisit(thread *Thread, old Message, m *NewMessage) {
	w.docs[m.Key] = old.Doc
	if old.Thread != thread.ID && w.tx.db.Int("SELECT 1 FROM entries INDEXED BY entries_by_message WHERE doc = ? AND thread = ?", int64(old.Doc), int64(thread.ID)) == 0 {
		w.enter(thread, old.Doc)
		// The newest files are read first, so a fork often comes before its source.
		if thread.precedes(w.tx.Thread(old.Thread)) {
			w.tx.db.Exec("UPDATE messages SET thread = ?, number = ? WHERE doc = ?", int64(thread.ID), thread.Length, int64(old.Doc))
			old.Thread = thread.ID
		}
	}
	// A copy may have been made before a call had its result.
	if old.Thread != thread.ID && m.Bytes() <= old.Bytes {
		return
	}
	if waiting := w.texts[old.Doc]; waiting == nil {
		stored := fulltext.Whole(w.tx.MessageTexts().Text(int64(old.Doc)))
		if old.Failed == m.Failed && stored == m.whole || store.UserMasks(m.whole) < store.UserMasks(stored) {
			return
		}
		w.tx.deleteText(old.Doc)
	}
	w.tx.db.Exec("UPDATE messages SET failed = ?, head = ?, bytes = ?, version = ? WHERE doc = ?", m.Failed, m.head, m.Bytes(), w.version, int64(old.Doc))
	thread.weight += weightOf(m.Bytes()) - weightOf(old.Bytes)
	if w.texts[old.Doc] = &m.MessageText; thread.Version != w.version {
		thread.Version = 0
	}
}

// precedes reports whether, of two threads that share a message, t is the one that it was said in.
func (t *Thread) precedes(other Thread) bool {
	switch {
	case other.Parent == t.ID || t.Parent == other.ID:
		return other.Parent == t.ID
	case (t.Parent == 0) != (other.Parent == 0):
		return t.Parent == 0
	}
	return t.Started.Value < other.Started.Value
}

// Link ties a run to the message with a key. It reports false if that was forgotten or hidden, as the run then must be.
func (w *ThreadWriter) Link(row int64, run timeline.ID, key int64) bool {
	doc, met := w.docs[key]
	if !met {
		message := w.tx.message(selectMessages+"WHERE key = ?", key)
		if message.Role == "" {
			return message.Doc == 0
		}
		doc = message.Doc
	}
	w.tx.putLink(Link{row, run, doc})
	return true
}

// Withdraw forgets the message with a key, whose run may not be kept.
func (w *ThreadWriter) Withdraw(key int64) {
	doc := w.tx.message(selectMessages+"WHERE key = ?", key).Doc
	w.tx.ForgetMessage(doc)
	delete(w.texts, doc)
	delete(w.docs, key)
}

// Flush stores the messages' text.
func (w *ThreadWriter) Flush() {
	w.tx.db.Exec("UPDATE state SET last_message = ?", w.serial)
	for _, doc := range slices.Sorted(maps.Keys(w.texts)) {
		w.tx.putText(doc, w.texts[doc])
	}
}
