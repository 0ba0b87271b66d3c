package transcript

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"nacre/internal/sqlite"
)

const opencodeName = "opencode"

// Opencode reads the databases of opencode 1 and 2. They also hold credentials, in tables that are never queried.
func Opencode() Format {
	return Format{Database: true, kinds: []kind{{"opencode*.db", readOpencode}, {"*.db", readIfOpencode}}}
}

// readIfOpencode takes a file that OPENCODE_DB may name, or that may only lie beside that one.
func readIfOpencode(path string, r *reading) error {
	if err := readOpencode(path, r); !errors.Is(err, errNoTables) && !sqlite.IsDamaged(err) {
		return err
	}
	return nil
}

// opencodeTables are the queries for one version's tables.
type opencodeTables struct {
	sessions string
	ends     string // of session s: its first message's time, and a number that grows with its rows
	rows     string // of session ?1, at or after place ?2 or changed since ?3: place, time changed, time made, type, data, id
}

var (
	opencode1 = opencodeTables{
		sessions: "session",
		ends:     "(SELECT min(time_created) FROM message WHERE session_id = s.id), (SELECT max(rowid) FROM part WHERE session_id = s.id)",
		rows: `SELECT time_created, time_updated, time_created, '', data, id FROM message WHERE session_id = ?1 AND (time_created >= ?2 OR time_updated >= ?3
			OR id IN (SELECT message_id FROM part WHERE session_id = ?1 AND time_updated >= ?3)) ORDER BY time_created, id`,
	}
	opencode2 = opencodeTables{
		sessions: "session_v2",
		ends:     "(SELECT time_created FROM session_message WHERE session_id = s.id ORDER BY seq LIMIT 1), (SELECT max(seq) FROM session_message WHERE session_id = s.id)",
		rows:     "SELECT seq, time_updated, time_created, type, data, id FROM session_message WHERE session_id = ?1 AND (seq >= ?2 OR time_updated >= ?3) ORDER BY seq",
	}
)

// opencodeProgress is how far one session has been read.
type opencodeProgress struct {
	Mark    int64 `json:"m,omitzero"` // the session's, if it was read to its end
	Next    int64 `json:"n,omitzero"` // the place after the last row
	Changed int64 `json:"c,omitzero"` // rows changed since then are read again
	Busy    bool  `json:"b,omitzero"` // a row was unfinished
}

type opencodeSession struct {
	Thread
	tables         *opencodeTables
	key, mark      int64
	updated, first int64
	// Forks and upgrades give rows new ids, so a message is known by its time, and by
	// the time of its session's first. own tells apart sessions that began together.
	own string
}

type opencode struct {
	*reading
	path     string
	progress map[int64]opencodeProgress
	size     int
}

func readOpencode(path string, r *reading) error {
	o := &opencode{reading: r, path: path, progress: cursorOf[map[int64]opencodeProgress](r)}
	var todo []*opencodeSession
	return inBatches(path, r, &o.progress, func(db *sqlite.DB) (more bool) {
		if len(todo) == 0 {
			todo = o.changed(opencodeSessions(db))
		}
		for o.size = 0; len(todo) > 0 && o.size < batchBytes; {
			if o.session(db, todo[0]) {
				todo = todo[1:]
			}
		}
		return len(todo) > 0
	})
}

// opencodeSessions lists them, newest first. Of one that an upgrade copied, it gives the copy that was used last.
func opencodeSessions(db *sqlite.DB) (sessions []*opencodeSession) {
	writes := "0"
	if hasTable(db, "event_sequence") {
		writes = "(SELECT seq FROM event_sequence WHERE aggregate_id = s.id)"
	}
	found, byID := false, map[string]*opencodeSession{}
	for _, tables := range []*opencodeTables{&opencode1, &opencode2} {
		if !hasTable(db, tables.sessions) {
			continue
		}
		found = true
		facts := columns(db, tables.sessions, "id directory title parent_id fork_session_id time_created time_updated")
		for row := range db.Query("SELECT " + facts + ", " + tables.ends + ", " + writes + ", length(title) FROM " + tables.sessions + " s ORDER BY rowid") {
			s := &opencodeSession{
				Thread: Thread{
					ID: row.Text(0), Dir: row.Text(1), Title: row.Text(2), Parent: cmp.Or(row.Text(3), row.Text(4)), Subagent: row.Text(3) != "", Started: row.Optional(5),
				},
				tables: tables, key: keyOf(0, row.Text(0), tables.sessions) >> 16, updated: row.Int(6), first: row.Int(7),
				mark: keyOf(row.Int(6), row.Text(7), row.Text(8), row.Text(9), row.Text(10))>>32 + 1,
			}
			if old := byID[s.ID]; old == nil {
				byID[s.ID], sessions = s, append(sessions, s)
			} else if s.updated >= old.updated {
				*old = *s
			}
		}
	}
	expectTables(db, found)
	relateOpencode(sessions)
	slices.SortStableFunc(sessions, func(a, b *opencodeSession) int { return cmp.Compare(b.updated, a.updated) })
	return sessions
}

