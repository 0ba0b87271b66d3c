package store

import (
	"hash/crc32"

	"nacre/internal/scrub"
)

// ScrubbedThrough gives the last text that has passed through this version of
// the rules. A later one must be scrubbed again before it is shown.
func (tx *Tx) ScrubbedThrough(version int64) int64 {
	return tx.db.Int("SELECT through FROM scrubbed WHERE version = ?", version)
}

// SetScrubbedThrough is kept for each version, so that an old server and a new
// binary do not undo each other's work.
func (tx *Tx) SetScrubbedThrough(version, text int64) {
	tx.db.Exec("REPLACE INTO scrubbed VALUES (?, ?)", version, text)
}

// TextsAfter gives up to limit texts that follow an id.
func (tx *Tx) TextsAfter(id int64, limit int) []StoredText {
	var texts []StoredText
	for row := range tx.db.Query("SELECT id, role, text FROM texts WHERE id > ? ORDER BY id LIMIT ?", id, limit) {
		texts = append(texts, StoredText{row.Ref(0), Role(row.Int(1)), row.Text(2)})
	}
	return texts
}

// Rewrite replaces a text, merging it with its twin if it now has one.
func (tx *Tx) Rewrite(old StoredText, scrubbed scrub.Text) {
	tx.state.Removals++
	text := scrubbed.String()
	twin := tx.FindText(old.Role, text)
	tx.dropCached()
	switch {
	case twin == old.ID: // another process got there first
	case twin == 0 || old.Role != CommandRole: // equal names are harmless, and merging them would read every run
		tx.db.Exec("UPDATE texts SET text = ?, hash = ? WHERE id = ?", text, textHash(text), old.ID)
	default:
		tx.db.Exec("UPDATE runs SET command = ? WHERE command = ?", twin, old.ID)
		tx.db.Exec("DELETE FROM texts WHERE id = ?", old.ID)
	}
}

// patternChecksum is short, because a pattern may spell out the secret that it masks.
func patternChecksum(pattern string) int64 {
	return int64(crc32.ChecksumIEEE([]byte(pattern)) & 0xffff)
}

// Approved reports whether the user has let a pattern rewrite stored text.
func (tx *Tx) Approved(pattern string) bool {
	return tx.db.Int("SELECT count(*) FROM approved_patterns WHERE checksum = ?", patternChecksum(pattern)) > 0
}

// Approve makes these the patterns that may rewrite stored text.
func (tx *Tx) Approve(patterns []string) {
	tx.db.Exec("DELETE FROM approved_patterns")
	for _, pattern := range patterns {
		tx.db.Exec("REPLACE INTO approved_patterns VALUES (?)", patternChecksum(pattern))
	}
}
