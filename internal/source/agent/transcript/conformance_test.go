package transcript_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nacre/internal/source/agent"
	"nacre/internal/source/agent/transcript"
	"nacre/internal/testkit/transcripts"
)

var update = flag.Bool("update", false, "write what is read into each case's want section")

func eachCase(t *testing.T, test func(t *testing.T, c transcripts.Case, r *record)) {
	for _, c := range transcripts.All() {
		t.Run(c.Name, func(t *testing.T) { test(t, c, newRecord(t)) })
	}
}

func isLog(file transcripts.File) bool { return filepath.Ext(file.Path) == ".jsonl" }

// edited gives the case with each log's lines changed.
func edited(c transcripts.Case, edit func(lines []string) []string) transcripts.Case {
	c.Files = slices.Clone(c.Files)
	for i, file := range c.Files {
		if isLog(file) {
			c.Files[i].Lines = edit(slices.Clone(file.Lines))
		}
	}
	return c
}

// recordsIn counts those of a case that is read in one go.
func recordsIn(t *testing.T, c transcripts.Case) (count int) {
	t.Run("whole", func(t *testing.T) {
		r := newRecord(t)
		c.Install(r.Home)
		r.follow()
		count = r.records
	})
	return count
}

// appendsOnly is false if a file is one document, which is read whole at each change.
func appendsOnly(c transcripts.Case) bool { return c.Agent() != "gemini-cli" }

func TestEveryAgentHasACase(t *testing.T) {
	for _, a := range agent.WithTranscripts() {
		if !slices.ContainsFunc(transcripts.All(), func(c transcripts.Case) bool { return c.Agent() == a.Name }) {
			t.Errorf("%s has no case in testkit/transcripts", a.Name)
		}
	}
}

func TestWhole(t *testing.T) {
	eachCase(t, func(t *testing.T, c transcripts.Case, r *record) {
		c.Install(r.Home)
		r.follow()
		if *update {
			path := "../../../testkit/transcripts/cases/" + c.Name + ".txt"
			data, err := os.ReadFile(path)
			r.Check(err)
			r.Check(os.WriteFile(path, []byte(strings.TrimSuffix(string(data), c.Want)+r.String()), 0o600))
			return
		}
		r.expect(c.Want)
		if r.unknown != 0 {
			t.Errorf("%d of %d records are unknown", r.unknown, r.records)
		}
		before := r.records
		if r.follow(); r.records != before && appendsOnly(c) {
			t.Errorf("with nothing new, %d records were read", r.records-before)
		}
		r.expect(c.Want)
	})
}

// Each line is seen half written, then whole but for its newline. A database is seen after every statement.
func TestFollowedAsItIsWritten(t *testing.T) {
	eachCase(t, func(t *testing.T, c transcripts.Case, r *record) {
		for _, file := range c.Files {
			for _, line := range file.Lines {
				switch {
				case file.IsDatabase():
					r.SQL(file.Path, "PRAGMA synchronous = OFF; "+line)
				case isLog(file):
					r.Append(file.Path, line[:len(line)/2])
					r.follow()
					r.Append(file.Path, line[len(line)/2:])
					r.follow()
					r.Append(file.Path, "\n")
					continue
				default:
					r.Append(file.Path, line+"\n")
				}
				r.follow()
			}
		}
		r.follow()
		r.expect(c.Want)
		if r.unknown != 0 {
			t.Errorf("%d records are unknown", r.unknown)
		}
		// An upgrade repeats rows, and Kiro's first engine a whole conversation.
		if whole := recordsIn(t, c); r.records != whole && appendsOnly(c) && c.Name != "opencode.2" && c.Name != "kiro" {
			t.Errorf("following read %d records of %d", r.records, whole)
		}
	})
}

func TestStoppedAfterEveryBatch(t *testing.T) {
	transcript.SmallestBatches(t)
	eachCase(t, func(_ *testing.T, c transcripts.Case, r *record) {
		c.Install(r.Home)
		r.oneBatch = true
		for range 30 {
			r.follow()
		}
		r.expect(c.Want)
	})
}

func TestReadAgainFromTheStart(t *testing.T) {
	eachCase(t, func(_ *testing.T, c transcripts.Case, r *record) {
		c.Install(r.Home)
		for _, cursor := range []string{"", "not a cursor", `{"last":[3,99999],"held":[[9,2]]}`, `{"last":99999,"at":1}`} {
			for path := range r.cursors {
				r.cursors[path] = cursor
			}
			r.follow()
			r.expect(c.Want)
		}
	})
}

// The first half of each log is read. Then all of it is written again, with every line at another offset.
func TestRewritten(t *testing.T) {
	eachCase(t, func(_ *testing.T, c transcripts.Case, r *record) {
		edited(c, func(lines []string) []string { return lines[:len(lines)/2] }).Install(r.Home)
		r.follow()
		for _, file := range c.Files {
			if isLog(file) {
				r.Write(file.Path, " "+strings.Join(file.Lines, "\n "))
			}
		}
		r.follow()
		r.expect(c.Want)
	})
}

func TestSavedOnWindows(t *testing.T) {
	eachCase(t, func(_ *testing.T, c transcripts.Case, r *record) {
		c.Install(r.Home)
		for _, file := range c.Files {
			if isLog(file) || filepath.Ext(file.Path) == ".json" {
				r.Write(file.Path, "\ufeff"+strings.Join(file.Lines, "\r\n"))
			}
		}
		r.follow()
		r.expect(c.Want)
	})
}

func TestUnknownLinesAreCountedAndSkipped(t *testing.T) {
	eachCase(t, func(t *testing.T, c transcripts.Case, r *record) {
		strange := []string{`{"type":"hologram","kind":"hologram","text":"NEVER"}`, `{"cut": "sho`, `[1]`}
		added := 0
		edited(c, func(lines []string) []string {
			added += len(strange)
			return slices.Insert(lines, min(2, len(lines)), strange...)
		}).Install(r.Home)
		r.follow()
		r.expect(c.Want)
		if r.unknown != added {
			t.Errorf("%d of %d strange lines were counted", r.unknown, added)
		}
	})
}
