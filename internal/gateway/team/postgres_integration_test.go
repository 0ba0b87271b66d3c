//go:build integration

package team

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"strings"
	"testing"
)

func init() { databases["postgres"] = newPostgres }

func administer(t *testing.T, statement string, args ...any) {
	address := os.Getenv("TEST_POSTGRES_URL")
	if address == "" {
		t.Fatal("set TEST_POSTGRES_URL, or run the tests through .ci/with-postgres")
	}
	db, err := sql.Open("pgx", address)
	if err == nil {
		defer db.Close()
		_, err = db.Exec(statement, args...)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// newPostgres gives the test a schema of its own.
func newPostgres(t *testing.T) string {
	schema := "test_" + strings.ToLower(rand.Text())
	administer(t, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { administer(t, "DROP SCHEMA "+schema+" CASCADE") })
	address, _ := url.Parse(os.Getenv("TEST_POSTGRES_URL"))
	query := address.Query()
	query.Set("search_path", schema)
	query.Set("application_name", schema)
	address.RawQuery = query.Encode()
	return address.String()
}

func TestChatIsRecordedThoughPostgresDropsItsConnections(t *testing.T) {
	w := newWorld(t, newPostgres(t))
	account, err := New(w.State, "").Find(t.Context(), w.key("a", Limits{Quota: 100}))
	w.Check(err)
	chat := w.costing(7, 0)
	w.Check(account.Admit(t.Context(), chat))
	address, _ := url.Parse(w.url)
	administer(t, `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = $1`, address.Query().Get("application_name"))
	if err := account.Record(t.Context(), chat); err != nil || w.used("a").Input != 7 {
		t.Error(w.used("a"), err)
	}
}
