package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nacre/internal/testkit"
)

func TestForget(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	text, _ := history(2000, true) // enough for an index
	home.Write(".zsh_history", testkit.ZshLine(epoch-9, "ssh zanzibar")+text)
	home.Write(".bash_history", "echo quokka\n")
	home.ImportRuns(run("ls", day, "cwd", "/private/wombat"), run("zip a n z i bar", day), run("open axolotl", 0))
	for _, args := range []string{"", "--yes", "--yes --query=", "--yes --dir= --since=9y", "--yes --scope=global"} {
		expectResult(t, home.Try(append([]string{"forget"}, strings.Fields(args)...)...), 2, "--help")
	}
	expectResult(t, home.Try("forget", "--query", "zanzibar"), 1, "--yes")
	expectResult(t, home.Try("forget", "--yes", "--query", "zanzibar"), 0, home.Path(".zsh_history")+" still holds")
	home.Run("forget", "--yes", "--dir", "/private")
	home.Run("forget", "--yes", "--source", "bash")
	home.Run("forget", "--yes", home.JSON("search", "--json", "axolotl")[0]["id"].(string)[:8])
	home.Run("import")
	for _, word := range []string{"zanzibar", "wombat", "quokka", "axolotl"} {
		if held := home.FilesHolding(word); held != nil {
			t.Errorf("%s is still in %v", word, held)
		}
	}
	if got := len(exported(home)); got != 2001 {
		t.Errorf("%d runs are left", got)
	}
	home.Run("forget", "--all", "--yes")
	home.Run("import")
	home.Append(".zsh_history", testkit.ZshLine(epoch+9999, "git status"))
	expect(t, exported(home), "git status")
}

func TestNoScopeMakesForgetIgnoreItsDirectory(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Env = append(home.Env, "NACRE_SESSION=mine")
	home.ImportRuns(run("goes", day, "cwd", "/private/notes"), run("stays", day, "cwd", "/srv", "session", "mine"))
	for _, scope := range []string{"host", "session"} {
		expectResult(t, home.Try("forget", "--yes", "--scope", scope, "--dir", "/private"), 2, "does not go with --dir")
	}
	home.Run("forget", "--yes", "--scope", "global", "--dir", "/private")
	expect(t, exported(home), "stays")
}

func TestIgnoreRules(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Write(".bash_history", "vault before\nls\n")
	home.Run("import")
	home.Run("config", "set", "history.ignore", "^vault ")
	home.Run("config", "set", "history.ignore_dirs", `["~/diary", "client-*"]`)
	home.Append(".bash_history", "vault after\nnacre forget --query walrus\n")
	home.ImportRuns(run("a", day, "cwd", home.Path("diary/2026")), run("b", day, "cwd", "/w/client-x/src"), run("c", day, "cwd", home.Path("diary2")))
	expect(t, exported(home), "c", "vault before", "ls")
	home.Run("forget", "--ignored", "--yes")
	home.Run("config", "unset", "history.ignore")
	home.Run("import")
	expect(t, exported(home), "c", "ls")
}

func TestPauseAlsoHoldsForHistoryFiles(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Write(".bash_history", "before\n")
	home.Run("pause")
	paused := time.Now().Unix()
	time.Sleep(20 * time.Millisecond) // a file's time lags the clock
	home.Append(".bash_history", "during\n")
	expectResult(t, home.Try("search"), 0, "paused since")
	home.Run("resume")
	home.Write(".zsh_history", testkit.ZshLine(paused, "written late")+testkit.ZshLine(paused+3600, "after"))
	expect(t, exported(home), "before", "after")
}

func TestANewPatternShowsWhatItWouldChangeFirst(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Write(".bash_history", "open door-4711\nopen gate-0815\n")
	expectResult(t, home.Try("scrub", "add", `door-\d+`), 1, "1 stored text would change")
	expect(t, exported(home), "open door-4711", "open gate-0815")
	home.Run("scrub", "add", `door-\d+`, "--yes")
	home.Run("config", "set", "scrub.patterns", `['door-\d+', 'gate-\d+']`)
	if result := home.Try("search", "open"); strings.Contains(result.Stdout, "0815") || !strings.Contains(result.Stderr, "scrub apply") {
		t.Errorf("got %+v", result)
	}
	expect(t, home.Commands("search", "--json", "gate-0815"))
	if home.FilesHolding("4711") != nil || home.FilesHolding("0815") == nil {
		t.Error("only the approved pattern may rewrite the store")
	}
	if home.Run("scrub", "apply", "--yes"); home.FilesHolding("0815") != nil {
		t.Error("the old bytes are still there")
	}
}

func TestAddingAPatternLosesNoSavedOne(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Run("config", "set", "scrub.patterns", "door-4711")
	home.Env = append(home.Env, "NACRE_SCRUB_PATTERNS=gate-0815")
	expectResult(t, home.Try("scrub", "add", "hatch-42", "--yes"), 1, "NACRE_SCRUB_PATTERNS is set")
	if saved := home.Read(".config/nacre/config.toml"); !strings.Contains(saved, `["door-4711"]`) {
		t.Errorf("got %s", saved)
	}
}

func TestScrubChangesNoOtherByte(t *testing.T) {
	t.Parallel()
	home, token := testkit.NewHome(t), testkit.FakeToken()
	for _, as := range []string{"command", "output"} {
		cmd := home.Command("scrub", "--as", as)
		cmd.Stdin = strings.NewReader(fmt.Sprintf("a\xff\r\necho %s z", token))
		if out := home.Finish(cmd).Stdout; !strings.HasPrefix(out, "a\xff\r\necho [secret:") || !strings.HasSuffix(out, "] z") {
			t.Errorf("%s: got %q", as, out)
		}
	}
}
