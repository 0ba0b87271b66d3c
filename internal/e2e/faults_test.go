//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
)

// settle gives a home a past in every store and index.
func (term *terminal) settle() {
	everythingOn(term.Home)
	text, _ := history(1000, true)
	term.Write(".zsh_history", text)
	term.ran("docker system tidy", 1, "error: no quokka\n")
	converse(term.Home, "first", day).say("user", "find the wombat").run("make", "built\n", 0)
	term.Run("todos", "add", "feed the numbat")
	term.Run("maintain")
}

// expectThePast asks every kind of question about what settle left.
func (term *terminal) expectThePast() {
	term.T.Helper()
	for args, says := range map[string]string{
		"search system tidy": "docker system tidy", "search --mode semantic remove unused data": "docker system tidy", "export": `"job 7"`,
		"output search quokka": "no quokka", "threads search wombat": "find the wombat", "threads read first": "make",
		"todos": "numbat", "brief": "numbat", "fix no quokka": "", "stats": "git status", "panes": "",
	} {
		wantSaid(term.Home, 0, says, args)
	}
}

func (a agent) expectThePast() {
	a.t.Helper()
	a.answer("search_history", object{"query": "system tidy"}, "| docker system tidy")
	a.answer("search_output", object{"terms": "quokka"}, "no quokka")
	a.answer("search_threads", object{"terms": "wombat"}, "find the wombat")
	a.answer("project_briefing", nil, "numbat")
}

func cacheFiles(home *testkit.Home) []string {
	paths, _ := filepath.Glob(home.Path(".cache/nacre/*/*"))
	return paths
}

func TestTheCacheMayBeSpoiledUnderARunningServer(t *testing.T) {
	t.Parallel()
	term, random := newTerminal(t), rand.New(rand.NewPCG(5, 6))
	term.settle()
	client := connect(t, term.Home)
	for _, spoil := range []func(path string, info fs.FileInfo) error{
		func(path string, _ fs.FileInfo) error { return os.RemoveAll(filepath.Dir(path)) },
		func(path string, info fs.FileInfo) error { return os.Truncate(path, info.Size()/3) },
		func(path string, info fs.FileInfo) error { // as a failing disk does, leaving the size and the time
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			for i := 0; err == nil && i < 200; i++ {
				_, err = file.WriteAt([]byte{byte(random.Int())}, random.Int64N(info.Size()))
			}
			term.Check(err)
			term.Check(file.Close())
			return os.Chtimes(path, time.Time{}, info.ModTime())
		},
	} {
		client.answer("search_history", object{"query": "remove unused data", "mode": "semantic"}, "| docker system tidy")
		if len(cacheFiles(term.Home)) < 5 {
			t.Fatalf("want an index, words, vectors, a model and pages in %q", cacheFiles(term.Home))
		}
		for _, path := range cacheFiles(term.Home) {
			if info, err := os.Stat(path); err == nil {
				term.Check(spoil(path, info))
			}
		}
		for _, mode := range []string{"hybrid", "keyword", "fuzzy"} {
			client.answer("search_history", object{"query": "job", "mode": mode, "dir": "/app"})
			expectResult(t, term.Try("search", "--mode", mode, "job"), 0, "")
		}
		term.Run("maintain")
		client.expectThePast()
	}
	term.expectThePast()
}

