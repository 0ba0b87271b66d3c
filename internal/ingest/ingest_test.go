package ingest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/store"
	"nacre/internal/store/capture"
	"nacre/internal/store/conversation"
	"nacre/internal/store/journal"
	"nacre/internal/testkit"
	"nacre/internal/timeline"
)

const (
	epoch   = 1_700_000_000
	second  = int64(time.Second)
	atuinDB = ".atuin/data/history.db"
)

// world is a home directory with a store, driven in this process.
type world struct {
	*testkit.Home
	*Ingester
}

func newWorld(t *testing.T) world {
	t.Helper()
	home := &testkit.Home{T: t, Dir: t.TempDir()}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "XDG_") || strings.HasPrefix(name, "ATUIN_") ||
			strings.HasPrefix(name, "NACRE_") || name == "HISTFILE" || name == "ZDOTDIR" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", home.Dir)
	dirs, err := config.FindDirs("")
	home.Check(err)
	w := world{home, New(dirs, Finish)}
	home.Check(w.Reload())
	t.Cleanup(func() { _ = w.Close() })
	return w
}

// runs catches up, and gives every run, oldest first.
func (w world) runs() (runs []timeline.Run) {
	w.T.Helper()
	w.Check(w.Reload())
	report, err := w.CatchUp()
	w.Check(err)
	w.Check(report.Blocked)
	w.Check(w.Store.Read(func(tx *store.Tx) error {
		for record := range tx.Between(math.MinInt64, math.MaxInt64) {
			runs = append(runs, record.Run(tx.Text))
		}
		return nil
	}))
	return runs
}

func (w world) expect(want ...string) []timeline.Run {
	w.T.Helper()
	runs := w.runs()
	var got []string
	for _, run := range runs {
		got = append(got, run.Command)
	}
	if !slices.Equal(got, want) {
		first := 0
		for first < min(len(got), len(want)) && got[first] == want[first] {
			first++
		}
		w.T.Fatalf("%d runs, want %d; from number %d:\n got %.300q\nwant %.300q", len(got), len(want), first, fmt.Sprint(got[first:]), fmt.Sprint(want[first:]))
	}
	return runs
}

func (w world) load(name, format string) {
	w.T.Helper()
	report, err := w.Import(w.Path(name), format, false)
	w.Check(err)
	w.Check(report.Err)
}

func (w world) forget(command string) {
	w.T.Helper()
	var rows []int64
	w.Check(w.Store.Read(func(tx *store.Tx) error {
		for record := range tx.After(0) {
			if tx.Text(record.Command) == command {
				rows = append(rows, record.Row)
			}
		}
		return nil
	}))
	w.Check(w.Forget(rows))
}

// hook files what the hook would for a run that has ended.
func (w world) hook(at time.Time, shell, command string, hidden bool) {
	start := journal.Event[scrub.Text]{Run: timeline.NewID(), Shape: timeline.ShapeOf(command), Hidden: hidden}
	start.Start, start.Details.Shell = timeline.Some(at.UnixMilli()), w.Scrubber.Name(shell)
	if !hidden {
		start.Command = w.Scrubber.Command(command)
	}
	w.Check(journal.Add(w.Dirs, journal.Event[scrub.Text]{Run: start.Run, End: true, Outcome: timeline.Outcome{Exit: timeline.Some(7)}}))
	w.Check(journal.Add(w.Dirs, start))
}

