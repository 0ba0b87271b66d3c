package bulk

import (
	"iter"

	"nacre/internal/scrub"
)

// Root is a directory in which an agent keeps transcripts.
type Root struct{ Agent, Dir string }

// Roots lists those that any process has seen, whatever its environment.
func (tx *Tx) Roots() (roots []Root) {
	for row := range tx.db.Query("SELECT agent, dir FROM transcript_roots") {
		roots = append(roots, Root{row.Text(0), row.Text(1)})
	}
	return roots
}

// AddRoot remembers a root. One whose path held a secret cannot be found again from the store alone.
func (tx *Tx) AddRoot(agent string, dir scrub.Text) {
	tx.db.Exec("INSERT OR IGNORE INTO transcript_roots VALUES (?, ?)", agent, dir.String())
}

// Transcript is how far a file has been read.
type Transcript struct {
	Key              int64
	Stamp, Size      int64 // of the file, when it was last read to its end
	Reader           int64 // the build of nacre that began it
	Records, Unknown int
	Cursor           string // only positions and counters
	Problem          string // why it could not be read then
	Lately           int    // how many in a thousand of the latest records were unknown
}

// Count adds records. The latest weigh most in Lately, since a database holds years of them in one file.
func (t *Transcript) Count(records, unknown int) {
	const remembered = 100
	if earlier := min(t.Records, remembered); records > 0 {
		t.Lately = (t.Lately*earlier + unknown*1000) / (earlier + records)
	}
	t.Records, t.Unknown = t.Records+records, t.Unknown+unknown
}

// Transcript gives only the key for a file that was never read.
func (tx *Tx) Transcript(key int64) Transcript {
	for row := range tx.db.Query("SELECT stamp, size, reader, records, unknown, cursor, problem, lately FROM transcripts WHERE key = ?", key) {
		return Transcript{key, row.Int(0), row.Int(1), row.Int(2), int(row.Int(3)), int(row.Int(4)), row.Text(5), row.Text(6), int(row.Int(7))}
	}
	return Transcript{Key: key}
}

// Stamps yields each file's key and stamp, but for those that a build other than reader did not wholly understand.
func (tx *Tx) Stamps(reader int64) iter.Seq2[int64, int64] {
	return func(yield func(int64, int64) bool) {
		for row := range tx.db.Query("SELECT key, stamp FROM transcripts WHERE reader = ? OR unknown = 0 AND problem = ''", reader) {
			if !yield(row.Int(0), row.Int(1)) {
				return
			}
		}
	}
}

// SaveTranscript takes the problem apart, since it may quote the file.
func (tx *Tx) SaveTranscript(t Transcript, problem scrub.Text) {
	tx.db.Exec("REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", t.Key, t.Stamp, t.Size, t.Reader, t.Records, t.Unknown, t.Cursor, problem.String(), t.Lately)
}
