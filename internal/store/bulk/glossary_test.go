package bulk

import (
	"testing"

	"nacre/internal/config"
	"nacre/internal/scrub"
)

func TestWhatChangesWhileAShelfIsReadIsNeitherKeptNorMissed(t *testing.T) {
	store, err := Open(config.Dirs{Data: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	write := func(work func(*Tx)) {
		t.Helper()
		if err := store.Write(func(tx *Tx) error { work(tx); return nil }); err != nil {
			t.Fatal(err)
		}
	}
	say := func(key int64, text scrub.Text) {
		write(func(tx *Tx) {
			writer := tx.WriteThreads(1, func(string) bool { return false })
			message := NewMessage{Key: key, Role: "user", MessageText: PrepareMessage(scrub.Text{}, scrub.Text{}, text)}
			writer.Add(&NewThread{ThreadFacts: ThreadFacts{ID: 1}, Messages: []NewMessage{message}})
			writer.Flush()
		})
	}
	var news newWords
	say(1, scrub.Constant("quokka"))
	write(func(tx *Tx) { news = tx.newWordsOn(0) })
	write(func(tx *Tx) { tx.ForgetMessage(DocAt(0, 1)) })
	if err := store.Erase(); err != nil || !news.printed[false]["quokka"] {
		t.Fatal(err, news)
	}
	say(2, scrub.Constant("wombat"))
	write(func(tx *Tx) {
		tx.list(news)
		tx.list(tx.newWordsOn(0))
		if tx.db.Int("SELECT 1 FROM glossary WHERE instr(words, CAST('quokka' AS BLOB))") != 0 {
			t.Error("the glossary has a forgotten word")
		}
		if docs, _ := tx.MayHold([]string{"omba"}, true); len(docs) != 1 || docs[0] != DocAt(0, 2) || tx.UnlistedBytes() != 0 {
			t.Errorf("got %v, with %d bytes unlisted", docs, tx.UnlistedBytes())
		}
	})
}
