package fulltext

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"nacre/internal/scrub"
	"nacre/internal/sqlite"
)

func newTable(t testing.TB) Table {
	t.Helper()
	path := filepath.Join(t.TempDir(), "db")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	db, err := sqlite.Open(path)
	if err == nil {
		t.Cleanup(func() { _ = db.Close() })
		err = Extend(db)
	}
	if err == nil {
		err = db.Conn.Exec(`PRAGMA synchronous = OFF; CREATE TABLE t_chunks (doc, line, word, data);
			CREATE VIRTUAL TABLE t_words USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii');
			INSERT INTO t_words (t_words, rank) VALUES ('deletemerge', 1)`)
	}
	if err != nil {
		t.Fatal(err)
	}
	return Table{db, "t"}
}

func (t Table) write(tb testing.TB, work func()) {
	tb.Helper()
	if err := t.DB.Write(func() error { work(); return nil }); err != nil {
		tb.Fatal(err)
	}
}

func scrubbed(text string) scrub.Text {
	scrubber, _ := scrub.New(scrub.Rules{})
	return scrubber.Output(text)
}

// expectAlike holds a stored document to the same text in memory.
func expectAlike(t *testing.T, stored Text, text string, terms []string, first, last int) {
	t.Helper()
	lines := slices.Collect(strings.Lines(text))
	want := strings.Join(lines[min(first-1, len(lines)):min(max(last, first-1), len(lines))], "")
	if got := stored.Lines(first, last); got != want || Plain(text).Lines(first, last) != want || Whole(stored) != text {
		t.Fatalf("lines %d to %d: got %.200q, want %.200q", first, last, got, want)
	}
	if parsed, err := ParseTerms(terms); err == nil {
		got, want := stored.Find(parsed, 5), Plain(text).Find(parsed, 5)
		if got.All != want.All || got.All && !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: the index gives %v, and a scan %v", terms, got, want)
		}
	}
}

func TestTheIndexAgreesWithAScan(t *testing.T) {
	random, table := rand.New(rand.NewPCG(1, 1)), newTable(t)
	pieces := []string{" ", " ", "\n", "-", `"`, "a", "B", "7", "É", "é", "文", "✓", "\xff", "\x00", "ab ", "Σ", "ς", "\r\n", "\u0301"}
	draw := func(count int) string {
		var text strings.Builder
		for range count {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	for doc := range int64(20) {
		text := scrubbed(draw(random.IntN(60_000)))
		table.write(t, func() {
			table.Put(doc, Prepare(text))
			for range 20 {
				first := 1 + random.IntN(4000)
				expectAlike(t, table.Text(doc), text.String(), []string{draw(1 + random.IntN(6)), draw(random.IntN(3))}, first, first+random.IntN(3000)-5)
			}
		})
	}
}

func TestTheQuickWayGivesTheSameWords(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		parts := make([]string, random.IntN(30))
		for i := range parts {
			parts[i] = []string{string(rune(random.IntN(128))), "Ab9", " ", "É", "文", "✓", "\xff"}[random.IntN(3+random.IntN(5))]
		}
		text := strings.Join(parts, "")
		want := string(appendAnyWords([]byte(" x"), text))
		if got, count := appendWords([]byte(" x"), text); string(got) != want || count != strings.Count(want, " ")-1 {
			t.Fatalf("%q gives %d words, %q, and not %q", text, count, got, want)
		}
	}
}

func TestAPhraseIsFoundAcrossChunks(t *testing.T) {
	table := newTable(t)
	terms, _ := ParseTerms([]string{"Connection refused"})
	table.write(t, func() {
		table.Put(1, Prepare(scrubbed("x\n"+strings.Repeat(" ", chunkSize)+"connection\nrefused\n")))
		if got := table.Text(1).Find(terms, 3); !reflect.DeepEqual(got, Found{[]Spot{{2, chunkSize}}, 1, true}) {
			t.Errorf("got %v", got)
		}
	})
}

// Purge leans on how FTS5 numbers its pages, so this test guards an upgrade of SQLite.
func TestPurgeLeavesNoWordOfADeletedDocument(t *testing.T) {
	for _, docs := range []int64{1, 3, 500} { // the last is under the share at which FTS5 merges by itself
		table := newTable(t)
		holds := func() bool {
			return table.DB.Int("SELECT 1 FROM t_words_data WHERE instr(block, CAST('quokka' AS BLOB))") != 0
		}
		table.write(t, func() {
			table.Put(0, Prepare(scrubbed("common quokka")))
			for doc := int64(1); doc < docs; doc++ {
				table.Put(doc, Prepare(scrubbed(fmt.Sprint("common ", doc))))
			}
		})
		table.write(t, func() { table.Delete(0) })
		for more := true; more; {
			table.write(t, func() { more = table.Purge() })
		}
		table.write(t, func() {
			terms, _ := ParseTerms([]string{"common"})
			if left := len(slices.Collect(table.Matching(terms, math.MaxInt64, 0))); holds() || left != int(docs-1) {
				t.Errorf("of %d documents %d are left, and the word is there: %v", docs, left, holds())
			}
		})
	}
}

func FuzzTermsStayText(f *testing.F) {
	f.Add("a OR b\nNEAR(\"c\") *", `b near(" c`)
	f.Add("\xff文字 İ", "字 i")
	table := newTable(f)
	f.Fuzz(func(t *testing.T, raw, term string) {
		text := scrubbed(raw)
		table.write(t, func() {
			table.Put(1, Prepare(text))
			expectAlike(t, table.Text(1), text.String(), []string{term}, 1, 2)
			table.Delete(1)
		})
	})
}
