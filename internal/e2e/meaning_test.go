package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
	"nacre/internal/testkit/tinymodel"
)

func homeWithCommands(t *testing.T, more ...string) *testkit.Home {
	t.Parallel()
	home := testkit.NewHome(t)
	runs := []testkit.Object{{"command": "lsdev -a", "exit": 1}, {"command": "lsdev", "exit": 0}}
	for _, command := range append([]string{"docker system tidy", "git status", "cat block.devices"}, more...) {
		runs = append(runs, testkit.Object{"command": command})
	}
	home.ImportRuns(runs...)
	return home
}

// matches gives each hit as its kind of match and its command.
func matches(home *testkit.Home, args ...string) (hits []string) {
	home.T.Helper()
	for _, hit := range home.JSON(append([]string{"search", "--json"}, args...)...) {
		hits = append(hits, fmt.Sprint(hit["match"], " ", hit["command"]))
	}
	return hits
}

func wantMatches(home *testkit.Home, args string, want ...string) {
	home.T.Helper()
	if got := matches(home, strings.Fields(args)...); !slices.Equal(got, want) {
		home.T.Errorf("search %s: got %q, want %q", args, got, want)
	}
}

func wantSaid(home *testkit.Home, status int, said, args string) {
	home.T.Helper()
	if result := home.Try(strings.Fields(args)...); result.Status != status || !strings.Contains(result.Stdout+result.Stderr, said) {
		home.T.Errorf("nacre %s: got %+v, want status %d and %q", args, result, status, said)
	}
}

func wantVectors(home *testkit.Home, count int) {
	home.T.Helper()
	if report := home.Try("doctor").Stdout; !strings.Contains(report, fmt.Sprintf(" %d vectors, made with", count)) {
		home.T.Errorf("want %d vectors in\n%s", count, report)
	}
}

func vectorFiles(home *testkit.Home) []string {
	paths, _ := filepath.Glob(home.Path(".cache/nacre/meaning/vectors-*"))
	return paths
}

func TestRankingByMeaning(t *testing.T) {
	home := homeWithCommands(t)
	wantSaid(home, 1, "run: nacre config enable semantic", "search --mode semantic block devices")
	wantSaid(home, 0, "keyword matches, because search by meaning is off", "search --mode hybrid block devices")
	wantMatches(home, "--mode hybrid block devices", "exact cat block.devices")
	tinymodel.Enable(home)

	wantMatches(home, "--limit 2 block devices", "exact cat block.devices", "meaning lsdev")
	wantMatches(home, "--limit 1 --cursor 1 block devices", "meaning lsdev")
	wantMatches(home, "--mode keyword block devices", "exact cat block.devices")
	wantMatches(home, "--mode semantic --limit 1 remove unused data", "meaning docker system tidy")
	wantMatches(home, "--mode hybrid --limit 1 git status", "exact git status")
	wantMatches(home, "--mode hybrid --limit 1 --failed list block devices", "meaning lsdev -a")
	wantMatches(home, "--mode hybrid list block devices !lsdev", "meaning cat block.devices")
	wantMatches(home, "--limit 1 dokcer ssytem", "meaning docker system tidy")
	wantMatches(home, "dckrtdy", "fuzzy docker system tidy")
	wantMatches(home, "--mode semantic zqxjkvwq wvvbnt")
	wantMatches(home, "--mode hybrid purple elephant")
	wantVectors(home, 5)

	home.ImportRuns(testkit.Object{"command": "make purple elephant"})
	wantMatches(home, "--mode semantic elephant purple", "meaning make purple elephant")
}

func TestVectorsAreResumedAndShared(t *testing.T) {
	var commands []string
	for i := range 40 {
		commands = append(commands, fmt.Sprint("make part", i), fmt.Sprint("kill ", 70000+i))
	}
	home := homeWithCommands(t, commands...)
	tinymodel.Enable(home)
	wantVectors(home, 46)

	path := vectorFiles(home)[0]
	whole, err := os.ReadFile(path)
	home.Check(err)
	home.Check(os.Truncate(path, int64(len(whole)/4)))
	wantSaid(home, 0, "vectors remain to be made for", "search --mode hybrid remove unused data")
	wantMatches(home, "--mode hybrid --limit 1 remove unused data", "meaning docker system tidy")
	home.Run("maintain")
	if again, _ := os.ReadFile(path); !slices.Equal(again, whole) {
		t.Error("the vectors differ from those made in one go")
	}
}