// TestRewritesNeverDuplicateOrLose plays a shell that appends, trims, drops
// repeats, and adds or strips times, and looks after each change.
func TestRewritesNeverDuplicateOrLose(t *testing.T) {
	type entry struct {
		command string
		second  int64
	}
	for seed := range uint64(32) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, w := rand.New(rand.NewPCG(seed, 1)), newWorld(t)
			dated, now := seed%2 == 0, int64(epoch)
			var file []entry
			var want []string
			typeSome := func(count int) {
				for range count {
					command := []string{"ls", "git status", "make", "for x\ndo y", fmt.Sprint("echo ", random.IntN(20)), fmt.Sprint("vim ", random.Uint32())}[random.IntN(6)]
					now += int64(random.IntN(3))
					if file, want = append(file, entry{command, 0}), append(want, command); dated {
						file[len(file)-1].second = now
					}
				}
			}
			typeSome([]int{20, 300, 6000}[min(seed/15, 2)])
			for round := range 12 {
				switch min(round, 1) * (1 + random.IntN(7)) {
				case 1, 4:
					file = file[random.IntN(len(file)/3+1):]
					now += 5 // the first of two equal entries in one second cannot be told from the second
				case 2:
					file = slices.DeleteFunc(file[:len(file):len(file)], func(e entry) bool { return e.command == "make" })
					now += 5
				case 3:
					if seed%4 < 2 && len(file) > 3 {
						now, dated = now+5, !dated
						for i := range file {
							if file[i].second = 0; dated {
								file[i].second = now
							}
						}
						now += 5
					}
				}
				// A command not seen before keeps the new work from reading as the lines just dropped.
				file, want = append(file, entry{fmt.Sprint("cd ", random.Uint32()), 0}), append(want, "")
				if want[len(want)-1] = file[len(file)-1].command; dated {
					file[len(file)-1].second = now
				}
				typeSome(random.IntN(12))
				var text strings.Builder
				for _, e := range file {
					if e.second != 0 {
						text.WriteString(testkit.ZshLine(e.second, e.command))
					} else {
						text.WriteString(strings.ReplaceAll(e.command, "\n", "\\\n") + "\n")
					}
				}
				w.Check(os.Chtimes(w.Write(".zsh_history", text.String()), time.Time{}, time.Unix(now, 500_000_000+int64(len(want))*1000)))
				now++
				w.expect(want...)
			}
			w.load(".zsh_history", "zsh")
			w.expect(want...)
		})
	}
}

func TestUndatedChanges(t *testing.T) {
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"a repeat":                     {[]string{"a b", "a b b"}, "a b b"},
		"only repeats":                 {[]string{"a a a", "a a a a a"}, "a a a a a"},
		"trimmed, then the head again": {[]string{"a b c d e", "d e a b c"}, "a b c d e a b c"},
		"erasedups":                    {[]string{"a b c d", "a c d b"}, "a b c d b"},
		"emptied for a moment":         {[]string{"a b c", "", "a b c d"}, "a b c d"},
		"caught half rewritten":        {[]string{"a b c d", "a b", "a b c d e"}, "a b c d e"},
		"two shells overwrite":         {[]string{"a b", "a b x y", "a b p q", "a b x y z"}, "a b x y p q z"},
		"older history put in front":   {[]string{"k l m n o p q r s t", "a b k l m n o p q r s t"}, "a b k l m n o p q r s t"},
		"started afresh":               {[]string{"a b c", "x a y"}, "a b c x a y"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for i, file := range c.files {
				path := w.Write(".bash_history", strings.ReplaceAll(file+" ", " ", "\n"))
				w.Check(os.Chtimes(path, time.Time{}, time.Unix(epoch+int64(i)*3600, 0)))
				w.runs()
			}
			w.expect(strings.Fields(c.want)...)
		})
	}
}

func TestARewriteInTheSameSecondAsARun(t *testing.T) {
	w, want := newWorld(t), strings.Fields("exit a b c d e f g h i")
	w.Write(".zsh_history", strings.Join(want, "\n")+"\n"+testkit.ZshLine(epoch, "exit"))
	want = append(want, "exit")
	w.expect(want...)
	w.Write(".zsh_history", "")
	for _, command := range want {
		w.Append(".zsh_history", testkit.ZshLine(epoch, command))
	}
	w.expect(want...)
}

func TestBashRegroupsLinesWhenItTrims(t *testing.T) {
	stamped := func(at int, command string) string { return fmt.Sprintf("#%d\n%s\n", epoch+at, command) }
	rest := stamped(2, "for x\ndo y\ndone") + stamped(3, "ls")
	for _, forgotten := range []bool{false, true} {
		w := newWorld(t)
		w.Write(".bash_history", stamped(0, "first")+stamped(1, "if a\nthen b\nfi")+rest)
		want := []string{"first", "if a\nthen b\nfi", "for x\ndo y\ndone", "ls"}
		if w.expect(want...); forgotten {
			w.forget(want[1])
			w.forget(want[2])
			want = []string{"first", "ls"}
		}
		w.Write(".bash_history", "then b\nfi\n"+rest+stamped(4, "new"))
		w.expect(append(want, "new")...)
	}
	w := newWorld(t)
	w.Write(".bash_history", "cut\n"+rest)
	w.runs()
	w.Write(".bash_history", rest)
	w.expect("cut", "for x", "do y", "done", "ls")
}

