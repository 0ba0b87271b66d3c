package histfile

import (
	"fmt"
	"path/filepath"
	"strings"

	"nacre/internal/config"
	"nacre/internal/sqlite"
	"nacre/internal/timeline"
)

const nuNewline = `<\n>`

func nuPaths() (paths []string) {
	usual := filepath.Join(config.XDGConfig(), "nushell")
	for _, dir := range []string{usual, onWindows("nushell", config.Home("Library/Application Support/nushell"))} {
		paths = append(paths, filepath.Join(dir, "history.txt"), filepath.Join(dir, "history.sqlite3"))
	}
	return paths
}

func parseNu(source *lines, history *History) {
	for line, offset, _, ok := source.next(); ok; line, offset, _, ok = source.next() {
		history.typed("nu", Entry{Command: strings.ReplaceAll(line, nuNewline, "\n"), Offset: offset})
	}
}

var nuTable = table{
	name:    "history",
	columns: []string{"command_line", "id", "start_timestamp", "duration_ms", "exit_status", "cwd", "hostname", "session_id"},
	read: func(row sqlite.Row) tableRow {
		outcome := timeline.Outcome{Start: row.Optional(2), Duration: row.Optional(3), Exit: row.Optional(4)}
		return tableRow{
			kind:    timeline.NuDatabase,
			entry:   Entry{Command: row.Text(0), Outcome: outcome, Key: rowKey(outcome.Start, fmt.Sprint(row.Int(1)))},
			extra:   Extra{Details: timeline.Details[string]{Dir: row.Text(5), Host: row.Text(6), Session: row.Text(7), Shell: "nu", Author: timeline.User}},
			mayGrow: !outcome.Exit.Known,
		}
	},
}
