package transcript

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/lenient"
	"nacre/internal/sqlite"
	"nacre/internal/timeline"
	"nacre/internal/wordlist"
)

const hermesName = "hermes"

// Hermes reads the database in one of Hermes's homes.
func Hermes() Format { return Format{Database: true, kinds: []kind{{"state.db", readHermes}}} }

type hermesCursor struct {
	Last   int64           `json:"last"` // messages have one rising counter
	LastAt int64           `json:"at"`
	Latest int64           `json:"latest"`
	Titles int64           `json:"titles"`
	Moved  map[int64]int64 `json:"moved,omitempty"` // by session, the result that names its shell's directory
}

type hermesSession struct {
	Thread
	source, origin string
	compacted      map[string]int64 // the first row of each message that compaction may have copied
}

type hermesRow struct {
	id                         int64
	session, role, uid, callID string
	at                         timeline.Optional
	content                    string
	calls                      []hermesCall
	hidden, undone, summary    bool
	malformed                  bool
}

type hermesCall struct {
	ID       string `json:"id"`
	Function struct {
		Name      string   `json:"name"`
		Arguments embedded `json:"arguments"`
	} `json:"function"`
}

type hermesResult struct {
	Output string  `json:"output"`
	Exit   number  `json:"exit_code"`
	Error  failure `json:"error"`
	Dir    string  `json:"cwd"`
}

type hermes struct {
	*reading
	hermesCursor
	db             *sqlite.DB
	path           string
	sessions       map[string]*hermesSession
	sessionColumns string
	messageColumns string
}

func readHermes(path string, r *reading) error {
	h := &hermes{reading: r, path: path, hermesCursor: cursorOf[hermesCursor](r)}
	return inBatches(path, r, &h.hermesCursor, func(db *sqlite.DB) (more bool) {
		if !expectTables(db, hasTable(db, "sessions") && hasTable(db, "messages")) {
			return false
		}
		h.db, h.sessions = db, map[string]*hermesSession{}
		h.sessionColumns = columns(db, "sessions", "source created_source parent_session_id cwd git_branch title model started_at")
		h.messageColumns = "id, session_id, role, timestamp, content, " +
			columns(db, "messages", "message_uid tool_call_id tool_calls display_kind display_metadata observed active compacted _compressed_summary")
		if h.row(h.Last).at.Value != h.LastAt { // another database, or its end was deleted
			h.hermesCursor = hermesCursor{}
		}
		if more = h.messages(); !more {
			h.renames()
		}
		return more
	})
}

// session gives nil for one that is not coding work, or descends from one: the file also holds private chats.
func (h *hermes) session(id string) *hermesSession {
	if s, known := h.sessions[id]; known {
		return s
	}
	h.sessions[id] = nil // which also ends a loop of parents
	s := &hermesSession{}
	for row := range h.db.Query("SELECT "+h.sessionColumns+" FROM sessions WHERE id = ?", id) {
		s.source, s.origin = row.Text(0), row.Text(1)
		s.Thread = Thread{ID: id, Parent: row.Text(2), Dir: row.Text(3), Branch: row.Text(4), Title: row.Text(5), Model: row.Text(6), Started: parseMoment(row.Text(7))}
	}
	const terminal = "cli tui acp oneshot"
	s.Subagent = s.source == "subagent"
	coding := wordlist.Has(terminal, s.source) && (s.origin == "" || wordlist.Has(terminal+" desktop local", s.origin)) ||
		s.source == "local" && wordlist.Has(terminal+" desktop", s.origin) || s.Subagent && s.Parent != ""
	if !coding || s.Parent != "" && h.session(s.Parent) == nil && (s.Subagent || h.db.Int("SELECT 1 FROM sessions WHERE id = ?", s.Parent) == 1) {
		return nil
	}
	if s.Subagent {
		s.Dir = cmp.Or(s.Dir, h.session(s.Parent).Dir)
	} else {
		s.Resume = h.resume(id)
	}
	h.sessions[id] = s
	return s
}

func (h *hermes) resume(id string) string {
	home, command := filepath.Dir(h.path), "hermes"
	if filepath.Base(filepath.Dir(home)) == "profiles" {
		command = cmp.Or(resume("hermes --profile ", filepath.Base(home)), command)
	}
	return resume(command+" --resume ", id)
}

// renames gives the facts of the latest sessions, and of all once the titles' length shows a change, since a rename has no time.
func (h *hermes) renames() {
	const latestFew, all = 8, -1
	limit := latestFew
	if titles := h.db.Int("SELECT total(length(" + columns(h.db, "sessions", "title") + ")) FROM sessions"); titles != h.Titles {
		h.Titles, limit = titles, all
	}
	for row := range h.db.Query("SELECT id FROM sessions ORDER BY rowid DESC LIMIT ?", limit) {
		if s := h.session(row.Text(0)); s != nil {
			h.note(&s.Thread)
		}
	}
}

func (h *hermes) messages() (more bool) {
	size := 0
	for next := range h.db.Query("SELECT id, session_id, timestamp FROM messages WHERE id > ? ORDER BY id", h.Last) {
		if size >= batchBytes {
			return true
		}
		h.Last, h.LastAt = next.Int(0), parseMoment(next.Text(2)).Value
		if s := h.session(next.Text(1)); s != nil {
			row := h.row(h.Last)
			size += rowOverhead + len(row.content)
			h.count(row.hidden || h.isCopy(s, &row) || h.message(s, &row))
		}
		h.Latest = max(h.Latest, h.LastAt)
	}
	return false
}