func TestHalfWrittenEntryIsReplaced(t *testing.T) {
	token := testkit.FakeToken()
	for name, whole := range map[string]string{
		".zsh_history":                   testkit.ZshLine(epoch+1, "send "+token+"\nnow"),
		".bash_history":                  fmt.Sprintf("#%d\nsend %s\nnow\n", epoch+1, token),
		".local/share/fish/fish_history": fmt.Sprintf("- cmd: send %s\\nnow\n  when: %d\n", token, epoch+1),
	} {
		for cut := 1; cut < len(whole); cut += 4 {
			w := newWorld(t)
			first := strings.NewReplacer(token, "x", fmt.Sprint(epoch+1), fmt.Sprint(epoch)).Replace(whole)
			w.Write(name, first+whole[:cut])
			w.runs()
			w.Append(name, whole[cut:])
			runs := w.expect("send x\nnow", w.Scrubber.Command("send "+token+"\nnow").String())
			if held := w.FilesHolding(token[4:12]); held != nil || !runs[1].Start.Known {
				t.Errorf("%s cut at %d: half the secret is in %v; start %v", name, cut, held, runs[1].Start)
			}
		}
	}
}

// inEitherOrder imports a shell's file and a database, each twice, in both orders.
func inEitherOrder(t *testing.T, format, file, script string, check func(world)) {
	t.Helper()
	for _, order := range [][]string{{"file", "db"}, {"db", "file"}} {
		t.Run(order[0]+" first", func(t *testing.T) {
			w := newWorld(t)
			w.Write("file", file)
			w.SQL("db", script)
			for _, name := range slices.Concat(order, order) {
				w.load(name, map[string]string{"file": format}[name])
			}
			check(w)
		})
	}
}

func TestAtuinAndADatedFileAreOneHistory(t *testing.T) {
	const at = epoch * second
	file := testkit.ZshLine(epoch, "pwd") + testkit.ZshLine(epoch, "pwd") + testkit.ZshLine(epoch+9, "make") + testkit.ZshLine(epoch+20, "only here")
	script := testkit.AtuinTable + testkit.AtuinRow(at+second/10, "pwd", "/a", 0) + testkit.AtuinRow(at+second*6/10, "pwd", "/b", 0) +
		testkit.AtuinRow(at+second*101/10, "make", "/a", 2) + testkit.AtuinRow(at+second*30, "make", "/a", 0)
	inEitherOrder(t, "zsh", file, script, func(w world) {
		if runs := w.expect("pwd", "pwd", "make", "only here", "make"); runs[1].Dir != "/b" || runs[2].Exit.Value != 2 || runs[2].Duration.Value != 5 {
			w.T.Errorf("Atuin's details did not win: %+v", runs)
		}
	})
}

func TestAtuinAndAnUndatedFileAreOneHistory(t *testing.T) {
	script := testkit.AtuinTable + testkit.AtuinRow(epoch*second+1, "ls", "/a", 0) + testkit.AtuinRow((epoch+1)*second, "make", "/a", 1)
	inEitherOrder(t, "bash", "ls\nold\nls\nmake\n", script, func(w world) {
		var got []string
		for _, run := range w.runs() {
			got = append(got, fmt.Sprint(run.Command, " ", run.Start.Known))
		}
		if slices.Sort(got); !slices.Equal(got, []string{"ls false", "ls true", "make true", "old false"}) {
			w.T.Errorf("got %q", got)
		}
	})
}