// relateOpencode finds each fork's source, which version 1 does not name: a fork starts with messages older than itself.
func relateOpencode(sessions []*opencodeSession) {
	sources, byID := map[int64]*opencodeSession{}, map[string]*opencodeSession{}
	for _, s := range sessions {
		byID[s.ID] = s
		isFork := s.Parent != "" || s.first < s.Started.Value
		switch source := cmp.Or(byID[s.Parent], sources[s.first]); {
		case s.Subagent, source != nil && !isFork:
			s.own = s.ID
		case source != nil:
			s.Parent, s.own = cmp.Or(s.Parent, source.ID), source.own
		default:
			sources[s.first] = s
		}
	}
}

// changed gives the sessions that have something to read, and forgets those that are gone.
func (o *opencode) changed(sessions []*opencodeSession) (todo []*opencodeSession) {
	const abandoned = 24 * 60 * 60 * 1000
	kept := make(map[int64]opencodeProgress, len(sessions))
	for _, s := range sessions {
		read := o.progress[s.key]
		// Early versions count no writes, so only a look tells whether an unfinished row has changed.
		if kept[s.key] = read; s.first != 0 && (read.Mark != s.mark || read.Busy && sessions[0].updated-s.updated < abandoned) {
			todo = append(todo, s)
		}
	}
	o.progress = kept
	return todo
}

// session reads a session's changed rows, and reports whether they all fitted in the batch.
func (o *opencode) session(db *sqlite.DB, s *opencodeSession) (done bool) {
	if strings.HasPrefix(s.Title, "New session - ") || strings.HasPrefix(s.Title, "Child session - ") {
		s.Title = "" // until one is generated
	}
	if !s.Subagent {
		s.Resume = resume("opencode --session ", s.ID)
	}
	was := o.progress[s.key]
	now := opencodeProgress{Mark: s.mark, Next: was.Next, Changed: was.Changed}
	var unfinished, inBackground []int64
	for row := range db.Query(s.tables.rows, s.ID, was.Next-1, was.Changed) {
		place := row.Int(0)
		if o.size >= batchBytes && place >= now.Next && now.Next > was.Next {
			now.Mark = 0
			break
		}
		m := opencodeMessage{Kind: row.Text(3), made: row.Int(2), changed: row.Int(1), size: len(row.Bytes(4))}
		understood := decode(row.Bytes(4), &m)
		if s.tables == &opencode1 {
			understood = m.addParts(db, row.Text(5)) && understood
		}
		if understood = o.message(s, &m) && understood; place >= was.Next {
			o.count(understood)
		}
		now.Next, now.Changed, o.size = max(now.Next, place+1), max(now.Changed, m.changed), o.size+rowOverhead+m.size
		switch {
		case m.Kind == "synthetic" && m.Metadata.V.Shell.V != "":
			o.ended(db, s, place, &m)
		case m.Status == "running":
			inBackground = append(inBackground, row.Int(1))
		case m.Kind == "assistant" && m.isUnfinished():
			unfinished = append(unfinished, row.Int(1))
		case m.Kind == "assistant":
			unfinished = nil // they were abandoned
		}
	}
	if open := slices.Concat(unfinished, inBackground); len(open) > 0 {
		now.Busy, now.Changed = true, slices.Min(open)
	}
	o.progress[s.key] = now
	o.note(&s.Thread)
	return now.Mark != 0
}
