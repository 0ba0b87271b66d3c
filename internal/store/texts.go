package store

import (
	"hash/crc32"
	"iter"
	"slices"
	"strings"

	"nacre/internal/scrub"
	"nacre/internal/sqlite"
	"nacre/internal/timeline"
)

// TextID names a distinct piece of text. Zero is none.
type TextID = sqlite.Ref

// Role is what a text is, and so how it is scrubbed.
type Role int

// The roles, as stored.
const (
	CommandRole Role = iota
	NameRole
	ProseRole
)

// Scrub applies the rules for this role.
func (r Role) Scrub(scrubber *scrub.Scrubber, text string) scrub.Text {
	switch {
	case text == "":
		return scrub.Text{}
	case r == CommandRole:
		return scrubber.Command(text)
	case r == NameRole:
		return scrubber.Name(text)
	}
	return scrubber.Output(text)
}

// detailRole gives the role of the field at an index of Details.Fields.
func detailRole(field int) Role {
	if field == timeline.DetailCount-1 { // the intent
		return ProseRole
	}
	return NameRole
}

// ScrubDetails scrubs each detail as its role demands.
func ScrubDetails(scrubber *scrub.Scrubber, raw *timeline.Details[string]) (clean timeline.Details[scrub.Text]) {
	targets := clean.Fields()
	for i, field := range raw.Fields() {
		*targets[i] = detailRole(i).Scrub(scrubber, *field)
	}
	return clean
}

type textKey struct {
	role Role
	text string
}

// textCache spares looking the same text up for each of its runs.
type textCache struct {
	textIDs  map[textKey]TextID
	complete bool // the store was empty, so a text that is not here is new
}

func (c *textCache) dropCached() {
	clear(c.textIDs)
	c.complete = false
}

func textHash(text string) int64 { return int64(int32(crc32.ChecksumIEEE([]byte(text)))) }

// FindText gives the id of a stored text, or zero.
func (tx *Tx) FindText(role Role, text string) TextID {
	if text == "" {
		return 0
	}
	id, known := tx.textIDs[textKey{role, text}]
	if !known && !tx.complete {
		id = TextID(tx.db.Int("SELECT id FROM texts WHERE hash = ? AND role = ? AND text = ?", textHash(text), int(role), text))
		tx.textIDs[textKey{role, text}] = id
	}
	return id
}

func (tx *Tx) intern(role Role, scrubbed scrub.Text) TextID {
	text := scrubbed.String()
	id := tx.FindText(role, text)
	if id == 0 && text != "" {
		tx.state.LastText++
		id = TextID(tx.state.LastText)
		tx.db.Exec("INSERT INTO texts VALUES (?, ?, ?, ?)", id, int(role), textHash(text), text)
		tx.textIDs[textKey{role, text}] = id
	}
	return id
}

// StoredText is a text with its id and role.
type StoredText struct {
	ID   TextID
	Role Role
	Text string
}

// StoredText gives an empty text for one that is gone.
func (tx *Tx) StoredText(id TextID) StoredText {
	if id != 0 {
		for row := range tx.db.Query("SELECT role, text FROM texts WHERE id = ?", id) {
			return StoredText{id, Role(row.Int(0)), row.Text(1)}
		}
	}
	return StoredText{}
}

// Text gives a text as it is stored, which may be by older rules than today's.
func (tx *Tx) Text(id TextID) string { return tx.StoredText(id).Text }

// Texts yields every text. The bytes are valid until the next one.
func (tx *Tx) Texts() iter.Seq2[TextID, []byte] {
	return func(yield func(TextID, []byte) bool) {
		for row := range tx.db.Query("SELECT id, text FROM texts") {
			if !yield(row.Ref(0), row.Bytes(1)) {
				return
			}
		}
	}
}

// dropUnusedCommand removes a command that no run has any more.
func (tx *Tx) dropUnusedCommand(id TextID) {
	tx.db.Exec("DELETE FROM texts WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM runs WHERE command = ?1)", id)
	if tx.db.Changes() > 0 {
		tx.dropCached()
	}
}

// Resembles reports whether two texts could be one command. Shells tidy its white
// space, and different rules mask it differently: then the two agree up to the
// first gap in either, and from the last one on.
func Resembles(a, b string) bool {
	if a == b || len(a) != len(b) && slices.Equal(strings.Fields(a), strings.Fields(b)) {
		return true
	}
	headA, tailA, gapA := aroundGaps(a)
	headB, tailB, gapB := aroundGaps(b)
	return (gapA || gapB) &&
		(strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)) &&
		(strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA))
}

// aroundGaps gives the text before the first gap and after the last. A gap is our
// mask, terminal-history-mcp's, or a byte that a source could not decode.
func aroundGaps(text string) (head, tail string, found bool) {
	first, last := len(text), 0
	for offset := 0; ; {
		start, end := scrub.FindMask(text[offset:])
		if start < 0 {
			break
		}
		first, last = min(first, offset+start), offset+end
		offset += end
	}
	for _, gap := range []string{"***", "\uFFFD"} {
		if start := strings.Index(text, gap); start >= 0 {
			first, last = min(first, start), max(last, strings.LastIndex(text, gap)+len(gap))
		}
	}
	return text[:first], text[last:], last > 0
}