func TestTheShellsFileIsTrustedOverAtuinsCopy(t *testing.T) {
	const at, millisecond = epoch * second, second / 1000
	copied := func(at int64, commands ...string) (script string) {
		for i, command := range commands {
			script += testkit.AtuinRow(at+int64(i)*millisecond, command, "unknown", -1)
		}
		return script
	}
	doubled := testkit.AtuinTable + copied(at+17, "trimmed away", "a", "b", "a") + copied(at+99*second+5, "a", "b", "a")
	inEitherOrder(t, "bash", "a\nb\na\n", doubled, func(w world) {
		if runs := w.expect("trimmed away", "a", "b", "a"); slices.ContainsFunc(runs, func(run timeline.Run) bool { return run.Start.Known }) {
			w.T.Errorf("an invented time was kept: %+v", runs)
		}
	})
	split := testkit.AtuinTable + copied(at, "for x", "do y", "done") + copied(at+5*second, "ls")
	inEitherOrder(t, "bash", fmt.Sprintf("#%d\nfor x\ndo y\ndone\n#%d\nls \n#%[2]d\nls \n", epoch, epoch+5), split, func(w world) {
		w.expect("for x\ndo y\ndone", "ls ", "ls ")
	})
}

func TestTerminalHistoryMCPAddsOnlyDetails(t *testing.T) {
	script := fmt.Sprintf(`CREATE TABLE commands (id INTEGER PRIMARY KEY, cmd, ts, shell, cwd, exit_code, duration_ms);
		INSERT INTO commands VALUES (1, 'make', %[1]d000, 'zsh', NULL, NULL, 0), (2, 'make', %[2]d000, 'ext', '/a', 2, 60000),
		(3, 'run --name=*** now', %[2]d000, 'zsh', NULL, NULL, 0)`, epoch, epoch+60)
	inEitherOrder(t, "zsh", testkit.ZshLine(epoch, "make")+testkit.ZshLine(epoch+60, "run --name=web now"), script, func(w world) {
		if run := w.expect("make", "run --name=web now")[0]; run.Dir != "/a" || run.Exit.Value != 2 || run.Start.Value != epoch*1000 || run.Duration.Value != 60000 {
			w.T.Errorf("got %+v", run)
		}
	})
}

func TestFollowingAtuin(t *testing.T) {
	w := newWorld(t)
	w.SQL(".local/share/atuin/history.db", testkit.AtuinTable+testkit.AtuinRow(epoch*second, "old layout", "/a", 0))
	w.SQL(atuinDB, testkit.AtuinTable+testkit.AtuinRow((epoch+5)*second, "server", "/a", -1)+testkit.AtuinRow((epoch+6)*second, "last", "/a", 0))
	w.expect("old layout", "server", "last")
	w.SQL(atuinDB, "UPDATE history SET exit = 130 WHERE command = 'server';"+testkit.AtuinRow((epoch+1)*second, "synced", "/a", 0))
	if runs := w.expect("old layout", "synced", "server", "last"); runs[2].Exit.Value != 130 {
		t.Errorf("a late status was missed: %+v", runs[2])
	}
	w.SQL(atuinDB, "DELETE FROM history WHERE command = 'synced';"+testkit.AtuinRow((epoch+9)*second, "same rowid", "/a", 0))
	w.expect("old layout", "synced", "server", "last", "same rowid")
}

func TestTheHookIsNotDoubledByTheFile(t *testing.T) {
	w, now := newWorld(t), time.Now()
	w.Check(os.Chtimes(w.Write(".bash_history", "ls\n"), time.Time{}, now.Add(-time.Hour)))
	w.expect("ls")
	w.hook(now.Add(-9*time.Second), "bash", "ls", false)
	w.hook(now.Add(-6*time.Second), "bash", "git push", true)
	w.hook(now.Add(-3*time.Second), "bash", "git pull", false)
	w.expect("ls", "ls", "git pull")
	w.Append(".bash_history", "ls\ngit push\ngit pull\n")
	if runs := w.expect("ls", "ls", "git pull"); runs[1].Exit.Value != 7 {
		t.Errorf("got %+v", runs[1])
	}
}

func TestAnUndatedBashFileSplitsCommandsIntoLines(t *testing.T) {
	w, now, password := newWorld(t), time.Now(), "Pw"+testkit.FakeToken()[4:14]
	secret, kept, hidden := "sudo -S true <<EOF\n"+password+"\nEOF", "git commit -m \"a\n\n  b # it's\"", "cat <<-'E' > diary\n  dear diary\n\tE"
	w.hook(now.Add(-9*time.Hour), "bash", kept, false)
	w.hook(now.Add(-6*time.Hour), "bash", hidden, true)
	w.hook(now.Add(-3*time.Hour), "bash", "ls   -l ", false)
	w.Write(".bash_history", strings.Join([]string{kept, hidden, "", "ls -l", secret, "", "echo 'two\nlines'", ""}, "\n"))
	for range 2 {
		w.expect(kept, "ls   -l ", w.Scrubber.Command(secret).String(), "echo 'two", "lines'")
		w.load(".bash_history", "")
	}
	if held := append(w.FilesHolding(password), w.FilesHolding("diary")...); held != nil {
		t.Errorf("found in %v", held)
	}
}

