// Package transcripts holds small conversations in each agent's format, and what must be read from them.
//
// A case is one text file. "-- PATH --" starts a file under the home directory, in which <t7>, <ms7> and <s7>
// stand for the seventh second of the day. A database is given as a statement on each line. The last
// section is "-- want --". Whatever must be left out holds the word in [Never].
package transcripts

import (
	"embed"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"nacre/internal/testkit"
)

// Never marks injected prompts, private chats and nacre's own results.
const Never = "NEVER"

// Epoch is when every case starts, in Unix seconds.
const Epoch = 1767225600

//go:embed cases
var cases embed.FS

// Case is a home directory that one agent has worked in.
type Case struct {
	Name  string // the agent's, then perhaps a dot and a version
	Files []File // in the order they were written; one may be continued later
	Want  string
}

// File is lines that were added to a file, or statements that were run on a database.
type File struct {
	Path  string
	Lines []string
}

// Agent is the name of the agent that wrote the case.
func (c Case) Agent() string { return strings.TrimSuffix(c.Name, path.Ext(c.Name)) }

// IsDatabase says that the lines are SQL.
func (f File) IsDatabase() bool { return path.Ext(f.Path) == ".db" || path.Ext(f.Path) == ".sqlite3" }

// Install writes all of the case into a home.
func (c Case) Install(home *testkit.Home) {
	for _, file := range c.Files {
		if text := strings.Join(file.Lines, "\n") + "\n"; file.IsDatabase() {
			home.SQL(file.Path, "PRAGMA synchronous = OFF;\n"+text)
		} else {
			home.Append(file.Path, text)
		}
	}
}

// All gives every case.
func All() (all []Case) {
	entries, _ := cases.ReadDir("cases")
	for _, entry := range entries {
		data, _ := cases.ReadFile("cases/" + entry.Name())
		files, want, _ := strings.Cut(string(data), "-- want --\n")
		c := Case{Name: strings.TrimSuffix(entry.Name(), ".txt"), Want: want}
		for line := range strings.Lines(withTimes(files)) {
			if line = strings.TrimSuffix(line, "\n"); strings.HasPrefix(line, "-- ") {
				c.Files = append(c.Files, File{Path: strings.Fields(line)[1]})
			} else if last := len(c.Files) - 1; last >= 0 {
				c.Files[last].Lines = append(c.Files[last].Lines, line)
			}
		}
		all = append(all, c)
	}
	return all
}

func withTimes(text string) string {
	placeholder := regexp.MustCompile(`<(t|ms|s)(\d+)>`)
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		parts := placeholder.FindStringSubmatch(found)
		second, _ := strconv.ParseInt(parts[2], 10, 64)
		at := time.Unix(Epoch+second, 0).UTC()
		return map[string]string{"t": at.Format(time.RFC3339), "ms": strconv.FormatInt(at.UnixMilli(), 10), "s": strconv.FormatInt(at.Unix(), 10)}[parts[1]]
	})
}
