package histfile

import (
	"fmt"

	"nacre/internal/config"
	"nacre/internal/sqlite"
	"nacre/internal/timeline"
)

func thmPaths() []string { return []string{config.Home(".terminal-history-mcp", "history.db")} }

// thmTable is the database of terminal-history-mcp.
var thmTable = table{
	name:    "commands",
	columns: []string{"cmd", "ts", "id", "shell", "cwd", "exit_code", "duration_ms"},
	read: func(row sqlite.Row) tableRow {
		entry := Entry{Command: row.Text(0), Outcome: timeline.Outcome{Start: row.Optional(1), Exit: row.Optional(5), Duration: row.Optional(6)}}
		extra := Extra{Details: timeline.Details[string]{Shell: row.Text(3), Dir: row.Text(4), Author: timeline.User}}
		shape := timeline.ShapeOf(entry.Command)
		if extra.Shell != "ext" {
			entry.Key = rowKey(entry.Start, fmt.Sprint(row.Int(2), shape))
			return tableRow{kind: timeline.ThmCopy, entry: entry, extra: extra, mayGrow: !entry.Exit.Known}
		}
		// Its hook stamps the end, and its rows keep no id when the database is rebuilt.
		extra.Shell = ""
		entry.At = (entry.Start.Value - entry.Duration.Value) * 1000
		entry.Key = rowKey(entry.Start, fmt.Sprint(entry.Outcome, shape, len(entry.Command)))
		return tableRow{kind: timeline.ThmHook, entry: entry, extra: extra}
	},
}