func TestRearrangingAFileBringsNothingBack(t *testing.T) {
	var lines []string
	for i := range 12 {
		lines = append(lines, fmt.Sprintf("cmd%d x\n", i))
	}
	for name, files := range map[string][][2]string{
		"copied for another shell": {{".zsh_history", strings.Join(lines, "")}},
		"restored after a clobber": {{".bash_history", "new\n"}, {".bash_history", "new\n" + strings.Join(lines, "")}},
		"sorted":                   {{".bash_history", strings.Join(slices.Sorted(slices.Values(lines)), "")}},
		"reversed":                 {{".bash_history", strings.Join(append(slices.Clone(lines[6:]), lines[:6]...), "")}},
	} {
		w := newWorld(t)
		w.Write(".bash_history", strings.Join(lines, ""))
		w.runs()
		w.forget("cmd5 x")
		for _, file := range files {
			w.Write(file[0], file[1])
			w.runs()
		}
		if runs := w.runs(); len(runs) != 10+len(files) || w.FilesHolding("cmd5") != nil {
			t.Errorf("%s: %d runs: %v", name, len(runs), runs)
		}
	}
}

func TestOneImportInTheWrongFormatChangesNothing(t *testing.T) {
	w := newWorld(t)
	for i := range 2 {
		w.Append(".bash_history", fmt.Sprintln("run", i))
		w.load(".bash_history", "fish")
		w.Append(".bash_history", "ls\n")
		w.expect([]string{"run 0", "ls", "run 1", "ls"}[:2+2*i]...)
	}
}

func TestAPauseShowsInAFileWithoutTimes(t *testing.T) {
	w := newWorld(t)
	for _, paused := range []bool{true, false} {
		_, err := w.Policy.SetPaused(w.Dirs, paused, time.Unix(epoch, 0))
		w.Check(err)
	}
	w.Write(".bash_history", "a\nnacre pause\nprivate\nnacre resume\nb\n")
	w.expect("a", "nacre pause", "b")
}

func TestAHiddenRunThatTheFileShowedFirstIsErased(t *testing.T) {
	w := newWorld(t)
	w.Write(".zsh_history", testkit.ZshLine(epoch, "cat diary"))
	w.expect("cat diary")
	w.hook(time.Unix(epoch, 4e8), "zsh", "cat diary", true)
	if w.expect(); w.FilesHolding("diary") != nil {
		t.Error("its bytes are still there")
	}
}

func TestForgottenRunsStayGoneInEverySource(t *testing.T) {
	w := newWorld(t)
	w.Write(".zsh_history", testkit.ZshLine(epoch, "ls")+testkit.ZshLine(epoch+5, "ssh hush")+testkit.ZshLine(epoch+9, "pwd"))
	w.Write(".bash_history", "one\nping hush\ntwo\n")
	w.runs()
	w.forget("ssh hush")
	w.forget("ping hush")
	w.SQL(atuinDB, testkit.AtuinTable+testkit.AtuinRow((epoch+5)*second+9e8, "ssh hush", "/hush", 0)+testkit.AtuinRow(epoch*second+3, "ping hush", "unknown", -1))
	w.Write("zsh copy", w.Read(".zsh_history"))
	w.Write("bash copy", w.Read(".bash_history"))
	w.Write(".zsh_history", "ls\nssh hush\npwd\n")
	w.Write(".bash_history", "ping hush\ntwo\n")
	w.load("zsh copy", "zsh")
	w.load("bash copy", "bash")
	w.expect("ls", "pwd", "one", "two")
	if held := w.FilesHolding("hush"); held != nil {
		t.Errorf("still in %v", held)
	}
	w.Append(".bash_history", "ping hush\n")
	w.expect("ls", "pwd", "one", "two", "ping hush")
}

