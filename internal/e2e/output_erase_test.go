package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"

	"nacre/internal/sqlite"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/testkit"
)

func randomWord() string { return strings.ToLower(rand.Text()) }

// randomLines is text that neither compresses well nor looks like a secret.
func randomLines(count int) string {
	var text strings.Builder
	for range count {
		word := randomWord()
		fmt.Fprintln(&text, word[:6], word[6:12], word[12:18], word[18:24])
	}
	return text.String()
}

// traces stores an output, and gives bytes that the files now hold of it: part of a word in the index, and its chunk.
func (term *terminal) traces(command, word string) (id string, traces []string) {
	id = term.ran(command, 0, "host "+word+"\n")
	term.Run("maintain")
	db, err := sqlite.OpenReadOnly(bulk.Path(term.dirs))
	term.Check(err)
	defer db.Close()
	term.Check(db.Read(func() error {
		for row := range db.Query("SELECT data FROM output_chunks ORDER BY doc DESC LIMIT 1") {
			traces = []string{word[4:], string(row.Bytes(0))}
		}
		return nil
	}))
	if term.FilesHolding(traces[0]) == nil || term.FilesHolding(traces[1]) == nil {
		term.T.Fatal("the output cannot be seen in the files, so its absence would prove nothing")
	}
	return id, traces
}

func (term *terminal) expectErased(traces []string) {
	term.T.Helper()
	for _, trace := range traces {
		if files := term.FilesHolding(trace); files != nil {
			term.T.Errorf("%q is still in %s", trace, files)
		}
	}
}

func TestForgettingErasesOutputFromEveryFile(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	client := connect(t, term.Home) // keeps the files open
	for range 150 {                 // so that one output is a small share of its segment
		term.ran("other", 0, "kept\n"+randomLines(20))
	}
	old, oldTraces := term.traces("old", "oldhostnamequokka")
	recent, recentTraces := term.traces("recent", "newhostnamewombat")
	running := term.begin("server")
	defer term.capture(running, "host livehostname\n").Close()
	client.answer("search_output", object{"terms": "host"}, "3 runs")
	term.Run("forget", "--yes", recent, running.String())
	term.expectErased(append(recentTraces, "livehostname"))
	term.Run("forget", "--yes", old)
	term.expectErased(oldTraces)
	client.answer("search_output", object{"terms": "host"}, "No output holds")
	client.refusal("read_output", object{"id": old}, "no run has")
	if kept := term.found("kept", "--limit=0"); len(kept) != 150 {
		t.Errorf("%d other outputs are left", len(kept))
	}
}

func TestErasingOutputResumesAfterAKill(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	_, traces := term.traces("doomed", "somehostnamequokka")
	// What a forget leaves if it is killed just after hiding the run.
	runs, err := store.Open(term.dirs)
	term.Check(err)
	term.Check(runs.Write(func(tx *store.Tx) error {
		tx.Forget([]int64{1})
		return nil
	}))
	term.Check(runs.Close())
	term.Run("search")
	term.expectErased(traces)
}

func TestANewPatternMasksOutputAtOnceAndRewritesItOnlyWhenApproved(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	id, traces := term.traces("deploy", "acmezzquokkawombat")
	term.Run("config", "set", "scrub.patterns", `acmezz\w+`)
	term.Run("maintain")
	if shown := term.Run("output", "show", id); !strings.Contains(shown, "host [secret:") || term.FilesHolding(traces[0]) == nil {
		t.Errorf("got %s, or the stored text was changed unasked", shown)
	}
	expect(t, term.found("acmezzquokkawombat"))
	if preview := term.Run("scrub", "apply", "--yes"); !strings.Contains(preview, "1 stored text would change\n    host [secret:") {
		t.Errorf("got %s", preview)
	}
	term.expectErased(traces)
	expect(t, term.found("host"), "deploy")
}

func TestMaintainRewritesOutputThatOlderRulesScrubbed(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	token := testkit.FakeToken()
	term.Run("config", "set", "scrub.exceptions", "gh.*")
	id := term.begin("print")
	writer := term.capture(id, "x\n")
	term.Check(os.WriteFile(term.Path(".local/share/nacre/capture", id.String(), "1.txt"), []byte("got "+token+"\n"), 0o600))
	term.Check(writer.Close())
	expect(t, term.found(token), "print")
	term.Run("config", "unset", "scrub.exceptions")
	connect(t, term.Home).answer("read_output", object{"id": id.String()}, "got [secret:")
	term.Run("maintain")
	term.expectErased([]string{token[8:], strings.ToLower(token[8:])})
}

func TestOutputExpiresAndTheRunStays(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.clock = term.clock.Add(-10 * day)
	aged, traces := term.traces("aged", "agedhostnamequokka")
	term.clock = term.clock.Add(10 * day)
	var ids []string
	for range 12 {
		ids = append(ids, term.ran("bulky", 0, randomLines(3000)))
	}
	term.Run("config", "set", "output.max_age_days", "7")
	expect(t, term.found("host"))
	term.Run("maintain")
	term.expectErased(traces)
	expect(t, []string{term.state(aged), term.state(ids[0])}, "expired", "captured")
	term.Run("config", "set", "output.max_total_mb", "1")
	term.Run("maintain")
	expect(t, []string{term.state(ids[0]), term.state(ids[11])}, "expired", "captured")
	if size, runs := bulk.FileSize(term.dirs), len(term.JSON("export")); size > 1<<20 || runs != 13 {
		t.Errorf("%d bytes and %d runs are left", size, runs)
	}
}

func TestABadOutputStoreIsLeftAloneAndHistoryStillWorks(t *testing.T) {
	t.Parallel()
	for says, spoil := range map[string]func(*terminal){
		"output store is damaged": func(term *terminal) { term.Write(".local/share/nacre/bulk.db", strings.Repeat("junk", 2000)) },
		"from a newer nacre":      func(term *terminal) { term.SQL(".local/share/nacre/bulk.db", "PRAGMA user_version = 999") },
	} {
		term := newTerminal(t)
		term.traces("first", "somehostname")
		spoil(term)
		before, fresh := term.Read(".local/share/nacre/bulk.db"), term.ran("second", 0, "still readable\n")
		expectResult(t, term.Try("output", "search", "host"), 1, says)
		expect(t, term.Commands("search", "--json"), "second", "first")
		if shown := term.Run("output", "show", "--raw", fresh); shown != "still readable\n" || term.Read(".local/share/nacre/bulk.db") != before {
			t.Errorf("got %q, or the file was changed", shown)
		}
	}
}

func TestForgettingByTextNamesTheRunsThatOnlyPrintedIt(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	id := term.ran("hostname", 0, "db7.internal\n")
	expectResult(t, term.Try("forget", "--query", "db7.internal", "--yes"), 0, "nacre forget "+id)
}

func TestForgettingADirectoryTakesItOutOfEndedPanes(t *testing.T) {
	t.Parallel()
	home, word := testkit.NewHome(t), randomWord()
	home.Run("config", "enable", "output")
	for _, dir := range []string{word, "public"} {
		home.Write(dir+"/file", "")
		run := home.Command("run", "--", "true")
		run.Dir = home.Path(dir)
		expectResult(t, home.Finish(run), 0, "")
	}
	home.Run("forget", "--yes", "--dir", home.Path(word))
	if panes := home.Run("panes", "--json"); home.FilesHolding(word) != nil || !strings.Contains(panes, "public") {
		t.Errorf("it is in %q, and the panes are %s", home.FilesHolding(word), panes)
	}
}