// The clock cannot be set in a test, so what was written before it jumped bears the other time.
func TestAClockThatJumps(t *testing.T) {
	t.Parallel()
	for name, jump := range map[string]time.Duration{"back": -200 * day, "forward": 200 * day} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			term, before := newTerminal(t), time.Now().Add(-jump)
			everythingOn(term.Home)
			term.clock = before
			term.ran("make before", 0, "built before\n")
			term.Write(".zsh_history", testkit.ZshLine(before.Unix()+1, "make before"))
			term.Write(".bash_history", "undated before\n")
			thread := converse(term.Home, "first", jump).say("user", "said before")
			term.Run("maintain")
			term.Finish(hookStart(term.Home, 1, before.Add(time.Minute), "make across"))
			term.Check(filepath.WalkDir(term.Dir, func(path string, _ fs.DirEntry, _ error) error { return os.Chtimes(path, before, before) }))

			term.Finish(hookEnd(term.Home, 1, time.Now()))
			term.clock, thread.clock = time.Now().Add(-time.Minute), time.Now().Add(-time.Minute)
			term.ran("make after", 0, "built after\n")
			term.Append(".zsh_history", testkit.ZshLine(before.Unix()+60, "make across")+testkit.ZshLine(term.clock.Unix(), "make after"))
			term.Append(".bash_history", "undated after\n")
			thread.say("user", "said after")
			term.Run("maintain")
			commands := exported(term.Home)
			expect(t, slices.Sorted(slices.Values(commands)), "make across", "make after", "make before", "undated after", "undated before")
			if slices.Index(commands, "undated after") < slices.Index(commands, "undated before") {
				t.Errorf("a file's order is lost: %q", commands)
			}
			expect(t, slices.Sorted(slices.Values(term.found("built"))), "make after", "make before")
			expect(t, thread.texts(), "said before", "said after")
			if across := term.JSON("search", "--json", "across")[0]; across["exit"] != 7.0 || jump < 0 && across["duration_ms"] != nil {
				t.Errorf("want a status, and no duration if it would be negative: %v", across)
			}
		})
	}
}

func TestAPauseOutlastsAClockThatIsSetBack(t *testing.T) {
	home := newHome(t)
	const pauses = ".local/share/nacre/pauses.json"
	home.Write(pauses, fmt.Sprintf(`[{"from":%d}]`, time.Now().Add(day).UnixMilli()))
	home.Finish(hookStart(home, 1, time.Now(), "while paused"))
	home.Run("resume")
	home.Finish(hookStart(home, 2, time.Now().Add(time.Second), "after resuming"))
	// This pause ended while the clock was a year ahead.
	home.Write(pauses, fmt.Sprintf(`[{"from":%d,"until":%d}]`, time.Now().Add(-day).UnixMilli(), time.Now().Add(365*day).UnixMilli()))
	home.Finish(hookStart(home, 3, time.Now().Add(2*time.Second), "after the correction"))
	home.Write(".zsh_history", testkit.ZshLine(time.Now().Add(-time.Hour).Unix(), "paused earlier"))
	expect(t, exported(home), "after resuming", "after the correction")
}

// install copies the binary, as a package manager does, and points the nacre on the PATH at the copy.
func install(home *testkit.Home, version string) {
	binary, err := os.ReadFile(testkit.Binary(home.T))
	home.Check(err)
	home.Check(os.MkdirAll(home.Path("bin"), 0o755))
	home.Check(os.MkdirAll(home.Path("versions", version), 0o755))
	syscall.ForkLock.RLock() // a child that inherited the open file would keep it from running
	err = os.WriteFile(home.Path("versions", version, "nacre"), binary, 0o755)
	syscall.ForkLock.RUnlock()
	home.Check(err)
	home.Check(os.Symlink(home.Path("versions", version, "nacre"), home.Path("bin/next")))
	home.Check(os.Rename(home.Path("bin/next"), home.Path("bin/nacre")))
	home.Env = append(home.Env, "PATH="+home.Path("bin")+":"+os.Getenv("PATH"))
}

func installed(home *testkit.Home, args ...string) *exec.Cmd {
	cmd := exec.Command(home.Path("bin/nacre"), args...)
	cmd.Dir, cmd.Env = home.Dir, home.Env
	return cmd
}

func hookBash(home *testkit.Home) {
	home.Write(".bashrc", `eval "$(nacre init bash)"`+"\n"+ptyshell.PromptCode("bash"))
}

func openBash(home *testkit.Home) ptyshell.Session {
	cmd := exec.Command(ptyshell.Find(home.T, "bash"))
	cmd.Dir, cmd.Env = home.Dir, home.Env
	shell := ptyshell.Open(home.T, cmd)
	shell.Prompt()
	return shell
}

func (a agent) await(tool string, arguments object, says string) {
	a.t.Helper()
	testkit.Eventually(a.t, tool+" to say "+says, func() bool { text, _ := a.use(tool, arguments); return strings.Contains(text, says) })
}