func TestTwoUndatedHistoriesStayTwo(t *testing.T) {
	w := newWorld(t)
	w.Write("laptop", "ls\ncd a\nmake\nls\n")
	w.Write("server", "ls\ntop\nmake\ndf\n")
	w.load("laptop", "bash")
	w.load("server", "bash")
	if runs := w.runs(); len(runs) != 8 {
		t.Errorf("%d runs, want 8", len(runs))
	}
}

func TestChangedRulesCauseNoDuplicates(t *testing.T) {
	for _, file := range []string{"a\nuse acme-12345 now\nb\n", testkit.ZshLine(epoch, "a") + testkit.ZshLine(epoch, "use acme-12345 now") + testkit.ZshLine(epoch, "b")} {
		w := newWorld(t)
		w.Write(".zsh_history", file)
		w.runs()
		w.Write(".config/nacre/config.toml", "[scrub]\npatterns = ['acme-\\d+']\n")
		w.Check(w.Reload())
		w.load(".zsh_history", "")
		w.expect("a", "use acme-12345 now", "b") // not yet approved
		w.Check(w.Approve())
		masked := w.Scrubber.Command("use acme-12345 now").String()
		if w.expect("a", masked, "b"); w.FilesHolding("12345") != nil {
			t.Error("the old bytes are still there")
		}
		w.Write(".config/nacre/config.toml", "")
		w.Check(w.Reload())
		w.load(".zsh_history", "")
		w.Write("copy", file)
		w.load("copy", "zsh")
		w.expect("a", masked, "b")
	}
}

func TestNewBuiltInRulesScrubStoredTextAgain(t *testing.T) {
	w, token := newWorld(t), testkit.FakeToken()
	w.Write(".zsh_history", "use one\nuse two\n")
	w.runs()
	// What an older nacre, with no rule for these, would have left.
	w.SQL(".local/share/nacre/nacre.db", fmt.Sprintf(`UPDATE texts SET text = 'use %s' WHERE text = 'use one';
		UPDATE texts SET text = 'use %s' WHERE text = 'use two'; UPDATE scrubbed SET version = version + 1`, token, testkit.FakeToken()))
	masked := w.Scrubber.Command("use " + token).String()
	if w.expect(masked, masked); w.FilesHolding(token) != nil {
		t.Error("the old bytes are still there")
	}
}

func TestAHooksFileIsFollowedThoughItWasImportedOnce(t *testing.T) {
	w := newWorld(t)
	path := w.Write("elsewhere/history", testkit.ZshLine(epoch, "imported"))
	w.load("elsewhere/history", "zsh")
	start := journal.Event[scrub.Text]{Run: timeline.NewID(), Command: w.Scrubber.Command("hooked"), HistoryFile: w.Scrubber.Name(path)}
	start.Start, start.Details.Shell = timeline.Some(time.Now().UnixMilli()), w.Scrubber.Name("zsh")
	w.Check(journal.Add(w.Dirs, start))
	w.Append("elsewhere/history", testkit.ZshLine(epoch+1, "only in the file"))
	w.expect("imported", "only in the file", "hooked")
}

func TestANewPatternReachesPanesAndConversations(t *testing.T) {
	w := newWorld(t)
	pane, err := capture.OpenPane(w.Dirs, "pane")
	w.Check(err)
	defer pane.Close()
	for _, text := range []string{"kept\n", "use acme-12345 now\n"} {
		lines := capture.Lines[scrub.Text]{First: 1, Text: w.Scrubber.Output(text)}
		w.Check(pane.Put(capture.Entry[scrub.Text]{Run: timeline.NewID(), Lines: lines}, nil))
	}
	chat, _ := conversation.Open(w.Dirs, scrub.Text{}, time.Hour)
	w.Check(chat.Save([]conversation.Exchange[scrub.Text]{{Answer: w.Scrubber.Output("it is acme-12345")}}))
	if files := w.FilesHolding("acme-12345"); len(files) != 2 {
		t.Fatalf("it is in %s", files)
	}
	w.Write(".config/nacre/config.toml", "[scrub]\npatterns = ['acme-\\d+']\n")
	w.Check(w.Reload())
	w.Check(w.Approve())
	if files, left := w.FilesHolding("acme-12345"), capture.Entries(w.Dirs, "pane"); files != nil || len(left) != 1 {
		t.Errorf("it is still in %s, and the pane has %v", files, left)
	}
}
