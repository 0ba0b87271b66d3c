package testkit

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// FakeToken makes up a GitHub token, so that no file holds one.
func FakeToken() string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	token := []byte("gh" + "p_")
	for range 36 {
		token = append(token, alphabet[rand.IntN(len(alphabet))])
	}
	return string(token)
}

// ZshLine is one entry of an extended zsh history.
func ZshLine(second int64, command string) string {
	return fmt.Sprintf(": %d:0;%s\n", second, strings.ReplaceAll(command, "\n", "\\\n"))
}

// SQL runs a script on a database, which it creates if need be, and gives its path.
func (h *Home) SQL(name, script string) string {
	h.T.Helper()
	path := h.Path(name)
	h.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	db, err := sqlite3.Open(path)
	h.Check(err)
	defer db.Close()
	h.Check(db.Exec(script))
	return path
}

// AtuinTable creates Atuin's table as its current version has it.
const AtuinTable = `PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS history (id TEXT PRIMARY KEY, timestamp INTEGER, duration INTEGER, exit INTEGER, command TEXT,
	cwd TEXT, session TEXT, hostname TEXT, deleted_at INTEGER, author TEXT, intent TEXT, shell TEXT, author_kind INTEGER);`

// AtuinRow inserts a row that started at so many nanoseconds. A directory of "unknown" marks one that Atuin imported.
func AtuinRow(nanoseconds int64, command, dir string, exit int) string {
	duration := 5_000_000
	if exit == -1 {
		duration = -1
	}
	return fmt.Sprintf("INSERT INTO history (id, timestamp, duration, exit, command, cwd, session, hostname) VALUES ('%x', %d, %d, %d, %s, %s, 's1', 'box:dev');",
		rand.Uint64(), nanoseconds, duration, exit, sqlite3.Quote(command), sqlite3.Quote(dir))
}

// ImportRuns puts runs, given as their JSON fields, in the store.
func (h *Home) ImportRuns(runs ...Object) {
	h.T.Helper()
	var lines strings.Builder
	for _, run := range runs {
		h.Check(json.NewEncoder(&lines).Encode(run))
	}
	h.Run("import", h.Write(fmt.Sprintf("runs-%x.jsonl", rand.Uint64()), lines.String()))
}

// Commands runs nacre and gives the command of each line of JSON that it prints.
func (h *Home) Commands(args ...string) []string {
	h.T.Helper()
	commands := []string{}
	for _, object := range h.JSON(args...) {
		commands = append(commands, fmt.Sprint(object["command"]))
	}
	return commands
}
