package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"nacre/internal/testkit"
)

const (
	epoch = 1_700_000_000
	day   = 24 * time.Hour
)

type object = testkit.Object

// run is a run that started some time ago, with more fields as name, value, name, value.
func run(command string, ago time.Duration, fields ...any) object {
	made := object{"command": command, "start": time.Now().Add(-ago).Format(time.RFC3339)}
	for pair := range slices.Chunk(fields, 2) {
		made[pair[0].(string)] = pair[1]
	}
	return made
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("\n got %.400q\nwant %.400q", got, want)
	}
}

func expectResult(t *testing.T, result testkit.Result, status int, says string) {
	t.Helper()
	if result.Status != status || !strings.Contains(result.Stdout+result.Stderr, says) {
		t.Errorf("got %+v; want status %d and %q", result, status, says)
	}
}

func TestRanking(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Write("app/.git/HEAD", "ref: refs/heads/main\n")
	times := func(count int, command string, ago time.Duration) (runs []object) {
		for i := range count {
			runs = append(runs, run(command, ago+time.Duration(i)*time.Minute))
		}
		return runs
	}
	home.ImportRuns(slices.Concat([]object{
		run("ssh old-box", 300*day), run("ssh new-box", day),
		run("ping later", time.Minute), run("ping earlier", 2*time.Minute),
		run("make test", day), run("cat attestation", time.Hour),
		run("npm run biuld", time.Hour, "exit", 1), run("npm run build", 2*time.Hour, "exit", 0),
		run("deploy here", day, "cwd", home.Path("app/src")), run("deploy elsewhere", 2*time.Hour, "cwd", "/other"),
		run("htop", day), run("htop -u root", time.Hour),
		run("git log --oneline", day), run("git add log", 20*time.Hour),
		run("tail dkr.log", 900*day), run("docker ps", time.Minute),
		run("terraform once", time.Hour), run("helm today", time.Hour),
		run("kubectl get pods", 30*day), run("kill urgent; backup daily cattle", time.Minute),
	}, times(30, "terraform usual", day), times(40, "helm last year", 400*day))...)
	for query, want := range map[string][]string{
		"ssh": {"ssh new-box", "ssh old-box"}, "ping": {"ping later", "ping earlier"},
		"test": {"make test", "cat attestation"}, "npm run": {"npm run build", "npm run biuld"},
		"deploy": {"deploy here", "deploy elsewhere"}, "htop": {"htop", "htop -u root"},
		"git log": {"git log --oneline", "git add log"}, "dkr": {"tail dkr.log", "docker ps"},
		"terraform": {"terraform usual", "terraform once"}, "helm": {"helm today", "helm last year"},
		"kubctl": {"kubectl get pods", "kill urgent; backup daily cattle"},
	} {
		cmd := home.Command("search", "--cmd-only", "--limit", "2", query)
		cmd.Dir = home.Path("app")
		expect(t, strings.Split(strings.TrimSpace(home.Finish(cmd).Stdout), "\n"), want...)
	}
	hits := home.JSON("search", "--json", "dkr")
	if hits[0]["match"] != "exact" || hits[1]["match"] != "fuzzy" {
		t.Errorf("got %v", hits)
	}
	expect(t, home.Commands("search", "--json", "dkr", "--mode", "keyword"), "tail dkr.log")
	expect(t, home.Commands("search", "--json", "'terraform", "--order", "newest"), "terraform once", "terraform usual")
}

