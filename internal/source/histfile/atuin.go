package histfile

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/source/agent"
	"nacre/internal/sqlite"
	"nacre/internal/timeline"
)

// atuinPaths gives both layouts, since the one that Atuin left may hold earlier history.
func atuinPaths() []string {
	const database = "history.db"
	var settings struct {
		DBPath  string `toml:"db_path"`
		DataDir string `toml:"data_dir"`
	}
	home := os.Getenv("ATUIN_HOME")
	for _, dir := range []string{os.Getenv("ATUIN_CONFIG_DIR"), home, config.Home(".atuin"), filepath.Join(config.XDGConfig(), "atuin")} {
		if !filepath.IsAbs(dir) {
			continue
		}
		if text, err := safefile.ReadText(filepath.Join(dir, "config.toml")); err == nil {
			_ = toml.Unmarshal(text, &settings) // Atuin reports its own faults
			break
		}
	}
	var paths []string
	for _, path := range []string{
		cmp.Or(os.Getenv("ATUIN_DB_PATH"), settings.DBPath),
		filepath.Join(cmp.Or(os.Getenv("ATUIN_DATA_DIR"), settings.DataDir), database),
		filepath.Join(home, "data", database),
		config.Home(".atuin", "data", database),
		filepath.Join(config.XDGData(), "atuin", database),
	} {
		if path = config.ExpandHome(os.ExpandEnv(path)); filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

var atuinTable = table{
	name: "history",
	columns: []string{
		"command", "timestamp", "id", "duration", "exit", "cwd", "session", "hostname",
		"deleted_at", "author", "intent", "shell", "author_kind",
	},
	read: readAtuinRow,
}

func readAtuinRow(row sqlite.Row) tableRow {
	const millisecond, byAgent = 1_000_000, 2
	started := row.Int(1)
	entry := Entry{Command: row.Text(0), At: started / 1000}
	entry.Start = timeline.Some(started / millisecond)
	entry.Key = rowKey(entry.Start, row.Text(2))
	if duration := row.Optional(3); duration.Value >= 0 {
		entry.Duration = timeline.Optional{Value: duration.Value / millisecond, Known: duration.Known}
	}
	if exit := row.Optional(4); exit.Value != -1 {
		entry.Exit = exit
	}
	host, login, _ := strings.Cut(row.Text(7), ":")
	extra := Extra{Details: timeline.Details[string]{
		Dir: row.Text(5), Session: row.Text(6), Host: host, Author: row.Text(9), Intent: row.Text(10), Shell: row.Text(11),
	}}
	if kind := row.Optional(12); kind.Known {
		extra.Agent = kind.Value == byAgent
	} else {
		extra.Agent = extra.Author != login && agent.IsAuthor(extra.Author)
	}
	read := tableRow{kind: timeline.Atuin, entry: entry, extra: extra, deleted: row.Optional(8).Known, mayGrow: !entry.Exit.Known}
	if extra.Dir == "unknown" {
		read.kind, read.extra.Dir, read.extra.Session, read.mayGrow = timeline.AtuinCopy, "", "", false
		// No history file has nanoseconds: these are from the clock of the import.
		if started%millisecond != 0 && !entry.Duration.Known {
			read.entry.Start = timeline.Optional{}
		}
	}
	return read
}
