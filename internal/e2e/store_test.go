package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/store/journal"
	"nacre/internal/testkit"
	"nacre/internal/timeline"
)

const database = ".local/share/nacre/nacre.db"

// history makes a zsh file in which most commands are repeats, and gives its commands.
func history(count int, dated bool) (text string, commands []string) {
	random := rand.New(rand.NewPCG(1, 2))
	var file strings.Builder
	for i := range count {
		command := []string{"ls", "git status", fmt.Sprint("job ", random.IntN(50)), fmt.Sprint("job ", i)}[random.IntN(4)]
		if commands = append(commands, command); dated {
			file.WriteString(testkit.ZshLine(epoch+int64(i/3), command))
		} else {
			file.WriteString(command + "\n")
		}
	}
	return file.String(), commands
}

func exported(home *testkit.Home) (commands []string) {
	for line := range strings.Lines(home.Run("export")) {
		_, rest, _ := strings.Cut(line, `"command":"`)
		command, _, _ := strings.Cut(rest, `"`)
		commands = append(commands, command)
	}
	return commands
}

func TestAnImportKilledAtRandomHasNoGapAndNoDuplicate(t *testing.T) {
	for _, dated := range []bool{true, false} {
		t.Run(fmt.Sprint("dated ", dated), func(t *testing.T) {
			t.Parallel()
			home, random := testkit.NewHome(t), rand.New(rand.NewPCG(3, 4))
			text, want := history(65_000, dated)
			file := home.Write("history", text)
			for wait := time.Millisecond; ; wait += wait/4 + time.Duration(random.Int64N(int64(10*time.Millisecond))) {
				cmd := home.Command("import", "--format", "zsh", file)
				home.Check(cmd.Start())
				timer := time.AfterFunc(wait, func() { _ = cmd.Process.Kill() })
				if err := cmd.Wait(); timer.Stop() && err != nil {
					t.Fatalf("the import failed by itself: %v", err)
				} else if err == nil {
					break
				}
			}
			expect(t, exported(home), want...)
			expectResult(t, home.Try("doctor", "--thorough"), 1, "ok    store        65000 runs")
		})
	}
}

func TestManyProcessesAtOnce(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	text, want := history(3000, true)
	home.Write(".zsh_history", text)
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			if result := home.Try([]string{"import", "search", "maintain"}[i%3]); result.Status != 0 {
				t.Errorf("got %+v", result)
			}
		})
	}
	group.Wait()
	expect(t, exported(home), want...)
}

func TestARoundTripLosesNothing(t *testing.T) {
	t.Parallel()
	from, to := testkit.NewHome(t), testkit.NewHome(t)
	from.Write(".bash_history", "b\na\nb\n")
	from.Write(".zsh_history", testkit.ZshLine(epoch, "z\ny")+testkit.ZshLine(epoch, "x")+testkit.ZshLine(epoch, "x"))
	from.ImportRuns(object{"command": "make", "start": "2024-01-01T00:00:00.25Z", "duration_ms": 7, "exit": 0, "cwd": "/d", "host": "h", "session": "s",
		"shell": "zsh", "author": "robot", "by_agent": true, "intent": "build", "project": "/", "branch": "main", "commit": "abc"})
	first := from.Run("export")
	for _, home := range []*testkit.Home{to, to, from} {
		cmd := home.Command("import", "-")
		cmd.Stdin = strings.NewReader(first)
		expectResult(t, home.Finish(cmd), 0, "jsonl")
		expect(t, []string{home.Run("export")}, first)
	}
	if !strings.Contains(first, `"start":"2024-01-01T00:00:00.25Z","duration_ms":7,"exit":0,"cwd":"/d"`) || !strings.Contains(first, `"command":"a","start":null`) {
		t.Errorf("got %s", first)
	}
	to.Write(".bash_history", "b\na\nb\n")
	if got := len(to.JSON("export")); got != 7 {
		t.Errorf("%d runs after the file followed its export", got)
	}
}

func TestAPlantedSecretIsInNoFile(t *testing.T) {
	t.Parallel()
	home, token := testkit.NewHome(t), testkit.FakeToken()
	home.Write(".zsh_history", testkit.ZshLine(epoch, "echo "+token)+" hidden-"+token[4:]+"\n")
	home.Write(".bash_history", "mysql -p"+token[4:]+"\n")
	home.Write(".local/share/fish/"+token+"_history", "- cmd: set -x API_KEY "+token[4:]+"\n")
	home.SQL(".atuin/data/history.db", testkit.AtuinTable+testkit.AtuinRow(1, "curl -u me:"+token[4:]+" host", "/tmp/"+token, 0))
	home.ImportRuns(run("x", 0, "intent", "use "+token, "branch", token, "host", token, "session", token, "author", token))
	text, _ := history(1000, true) // enough for an index
	home.Append(".zsh_history", text)
	if out := home.Run("export") + home.Run("search", "--limit", "0"); strings.Contains(out, token[4:20]) || !strings.Contains(out, "mysql -p[secret:") {
		t.Errorf("got %.600s", out)
	}
	if held := home.FilesHolding(token[4:20]); held != nil {
		t.Errorf("the secret is in %v", held)
	}
	for _, dir := range []string{".local/share/nacre", ".cache/nacre"} {
		home.Check(filepath.Walk(home.Path(dir), func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			return err
		}))
	}
}

