package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"nacre/internal/testkit/transcripts"
)

// The parsers have their own suite. This shows that what they read is what the binary keeps.
func TestEveryAgentsThreadsAndCommandsAreKept(t *testing.T) {
	t.Parallel()
	command := regexp.MustCompile(`(?m)^    \$ (.*) -> (\S+), .* ms dir="([^"]*)"`)
	thread := regexp.MustCompile(`(?m)^\S+ (\S+)`)
	for _, c := range transcripts.All() {
		t.Run(c.Name, func(t *testing.T) {
			home := homeWithThreads(t)
			c.Install(home)
			var got, want []string
			for _, found := range command.FindAllStringSubmatch(c.Want, -1) {
				want = append(want, strings.Join(found[1:], " "))
			}
			for _, found := range thread.FindAllStringSubmatch(c.Want, -1) {
				want = append(want, c.Agent()+" "+found[1])
			}
			for _, run := range home.JSON("export") {
				got = append(got, strings.ReplaceAll(fmt.Sprint(run["command"], " ", run["exit"], " ", run["cwd"]), "<nil>", "?"))
			}
			for _, each := range home.JSON("threads", "list", "--all", "--json") {
				got = append(got, fmt.Sprint(each["agent"], " ", each["session"]))
			}
			expect(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))...)
		})
	}
}

func TestACommandKeepsItsDirectoryWhenAForkIsReadLater(t *testing.T) {
	home := homeWithThreads(t)
	all := transcripts.All()
	all[slices.IndexFunc(all, func(c transcripts.Case) bool { return c.Name == "claude-code" })].Install(home)
	fork := ".claude/projects/-p/fork.jsonl"
	home.Check(os.Chtimes(home.Path(fork), time.Time{}, time.Unix(transcripts.Epoch, 0))) // the newest file is read first
	for range 2 {
		first := home.JSON("search", "--json", "--dir", "/p/lib", "--failed")
		expect(t, slices.Concat(column(first, "command"), column(first, "session")), "make", "main")
		home.Write(".claude/projects/-p/later.jsonl", home.Read(fork))
	}
}

func TestDoctorReportsDriftAtTheEndOfALargeDatabase(t *testing.T) {
	home := homeWithThreads(t)
	add := func(count int, role string) {
		home.SQL(".hermes/state.db", fmt.Sprintf(`CREATE TABLE IF NOT EXISTS sessions AS SELECT 'main' AS id, 'cli' AS source;
			CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY, session_id, role, timestamp, content);
			WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT %d) INSERT INTO messages (session_id, role) SELECT 'main', '%s' FROM n`, count, role))
	}
	add(1000, "system")
	if got := home.Try("doctor").Stdout; !strings.Contains(got, "hermes: 1 file") {
		t.Error(got)
	}
	add(50, "hologram")
	expectResult(t, home.Try("doctor"), 1, "hermes's format seems to have drifted")
}