func TestFilters(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	host, _ := os.Hostname()
	home.Write("app/.git/worktrees/w/gitdir", home.Path("tree/.git"))
	home.Write("app/.git/worktrees/w/commondir", "../..")
	home.Write("tree/.git", "gitdir: "+home.Path("app/.git/worktrees/w"))
	noon := time.Since(time.Now().UTC().Truncate(day).Add(-12 * time.Hour))
	home.ImportRuns(
		object{"command": "undated"},
		run("root", 9*day, "cwd", home.Path("app"), "exit", 0, "host", host, "session", "one"),
		run("below", 8*day, "cwd", home.Path("app/src"), "exit", 2, "host", "other", "author", "codex"),
		run("sibling", 7*day, "cwd", home.Path("app2"), "host", "other", "author", "claude-code"),
		run("worktree", noon, "cwd", home.Path("tree"), "exit", 130, "host", "other"),
		run("root", 0, "cwd", "/elsewhere", "exit", 1, "host", "other", "session", "two"))
	home.Env = append(home.Env, "NACRE_SESSION=one")
	for args, want := range map[string]string{
		"--failed": "root worktree below", "--exit 0": "root", "--dir app": "below root", "--dir app/ --scope directory": "root",
		"--dir app/src --scope workspace": "worktree below root", "--dir tree --scope workspace": "worktree below root",
		"--scope host": "root undated", "--scope session": "root", "--author agent": "sibling below", "--author codex": "below",
		"--author Claude": "sibling", "--author cod": "",
		"--author user": "root worktree root undated", "--since 180h": "root worktree sibling", "--until 180h": "below root",
		"--since yesterday --until yesterday": "worktree", "--since yesterday --until today": "worktree", "--limit 1": "root",
	} {
		if got := strings.Join(home.Commands(append([]string{"search", "--json"}, strings.Fields(args)...)...), " "); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
	if hit := home.JSON("search", "--json", "'root")[0]; hit["runs"] != 2.0 || hit["failures"] != 1.0 || hit["cwd"] != "/elsewhere" {
		t.Errorf("got %v", hit)
	}
	if hit := home.JSON("search", "--json", "'root", "--dir", "app")[0]; hit["runs"] != 1.0 || hit["exit"] != 0.0 {
		t.Errorf("got %v", hit)
	}
	for args, says := range map[string]string{"--since soon": "not a time", "--scope all": "one of", "--cursor !": "cursor", "--format {x}": "no field", "r/(/": "r/(/"} {
		expectResult(t, home.Try(append([]string{"search"}, strings.Fields(args)...)...), 2, says)
	}
}

func TestQuestionsThatAPlainFileCannotAnswer(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	expectResult(t, home.Try("search", "x"), 0, "no shell history was found")
	home.Write(".bash_history", "ls\n")
	for _, flag := range []string{"--failed", "--dir=/", "--since=1d"} {
		expectResult(t, home.Try("search", flag), 0, "nacre setup")
	}
	expectResult(t, home.Try("search", "--scope", "session"), 1, "needs a shell that nacre records")
}

func TestAround(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.ImportRuns(run("too early", time.Hour, "session", "a"), run("edit", 12*time.Minute, "session", "a"),
		run("other terminal", 11*time.Minute, "session", "b"), run("kubectl apply", 10*time.Minute, "session", "a"), run("watch", 8*time.Minute, "session", "a"))
	hit := home.JSON("search", "--json", "--around", "5", "kubectl")[0]
	var got []string
	for _, near := range slices.Concat(hit["before"].([]any), hit["after"].([]any)) {
		got = append(got, near.(object)["command"].(string))
	}
	expect(t, got, "edit", "watch")
}

func TestControlCharactersAreShownButScriptsGetTheBytes(t *testing.T) {
	t.Parallel()
	home, command := testkit.NewHome(t), "echo \x1b]0;x\a\r\u202e\u009b\nnext"
	home.ImportRuns(run(command, 0, "cwd", "/a\x1b[2J", "exit", 3))
	for _, args := range [][]string{{"search"}, {"search", "--json"}, {"export"}, {"stats"}, {"forget", "--all", "--dry-run"}} {
		if out := home.Run(args...); strings.ContainsAny(out, "\x1b\a\r\u202e\u009b") || !strings.Contains(out, "next") {
			t.Errorf("%v printed %q", args, out)
		}
	}
	expect(t, home.Commands("export"), command)
	expect(t, []string{home.Run("search", "--print0"), home.Run("search", "--format", `{exit}\t{command}`)}, command+"\x00", "3\t"+command+"\n")
}

// TestTheIndexAgreesWithAScan pages through searches over an index file with later
// changes laid over it, and again after the file is damaged or deleted.
func TestTheIndexAgreesWithAScan(t *testing.T) {
	t.Parallel()
	home, random := testkit.NewHome(t), rand.New(rand.NewPCG(7, 7))
	words := strings.Fields("git Make make push données -rf x.go 42 a")
	add := func(count int) {
		var runs []object
		for range count {
			command := fmt.Sprint(words[random.IntN(9)], " ", words[random.IntN(9)], " ", random.IntN(6))
			runs = append(runs, run(command, time.Duration(random.IntN(9000))*time.Hour, "exit", random.IntN(3), "id", fmt.Sprint(random.Uint64())))
		}
		home.ImportRuns(runs...)
	}
	add(1500)
	home.Run("forget", "--yes", "--query", "push 3")
	add(100)
	check := func() {
		t.Helper()
		all := home.JSON("export")
		for _, query := range []string{"make", "Make", "DONNÉES", "données 4", "-rf !git", "a", ""} {
			var want, got []string
			for _, run := range all {
				command := run["command"].(string)
				if run["exit"] != 0.0 && !slices.ContainsFunc(strings.Fields(query), func(term string) bool {
					term, negated := strings.CutPrefix(term, "!")
					return (strings.Contains(command, term) || strings.Contains(strings.ToLower(command), term)) == negated
				}) {
					want = append(want, command)
				}
			}
			limit := "70"
			if query == "" {
				limit = "400"
			}
			for cursor := ""; ; {
				page := home.JSON("search", "--json", "--failed", "--mode=keyword", "--limit", limit, "--cursor="+cursor, "--", query)
				for _, hit := range page {
					got = append(got, slices.Repeat([]string{hit["command"].(string)}, int(hit["runs"].(float64)))...)
					cursor = hit["cursor"].(string)
				}
				if fmt.Sprint(len(page)) != limit {
					break
				}
			}
			expect(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))...)
		}
	}
	check()
	files, _ := filepath.Glob(home.Path(".cache/nacre/index/commands-*"))
	if len(files) != 1 {
		t.Fatalf("index files: %v", files)
	}
	info, _ := os.Stat(files[0])
	home.Check(os.WriteFile(files[0], slices.Repeat([]byte{0xf1}, int(info.Size())), 0o600))
	home.Check(os.Chtimes(files[0], time.Time{}, info.ModTime()))
	check()
	home.Check(os.RemoveAll(home.Path(".cache")))
	if got := len(home.JSON("search", "--json", "--limit", "0")); got != len(home.JSON("export")) {
		t.Errorf("%d runs without the index", got)
	}
}

func TestASearchDoesNotFindItself(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	const own, wrapped = "nacre search docker prune", "nacre run -- docker image prune"
	home.ImportRuns(run("docker system prune", 2*day), run(wrapped, day), run(own, 0))
	expect(t, home.Commands("search", "--json", "--order", "newest", "docker", "prune"), wrapped, "docker system prune")
	expect(t, home.Commands("search", "--json", "nacre", "search"), own)
	expect(t, home.Commands("search", "--json", "--limit", "1"), own)
	if answer := home.Run("ask", "how did I prune docker"); strings.Contains(answer, own) || !strings.Contains(answer, wrapped) {
		t.Errorf("got %s", answer)
	}
	expectResult(t, home.Try("search", "git", "reset", "--soft"), 2, "put -- before")
}
