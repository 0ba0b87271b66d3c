//go:build unix

package e2e

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nacre/internal/testkit"
)

// snapshot maps every path in the home, but for nacre's data, to its content.
func snapshot(home *testkit.Home) map[string]string {
	files := map[string]string{}
	home.Check(filepath.WalkDir(home.Dir, func(path string, _ fs.DirEntry, err error) error {
		if path == home.Path(".local/share") || path == home.Path(".cache") {
			return fs.SkipDir
		}
		data, _ := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	delete(files, home.Path(".local"))
	return files
}

func TestSetupAndUndo(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Env = append(home.Env, "SHELL=/bin/fish")
	home.Write(".bash_history", "make deploy\n")
	home.Write(".bashrc", "eval \"$(atuin init bash)\"\n")
	home.Write(".codex/config.toml", "# mine\n")
	before := snapshot(home)
	if expectResult(t, home.Try("setup"), 1, "no terminal"); !maps.Equal(snapshot(home), before) || home.FilesHolding("") != nil {
		t.Error("setup changed something without asking")
	}
	expectResult(t, home.Try("doctor"), 1, "nacre hook install fish")

	expectResult(t, home.Try("setup", "--yes"), 0, "Atuin keeps Ctrl-R")
	lasting := home.Path(".local/bin/nacre")
	for _, file := range []string{".bashrc", ".codex/config.toml", ".config/fish/config.fish"} {
		if !strings.Contains(home.Read(file), ".local/bin/nacre") {
			t.Errorf("%s does not name %s:\n%s", file, lasting, home.Read(file))
		}
	}
	expect(t, strings.Fields(home.Run("config", "get", "picker.ctrl_r")+home.Run("config", "get", "output.enabled")), "false", "false")
	expectResult(t, home.Try("doctor"), 0, "ok    codex")
	once := snapshot(home)
	if home.Run("setup", "--yes"); !maps.Equal(snapshot(home), once) {
		t.Error("a second setup changed something")
	}

	home.Run("setup", "--undo")
	for path, content := range snapshot(home) {
		if was, existed := before[path]; !existed || was != content {
			t.Errorf("undo left %s: %.80q", path, content)
		}
	}
	expect(t, exported(home), "make deploy")
}

func TestUndoKeepsALinkToTheSettings(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Env = append(home.Env, "SHELL=/bin/bash")
	home.Write(".bashrc", "eval \"$(atuin init bash)\"\n") // so that setup saves a choice
	link, target := home.Path(".config/nacre/config.toml"), home.Path("dotfiles.toml")
	home.Check(os.MkdirAll(filepath.Dir(link), 0o700))
	home.Check(os.Symlink(target, link))
	before := snapshot(home)
	if home.Run("setup", "--yes"); !strings.Contains(home.Read("dotfiles.toml"), "ctrl_r") {
		t.Error("setup saved no choice")
	}
	if home.Run("setup", "--undo"); !maps.Equal(snapshot(home), before) {
		t.Errorf("undo left %q", snapshot(home))
	}
}

func TestDoctorNamesEachFaultsRemedy(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Write(".zsh_history", strings.Repeat("\x01\x02\x03", 99))
	home.Write(".cursor/mcp.json", `{"mcpServers": {"nacre": {"command": "/gone/nacre", "args": ["mcp"]}}}`)
	result := home.Try("doctor")
	expectResult(t, result, 1, "binary file")
	expectResult(t, result, 1, "nacre mcp install cursor")
	home.Write(".config/nacre/config.toml", "[history]\nignor = ['x']\n")
	expectResult(t, home.Try("doctor"), 1, `line 2: unknown setting "history.ignor"; did you mean history.ignore?`)
}

func TestDoctorReadsAllOfALargeStoreOnlyIfAsked(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.ImportRuns(run("make", day), run("ls", day))
	home.Run("forget", "--yes", "--query", "make")
	const database = ".local/share/nacre/nacre.db"
	home.SQL(database, "CREATE TABLE ballast (bytes); INSERT INTO ballast VALUES (zeroblob(9000000))")
	expectResult(t, home.Try("doctor", "--thorough"), 1, "ok    store        1 run in")
	sound := home.Read(database)
	home.Write(database, sound[:4e6]+strings.Repeat("x", 1e5)+sound[4e6+1e5:])
	expectResult(t, home.Try("doctor"), 1, "run: nacre doctor --thorough")
	expectResult(t, home.Try("doctor", "--thorough"), 1, "the store is damaged")
}

func TestStats(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.ImportRuns(run("sudo make a", time.Hour, "exit", 2, "duration_ms", 9000), run("sudo make a", day, "exit", 0, "duration_ms", 5000),
		run("sudo make a", 2*day, "exit", 0, "duration_ms", 7000), run("make b", day), run("ls", 0, "exit", 0, "duration_ms", 2))
	result := home.Try("stats")
	for _, says := range []string{"5 runs of 3 commands; 25.0% of the 4", "1 of 3 (33%)", "7s ■", "4 ■■■■■■■■■■■■■■■■■■■■  make\n", "Runs by day"} {
		expectResult(t, result, 0, says)
	}
}