func TestAnUpgradeUnderAShellARecorderAndAServer(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	install(term.Home, "1")
	hookBash(term.Home)
	shell, client := openBash(term.Home), connectTo(t, installed(term.Home, "mcp"))
	echo := func(word string) {
		t.Helper()
		if shown := shell.Run("echo " + word + "''ed"); strings.Contains(shown, "nacre") {
			t.Errorf("the shell showed %q", shown)
		}
	}
	echo("start")
	client.await("search_output", object{"terms": "started"}, "| echo start")

	install(term.Home, "2")
	term.Check(os.RemoveAll(term.Path("versions/1")))
	echo("replac")
	client.await("search_output", object{"terms": "replaced"}, "| echo replac")
	// The server leaves a long file to a maintainer, which it must find.
	term.Write(".zsh_history", testkit.ZshLine(epoch, "the oldest")+strings.Repeat(testkit.ZshLine(epoch+1, "echo "+strings.Repeat("long ", 2000)), 250))
	client.await("search_history", object{"query": "oldest"}, "| the oldest")
	term.Run("maintain")

	formats := map[string]string{}
	for _, file := range []string{bulkDatabase, database} {
		formats[file] = query(term.Home, file, "PRAGMA user_version")[0]
		term.SQL(file, "PRAGMA busy_timeout = 60000; PRAGMA user_version = 999")
		client.refusal("search_output", object{"terms": "started"}, "restart any agent")
	}
	echo("rais")
	client.refusal("search_history", nil, "restart any agent")
	expectResult(t, term.Try("run", "--", "echo", "scripted"), 0, "scripted")
	for file, format := range formats { // so this binary stands in for the newer one
		term.SQL(file, "PRAGMA busy_timeout = 60000; PRAGMA user_version = "+format)
	}
	client.await("search_output", object{"terms": "raised"}, "| echo rais")
	client.await("search_output", object{"terms": "scripted"}, "| echo scripted")
	expect(t, slices.DeleteFunc(exported(term.Home), func(command string) bool { return strings.Contains(command, "long") }),
		"the oldest", "echo start''ed", "echo replac''ed", "echo rais''ed", "echo scripted")
}

func TestRootLeavesNothingOfItsOwnInAnotherUsersHome(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as another user")
	}
	const owner = 54321
	home := newHome(t)
	install(home, "1")
	everythingOn(home)
	text, _ := history(1000, true)
	home.Write(".zsh_history", text)
	hookBash(home)
	converse(home, "first", day).run("make", "built\n", 0)
	home.Check(os.Chmod(filepath.Dir(home.Dir), 0o755))
	home.Check(filepath.WalkDir(home.Dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, owner, owner) }))
	home.Env = append(home.Env, "HISTFILE=/dev/null")

	if shown := openBash(home).Run("echo uid=$(id -u)"); !strings.Contains(shown, "uid=0") {
		t.Errorf("the shell lost its privileges: %q", shown)
	}
	expectResult(t, home.Finish(installed(home, "run", "--", "id", "-u")), 0, "0\n")
	hook := installed(home, "hook", "record", "claude-code")
	hook.Stdin = strings.NewReader(encode(home, hookEvent("PostToolUse", "a", "by an agent", printed("done"))))
	expectResult(t, home.Finish(hook), 0, "")
	connectTo(t, installed(home, "mcp")).await("search_history", object{"query": "uid"}, "| echo uid")
	for _, args := range []string{"maintain", "todos add one", "pause", "resume", "config set output.max_run_mb 2", "hook install zsh", "mcp install claude-code --yes", "forget --yes --query make", "panes", "brief"} {
		expectResult(t, home.Finish(installed(home, strings.Fields(args)...)), 0, "")
	}
	_ = filepath.Walk(home.Dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Sys().(*syscall.Stat_t).Uid != owner {
			t.Errorf("%s is root's", path)
		}
		return nil
	})
	search := installed(home, "search", "agent")
	search.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner, Gid: owner}}
	expectResult(t, home.Finish(search), 0, "by an agent")
}

func TestForgettingReachesWhatAKilledRecorderLeft(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.ran("ssh doomedhost", 0, "")
	events, _ := filepath.Glob(term.Path(".local/share/nacre/journal/*.start"))
	unrenamed, err := os.ReadFile(events[0])
	term.Check(err)
	term.Write(".local/share/nacre/journal/.tmp-1", string(unrenamed))
	term.Run("forget", "--yes", "--query", "doomedhost")
	term.expectErased([]string{"doomedhost"})
}