func TestAStoreThatCannotBeUsedIsLeftAlone(t *testing.T) {
	t.Parallel()
	for says, spoil := range map[string]func(*testkit.Home){
		"newer nacre": func(home *testkit.Home) { home.SQL(database, "PRAGMA user_version = 999") },
		"To recover":  func(home *testkit.Home) { home.Write(database, strings.Repeat("garbage ", 999)) },
		"is damaged":  func(home *testkit.Home) { home.Write(database, home.Read(database)[:4096]+strings.Repeat("x", 90_000)) },
	} {
		home := testkit.NewHome(t)
		home.Write(".bash_history", "ls\n")
		home.Run("import")
		spoil(home)
		before := home.Read(database)
		home.Append(".bash_history", "pwd\n")
		for _, command := range []string{"search", "import", "export", "maintain", "doctor"} {
			expectResult(t, home.Try(command), 1, says)
		}
		if home.Read(database) != before {
			t.Errorf("%s: the file was changed", says)
		}
		home.Check(os.Rename(home.Path(database), home.Path("moved")))
		expect(t, home.Commands("export"), "ls", "pwd")
	}
}

func TestSearchSeesTheJournalWhileTheStoreIsLocked(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	dirs := config.Dirs{Data: home.Path(".local/share/nacre")}
	scrubber, _ := scrub.New(scrub.Rules{})
	start := func(id timeline.ID, command string) {
		home.Check(journal.Add(dirs, journal.Event[scrub.Text]{Run: id, Command: scrubber.Command(command), Outcome: timeline.Outcome{Start: timeline.Some(epoch*1000 + int64(id))}}))
	}
	start(1, "make")
	home.Run("maintain")
	db, err := sqlite3.Open(home.Path(database))
	home.Check(err)
	defer db.Close()
	home.Check(db.Exec("BEGIN EXCLUSIVE"))
	start(2, "make")
	start(3, "make again")
	home.Check(journal.Add(dirs, journal.Event[scrub.Text]{Run: 1, End: true, Outcome: timeline.Outcome{Exit: timeline.Some(2)}}))
	locked := home.Run("search", "--json", "make")
	home.Check(db.Exec("COMMIT"))
	if expect(t, []string{locked}, home.Run("search", "--json", "make")); !strings.Contains(locked, `"runs":2,"failures":1`) {
		t.Errorf("got %s", locked)
	}
}

func TestTheHooksIDNamesARunThatTheFileShowedFirst(t *testing.T) {
	t.Parallel()
	home, hooks := testkit.NewHome(t), timeline.NewID()
	home.Write(".zsh_history", testkit.ZshLine(epoch, "make"))
	own := home.JSON("export")[0]["id"].(string)
	scrubber, _ := scrub.New(scrub.Rules{})
	home.Check(journal.Add(config.Dirs{Data: home.Path(".local/share/nacre")},
		journal.Event[scrub.Text]{Run: hooks, Command: scrubber.Command("make"), Outcome: timeline.Outcome{Start: timeline.Some(epoch * 1000)}}))
	for _, id := range []string{own, hooks.String(), hooks.String()[:8]} {
		expect(t, column(home.JSON("search", "--json", "--id", id), "id"), own)
	}
}

func TestImportReportsWhatItLeftOut(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	huge := "echo " + strings.Repeat("word ", (4<<20)/5-1)
	result := home.Try("import", home.Write("a.jsonl", `{"command":"`+huge+`"}`+"\n{oops\n"), "missing", home.Write("b", "ls\n secret\n"))
	for _, says := range []string{"skipped 1: not a JSON object on one line (first at line 2)", "cannot import missing: no such file", "skipped 1: led by a space"} {
		expectResult(t, result, 1, says)
	}
	expect(t, home.Commands("export"), huge, "ls")
	expectResult(t, home.Try("import", "--format", "csh"), 2, "one of zsh")
	expectResult(t, home.Try("help", "improt"), 2, "see: nacre --help")
}

func TestTheStoreRemembersWhereItsSourcesAre(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Env = append(home.Env, "HISTFILE="+home.Write("odd/place", testkit.ZshLine(epoch, "one")))
	home.Run("search")
	home.Env = home.Env[:len(home.Env)-1]
	home.Append("odd/place", testkit.ZshLine(epoch, "two"))
	expect(t, home.Commands("export"), "one", "two")
}

func TestAFileReorderedWithinABusySecondDoublesNothing(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	write := func(jobs string) {
		var file strings.Builder
		for job := range strings.FieldsSeq(jobs) {
			second := epoch
			if job == "early" || job == "late" {
				second += map[string]int{"early": -9, "late": 9}[job]
			}
			fmt.Fprintf(&file, "- cmd: job %s\n  when: %d\n", job, second)
		}
		home.Write(".local/share/fish/fish_history", file.String())
	}
	write("early late c b a")
	exported(home)
	write("early a d e b f g c h i j k l late")
	if got := exported(home); len(got) != 14 {
		t.Errorf("got %q", got)
	}
}
