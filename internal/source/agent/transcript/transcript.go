// Package transcript reads coding agents' transcripts into plain, unscrubbed values.
//
// A [Format] says which files count, and reads one from a cursor. Values are
// whole, never changes: a tool call comes again under the same key once its
// result is there, and reading a file again from the start gives the same keys.
// Injected prompts, private chats and nacre's own results are left out.
package transcript

import (
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"nacre/internal/timeline"
)

// Format is one agent's way of keeping transcripts.
type Format struct {
	// Database says that it has SQLite files, which also change when only FILE-wal does.
	Database bool

	kinds []kind
}

// kind is files that count, and how to read them. Some hold only facts about
// a thread whose messages are in another, such as a title.
type kind struct {
	pattern string // for [path.Match], under a root
	read    reader
}

type reader func(path string, r *reading) error

// Counts reports whether a file, named from its root, is one to read.
func (f Format) Counts(relative string) bool {
	return slices.ContainsFunc(f.kinds, func(k kind) bool { return matches(k.pattern, relative) })
}

// Enters reports whether a directory, named from its root, can hold files that count.
func (f Format) Enters(relative string) bool {
	return relative == "." || slices.ContainsFunc(f.kinds, func(k kind) bool {
		for end, char := range k.pattern {
			if char == '/' && matches(k.pattern[:end], relative) {
				return true
			}
		}
		return false
	})
}

// matches is path.Match for patterns with only stars. That tries a star at every byte, and every call judges thousands of names.
func matches(pattern, relative string) bool {
	relative = filepath.ToSlash(relative)
	for {
		want, deeper, patternGoesOn := strings.Cut(pattern, "/")
		name, below, nameGoesOn := strings.Cut(relative, "/")
		if patternGoesOn != nameGoesOn || !matchesName(want, name) {
			return false
		} else if !patternGoesOn {
			return true
		}
		pattern, relative = deeper, below
	}
}

func matchesName(pattern, name string) bool {
	piece, pattern, starred := strings.Cut(pattern, "*")
	name, found := strings.CutPrefix(name, piece)
	if !starred {
		return found && name == ""
	}
	for found {
		if piece, pattern, starred = strings.Cut(pattern, "*"); !starred {
			return strings.HasSuffix(name, piece)
		}
		_, name, found = strings.Cut(name, piece)
	}
	return false
}

// Read gives what a file has gained since the cursor, which is empty at first, in
// batches of a few megabytes at most. The caller may stop after any batch. If the
// file was rewritten, or the cursor is not its own, reading starts over.
// No database is held open while the caller has a batch.
func (f Format) Read(path, cursor string) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		r := &reading{from: cursor, yield: yield}
		if i := slices.IndexFunc(f.kinds, func(k kind) bool { return k.names(path) }); i < 0 {
			yield(Batch{}, errors.New("it is not named like a transcript"))
		} else if err := f.kinds[i].read(path, r); err != nil && !r.stopped {
			yield(Batch{}, err)
		}
	}
}

// names reports whether a whole path ends in the pattern.
func (k kind) names(file string) bool {
	parts := strings.Split(filepath.ToSlash(file), "/")
	return matches(k.pattern, strings.Join(parts[max(0, len(parts)-1-strings.Count(k.pattern, "/")):], "/"))
}

// Batch is a stretch of one file.
type Batch struct {
	Threads []*Thread
	Cursor  string // where the next read starts; it holds only positions, counters and times
	Records int    // lines or rows read
	Unknown int    // those among them that were not understood
}

// Thread is what a batch says about one conversation. An empty fact is unknown
// here, and leaves what an earlier batch or another file said.
type Thread struct {
	ID       string // the agent's own
	Title    string
	Dir      string // where it started
	Branch   string
	Model    string
	Parent   string // the ID of the thread that it was forked from or works for
	Subagent bool
	Resume   string // the shell command that continues it
	// Started and Updated are in Unix milliseconds. Across batches, the earliest and the latest hold.
	Started, Updated timeline.Optional

	Messages []Message // in order; one whose key the thread already has replaces it, in its place
	Commands []Command // likewise
}

// Role says whose a message is.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"    // a call and its result
	Summary   Role = "summary" // what compaction left of the turns before it
)

// MaxText bounds every text. A longer one loses whole lines from its middle; cut
// it further only after scrubbing, or half a secret may go unrecognised.
const MaxText = 1 << 20

// Message is one step of a conversation.
type Message struct {
	Key  int64 // positive; the same in a fork's copy, and not derived from any text
	Role Role
	Time timeline.Optional // Unix milliseconds
	Text string            // for a tool, its result so far

	Tool      string // the tool's name
	Arguments string // for a shell, the command; otherwise "name: value" lines, or a script
	Failed    bool
	Run       int64 // the Key of the Command whose Output is this Text, or zero
}

// Command is a shell command that ran. It is given once there is a result, so a
// refused call never is, and again when one that went to the background ends.
type Command struct {
	Key     int64 // see [RunKey]
	Message int64 // the Key of the message that it belongs to
	CallID  string
	Text    string
	Dir     string
	Branch  string
	Intent  string
	timeline.Outcome
	Output    string
	HasOutput bool // false if the transcript lacks the output
	ByUser    bool // the user typed it into the agent
	Copied    bool // by a fork, which may have put its own directory in place of the true one
}
