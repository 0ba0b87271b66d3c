package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestForgetFindsPartsOfWordsWhetherOrNotTheyAreListed(t *testing.T) {
	home := homeWithThreads(t)
	word := randomWord()
	expectCounts := func(counts map[string]int) {
		t.Helper()
		for text, count := range counts {
			if shown := home.Run("forget", "--dry-run", "--query", text); !strings.Contains(shown, fmt.Sprint(" ", count, " message")) {
				t.Errorf("%q is in %d messages, but got %s", text, count, shown)
			}
		}
	}
	c := converse(home, "first", 30*day).say("user", "stays").say("user", "see MYdb.Internally, said"+word+"s").run("make", "printed"+word+"s 00c0ffee11", 0)
	c.result(c.call("Bash", object{"command": "ls", "description": "meant" + word + "s"}), "", 0)
	waiting := c.call("Read", object{"file_path": "main.go"})
	converse(home, "second", day).say("user", "stays").say("user", "only "+word[2:9]+" here")
	expectResult(t, home.Try("forget", "second", "--dry-run", "--query", word[3:8]), 0, " 1 message")
	counts := map[string]int{word: 3, "db.internal": 1, "Internally, sa": 1, "c0ffee": 1, "y, s": 1, ", ": 1}
	expectCounts(counts)
	home.Run("maintain")
	expectCounts(counts)

	c.result(waiting, "late"+word+"s", 0).run("make", "again"+word+"s", 0)
	counts[word] = 5
	expectCounts(counts)
	home.Run("maintain")
	expect(t, query(home, bulkDatabase, "SELECT count(*) FROM shelves WHERE unlisted IS NOT NULL"), "0")
	expectCounts(counts)

	home.SQL(database, "DROP INDEX texts_of_prose; DROP INDEX runs_by_intent; PRAGMA user_version = 3")
	home.SQL(bulkDatabase, "DROP TABLE shelves; DROP TABLE glossary; PRAGMA user_version = 3")
	expectCounts(counts)
	home.Run("maintain")
	expectCounts(counts)

	home.Run("forget", "--yes", "--query", word)
	expectGone(home, word)
	home.Run("maintain")
	expectGone(home, word)
	expect(t, c.texts(), "stays")
}

func TestTheGlossaryLosesWhatARunPrintedWhenTheRunGoes(t *testing.T) {
	home := homeWithThreads(t)
	word := randomWord()
	converse(home, "first", day).say("user", "stays").run("make all", word, 0).say("assistant", "I had to remake allsorts")
	home.Run("maintain")
	expectResult(t, home.Try("forget", "--yes", home.JSON("search", "make", "--json")[0]["id"].(string)), 0, "2 messages")
	expectGone(home, word)
}
