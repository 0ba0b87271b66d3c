package transcript

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/sqlite"
)

// kiroClassicCursor is the last conversation read, in the order of their changes.
type kiroClassicCursor struct {
	Updated int64 `json:"updated"`
	Row     int64 `json:"row"`
}

type kiroReply struct {
	ID      string `json:"message_id"`
	Content string `json:"content"`
	Uses    []struct {
		ID        string         `json:"id"`
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"args"`
	} `json:"tool_uses"`
}

type kiroTurn struct {
	User struct {
		Timestamp moment `json:"timestamp"`
		Content   map[string]struct {
			Prompt  string `json:"prompt"`
			Results []struct {
				ID      string                      `json:"tool_use_id"`
				Content []map[string]jsontext.Value `json:"content"`
				Status  string                      `json:"status"`
			} `json:"tool_use_results"`
		} `json:"content"`
	} `json:"user"`
	Assistant struct {
		Response kiroReply `json:"Response"`
		ToolUse  kiroReply `json:"ToolUse"`
	} `json:"assistant"`
	Request struct {
		Ended moment `json:"stream_end_timestamp_ms"`
		Model string `json:"model_id"`
	} `json:"request_metadata"`
}

// readKiroClassic reads a table in which each conversation is one document, written again at every turn.
func readKiroClassic(path string, r *reading) error {
	cursor := cursorOf[kiroClassicCursor](r)
	return inBatches(path, r, &cursor, func(db *sqlite.DB) (more bool) {
		if !hasTable(db, "conversations_v2") {
			return false
		}
		const changed = "SELECT updated_at, rowid FROM conversations_v2 WHERE (updated_at, rowid) > (?, ?) ORDER BY 1, 2"
		bytes := 0
		for next := range db.Query(changed, cursor.Updated, cursor.Row) {
			if bytes >= batchBytes {
				return true
			}
			cursor = kiroClassicCursor{next.Int(0), next.Int(1)}
			for row := range db.Query("SELECT conversation_id, key, value FROM conversations_v2 WHERE rowid = ?", cursor.Row) {
				facts := &Thread{ID: row.Text(0), Dir: row.Text(1), Resume: kiroResume(row.Text(0)), Updated: parseMoment(next.Text(0))}
				bytes += len(row.Bytes(2))
				r.kiroConversation(facts, row.Bytes(2))
			}
		}
		return false
	})
}

func (r *reading) kiroConversation(facts *Thread, document []byte) {
	var conversation struct {
		History []jsontext.Value `json:"history"`
	}
	r.count(decode(document, &conversation))
	waiting := map[string]*call{}
	for i, entry := range conversation.History {
		var turn kiroTurn
		if !decode(entry, &turn) {
			r.count(false)
			continue
		}
		reply, at := &turn.Assistant.Response, turn.Request.Ended.get()
		if turn.Assistant.ToolUse.Uses != nil {
			reply = &turn.Assistant.ToolUse
		}
		// Compaction drops the oldest turns, so a turn's place is only a last resort.
		key := keyOf(0, kiroName, facts.ID, reply.ID)
		if facts.Model = cmp.Or(turn.Request.Model, facts.Model); reply.ID == "" {
			key = keyOf(int64(i), kiroName, facts.ID)
		}
		for _, content := range turn.User.Content {
			for _, result := range content.Results {
				var parts []jsontext.Value
				for _, part := range result.Content {
					parts = append(parts, part["Json"], part["Text"])
				}
				if c := waiting[result.ID]; c != nil {
					r.kiroResult(facts, c, parts, result.Status)
				}
			}
			r.say(facts, Message{Key: keyOf(key, "prompt"), Role: User, Time: turn.User.Timestamp.get(), Text: content.Prompt})
		}
		r.say(facts, Message{Key: key, Role: Assistant, Time: at, Text: reply.Content})
		for nth, use := range reply.Uses {
			waiting[use.ID] = kiroCall(facts, keyOf(key+int64(nth), use.ID), at, use.ID, use.Name, use.Arguments)
			r.say(facts, waiting[use.ID].Message)
		}
	}
}