func TestRemovedCommandsLeaveNoVectorOrKeyword(t *testing.T) {
	for name, remove := range map[string]func(*testkit.Home){
		"forget": func(home *testkit.Home) { home.Run("forget", "--yes", "--query", "wombat") },
		"forget while off": func(home *testkit.Home) {
			home.Run("config", "disable", "semantic")
			home.Run("forget", "--yes", "--query", "wombat")
			home.Run("config", "set", "semantic.enabled", "true")
		},
		"a new pattern": func(home *testkit.Home) {
			home.Append(".config/nacre/config.toml", "\n[scrub]\npatterns = ['wom.at']\n")
			wantMatches(home, "--mode hybrid wombat")
			home.Run("scrub", "apply", "--yes")
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := homeWithCommands(t)
			tinymodel.Enable(home)
			home.ImportRuns(testkit.Object{"command": "make wombat"})
			home.Run("maintain")
			vectors, err := os.ReadFile(vectorFiles(home)[0])
			home.Check(err)
			newest := string(vectors[len(vectors)-tinymodel.Width:])
			// Another model's rebuild carries the vector along, and indexes the word.
			home.Run("config", "set", "semantic.model", tinymodel.Write(home, "other", tinymodel.Quiet(2)))
			home.Run("forget", "--yes", "--query", "cat")
			home.Run("maintain")
			if len(home.FilesHolding(newest)) != 1 || len(vectorFiles(home)) != 2 {
				t.Fatalf("want vectors for each model, and got %q", vectorFiles(home))
			}
			remove(home)
			if left := append(home.FilesHolding(newest), home.FilesHolding("wombat")...); len(left) > 0 {
				t.Errorf("still in %q", left)
			}
			wantMatches(home, "--mode semantic --limit 1 remove unused data", "meaning docker system tidy")
		})
	}
}

func TestMeaningOutlivesItsFiles(t *testing.T) {
	home := homeWithCommands(t)
	tinymodel.Enable(home)
	for _, pattern := range []string{"meaning/vectors-*", "meaning/words-*", "model/*", "tldr/*"} {
		files, _ := filepath.Glob(home.Path(".cache/nacre", pattern))
		path := files[0]
		data, err := os.ReadFile(path)
		home.Check(err)
		for i := len(data) / 2; i < len(data); i++ {
			data[i] ^= 0x55
		}
		home.Check(os.WriteFile(path, data, 0o600))
		if result := home.Try("search", "--mode", "hybrid", "git", "status"); !strings.Contains(result.Stdout, "git status") {
			t.Errorf("with %s damaged: %+v", path, result)
		}
		home.Run("maintain")
		wantMatches(home, "--mode semantic --limit 1 remove unused data", "meaning docker system tidy")
	}

	// A new store uses the old one's text ids.
	home.Check(os.RemoveAll(home.Path(".local/share/nacre")))
	home.ImportRuns(testkit.Object{"command": "make"}, testkit.Object{"command": "git status"}, testkit.Object{"command": "play"})
	wantMatches(home, "--mode semantic remove unused data")
	if left := home.FilesHolding("tidy"); slices.ContainsFunc(left, func(path string) bool { return strings.Contains(path, "meaning"+string(filepath.Separator)) }) {
		t.Errorf("the old store's words are still in %q", left)
	}
}

func TestAFullPageOfLiteralMatchesNeedsNoFile(t *testing.T) {
	home := homeWithCommands(t)
	tinymodel.Enable(home)
	home.Check(os.RemoveAll(home.Path(".cache/nacre")))
	if hits := matches(home, "--limit", "2", "lsdev"); len(hits) != 2 {
		t.Errorf("got %q", hits)
	}
	if made, _ := filepath.Glob(home.Path(".cache/nacre/[mt]*")); len(made) > 0 {
		t.Errorf("the search made %q", made)
	}
	wantMatches(home, "--limit 1 remove unused data", "meaning docker system tidy")
}

func TestVectorsFromAServer(t *testing.T) {
	home, server, token := homeWithCommands(t), mockmodel.Start(t, mockmodel.Turns()), testkit.FakeToken()
	home.Run("config", "set", "llm.base_url", server.URL+"/v1")
	home.Run("config", "set", "semantic.server_model", "nomic-embed-text")
	tinymodel.Enable(home)
	home.ImportRuns(testkit.Object{"command": "make"})
	asked := len(server.Requests())
	wantMatches(home, "remove unused data", "meaning docker system tidy")
	if len(server.Requests()) != asked {
		t.Error("mode auto called the server")
	}
	wantMatches(home, "--mode semantic --limit 1 Remove unused data "+token, "meaning docker system tidy")
	sent := fmt.Sprint(server.Requests())
	if strings.Contains(sent, token) || !strings.Contains(sent, "search_query: Remove") || !strings.Contains(sent, "search_document: git status") {
		t.Errorf("want task prefixes and no secret in %s", sent)
	}

	home.Run("config", "set", "llm.base_url", server.URL+"/nowhere")
	wantSaid(home, 1, "search by meaning is unavailable", "search --mode semantic remove unused data")
	wantSaid(home, 0, "these are keyword matches, because", "search --mode hybrid remove unused data")
	wantMatches(home, "--mode hybrid remove unused data", "meaning docker system tidy")
}