func (h *hermes) row(id int64) (m hermesRow) {
	for row := range h.db.Query("SELECT "+h.messageColumns+" FROM messages WHERE id = ?", id) {
		m = hermesRow{
			id: id, session: row.Text(1), role: row.Text(2), at: parseMoment(row.Text(3)), content: string(row.Bytes(4)), uid: row.Text(5), callID: row.Text(6),
			hidden:  wordlist.Has("hidden failed_turn", row.Text(8)) || strings.Contains(row.Text(9), "model_only") || row.Int(10) == 1,
			undone:  row.Optional(11) == timeline.Some(0) && row.Int(12) == 0,
			summary: row.Int(13) == 1,
		}
		m.malformed = len(row.Bytes(7)) > 0 && !decode(row.Bytes(7), &m.calls)
	}
	if parts, listed := strings.CutPrefix(m.content, "\x00json:"); listed {
		var text prose
		decode([]byte(parts), &text)
		m.content = string(text)
	}
	return m
}

// isCopy recognises a row that compaction wrote again, perhaps with its result cut. It keeps its old time.
func (h *hermes) isCopy(s *hermesSession, m *hermesRow) bool {
	if m.uid == "" || m.at.Value >= h.Latest {
		return false
	}
	if s.compacted == nil {
		s.compacted = map[string]int64{}
		for row := range h.db.Query("SELECT message_uid, min(id) FROM messages WHERE session_id = ? GROUP BY 1", s.ID) {
			s.compacted[row.Text(0)] = row.Int(1)
		}
	}
	return s.compacted[m.uid] < m.id
}

func (m *hermesRow) key() int64 {
	return keyOf(m.at.Value, hermesName, cmp.Or(m.uid, m.session+":"+strconv.FormatInt(m.id, 10)))
}

func (h *hermes) message(s *hermesSession, m *hermesRow) bool {
	message := Message{Key: m.key(), Role: Role(m.role), Time: m.at, Text: m.content}
	switch {
	case m.role == "tool":
		h.result(s, m)
		return true
	case m.role != "user" && m.role != "assistant":
		return wordlist.Has("system session_meta", m.role)
	case m.summary || startsWithAny(m.content, "[CONTEXT COMPACTION", "[CONTEXT SUMMARY]"):
		message.Role = Summary
	case m.role == "user" && startsWithAny(m.content, "[SYSTEM:", "[System:", "[System note:", "[IMPORTANT:"):
		return true
	}
	if !m.undone { // but what it ran did run
		h.say(&s.Thread, message)
	}
	for nth := range m.calls {
		h.say(&s.Thread, m.call(nth, "").Message)
	}
	return !m.malformed
}

func (m *hermesRow) call(nth int, dir string) *call {
	made := m.calls[nth]
	return toolCall(keyOf(m.key()+int64(nth), made.ID), m.at, made.Function.Name, "").
		asShell(made.Function.Name == "terminal", hermesName, made.ID, dir, made.Function.Arguments)
}

// callOf finds the call that a result answers, in the latest reply before it. Calls that share an id are answered in order.
func (h *hermes) callOf(result *hermesRow, dir string) *call {
	earlier := 0
	const before = "SELECT id, role, tool_call_id FROM messages WHERE id < ? AND +session_id = ? AND role IN ('assistant', 'tool') ORDER BY id DESC"
	for row := range h.db.Query(before, result.id, result.session) {
		if row.Text(1) == "tool" {
			if row.Text(2) == result.callID {
				earlier++
			}
			continue
		}
		reply := h.row(row.Int(0))
		for nth, made := range reply.calls {
			if made.ID == result.callID {
				if earlier--; earlier < 0 {
					return reply.call(nth, dir)
				}
			}
		}
		break
	}
	return nil
}

// outcome reads the JSON that a result starts with. Notes for the model may follow it.
func (m *hermesRow) outcome() (result hermesResult, isJSON bool) {
	err := json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBufferString(m.content), lenient.JSON), &result)
	return result, err == nil
}

func (h *hermes) result(s *hermesSession, m *hermesRow) {
	shell, dir := keyOf(0, s.ID), s.Dir
	if moved := h.Moved[shell]; moved != 0 {
		last, _ := new(h.row(moved)).outcome()
		dir = cmp.Or(last.Dir, dir)
	}
	c := h.callOf(m, dir)
	if c == nil {
		return
	}
	result, isJSON := m.outcome()
	switch {
	case !isJSON:
		h.answer(&s.Thread, c, m.content, false)
	case !c.isShell() || result.Exit.Value == noStatus || !result.Exit.Known && result.Error != "":
		h.answer(&s.Thread, c, describeFirst(m.content), result.Error != "" || c.isShell())
	case c.detached: // its 0 says only that it started
		h.ranUnseen(&s.Thread, c, timeline.Optional{})
	default:
		if result.Dir != "" && c.command.Dir == dir {
			if h.Moved == nil {
				h.Moved = map[int64]int64{}
			}
			h.Moved[shell] = m.id
		}
		c.endsAt(m.at)
		h.ran(&s.Thread, c, cmp.Or(result.Output, string(result.Error)), result.Exit.get())
	}
}

// describeFirst describes the JSON value that a text starts with.
func describeFirst(text string) string {
	value, _ := jsontext.NewDecoder(bytes.NewBufferString(text), lenient.JSON).ReadValue()
	return describe(value)
}
