package store

import (
	"slices"

	"nacre/internal/scrub"
	"nacre/internal/timeline"
)

// Source is one witness of runs. A file may hold several: Atuin's database has
// what it recorded and what it copied.
type Source struct {
	ID   int64
	Kind timeline.Kind
	Path string
}

// Source finds a source, and registers it if it is new.
func (tx *Tx) Source(kind timeline.Kind, path scrub.Text) Source {
	source, found := tx.FindSource(kind, path)
	if !found {
		source.ID = tx.db.Int("INSERT INTO sources (kind, path) VALUES (?, ?) RETURNING id", int64(kind), source.Path)
	}
	return source
}

// FindSource is Source for a reader. A source that is not found has seen nothing.
func (tx *Tx) FindSource(kind timeline.Kind, path scrub.Text) (Source, bool) {
	id := tx.db.Int("SELECT id FROM sources WHERE kind = ? AND path = ?", int64(kind), path.String())
	return Source{id, kind, path.String()}, id != 0
}

// Sources lists every source.
func (tx *Tx) Sources() []Source {
	var sources []Source
	for row := range tx.db.Query("SELECT id, kind, path FROM sources") {
		sources = append(sources, Source{row.Int(0), timeline.Kind(row.Int(1)), row.Text(2)})
	}
	return sources
}

// SourcesOf lists the ids of the sources that saw a run.
func (tx *Tx) SourcesOf(row int64) []int64 {
	var ids []int64
	for found := range tx.db.Query("SELECT DISTINCT source FROM sightings WHERE row = ?", row) {
		ids = append(ids, found.Int(0))
	}
	return ids
}

// Seen is an entry of a source, as it was last imported.
type Seen struct {
	Key, Row, At int64
	Stamp        timeline.Optional // the time that the entry bore
	Start        timeline.Optional // the run's own
	Shape        timeline.Shape
	Command      string // empty for a tombstone
	Shell        TextID
}

// Sequence gives a source's last entries in the order of their keys; all of them if limit is negative.
func (tx *Tx) Sequence(source Source, limit int) []Seen {
	var sequence []Seen
	commands := map[TextID]string{}
	for row := range tx.db.Query(`SELECT key, row, at, stamp, start, shape, command, shell FROM sightings CROSS JOIN runs USING (row)
		WHERE source = ? ORDER BY key DESC, row DESC LIMIT ?`, source.ID, limit) {
		command, known := commands[row.Ref(6)]
		if !known {
			command = tx.Text(row.Ref(6))
			commands[row.Ref(6)] = command
		}
		sequence = append(sequence, Seen{
			row.Int(0), row.Int(1), row.Int(2), row.Optional(3), row.Optional(4), timeline.Shape(row.Int(5)), command, row.Ref(7),
		})
	}
	slices.Reverse(sequence)
	return sequence
}

// Retract takes back an entry that was read while it was half written.
func (tx *Tx) Retract(source Source, entry Seen, mayHoldSecret bool) {
	tx.db.Exec("DELETE FROM sightings WHERE source = ? AND key = ? AND row = ?", source.ID, entry.Key, entry.Row)
	if len(tx.SourcesOf(entry.Row)) == 0 {
		tx.delete(tx.Record(entry.Row))
	}
	if mayHoldSecret {
		tx.state.Removals++
	}
}

// File is a file that nacre has read or means to read.
type File struct {
	Path    string
	Format  string
	Follow  bool
	Stamp   string // its size and modification time when it was last read
	Cursor  string // where to go on from
	Problem string // why it could not be read then
}

// Files lists them all.
func (tx *Tx) Files() []File {
	var files []File
	for row := range tx.db.Query("SELECT path, format, follow, stamp, cursor, problem FROM files") {
		files = append(files, File{row.Text(0), row.Text(1), row.Int(2) != 0, row.Text(3), row.Text(4), row.Text(5)})
	}
	return files
}

// File gives the zero File for a path that was never saved.
func (tx *Tx) File(path scrub.Text) File {
	for _, file := range tx.Files() {
		if file.Path == path.String() {
			return file
		}
	}
	return File{}
}

// SaveFile remembers a file under a scrubbed path. One whose path held a secret
// cannot be found again from the store alone.
func (tx *Tx) SaveFile(path scrub.Text, file File, problem scrub.Text) {
	tx.db.Exec("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)",
		path.String(), file.Format, file.Follow, file.Stamp, file.Cursor, problem.String())
}
