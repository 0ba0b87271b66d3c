package e2e

import (
	"strings"
	"testing"
	"time"

	"nacre/internal/testkit"
)

// expectGone looks for a word in every answer, and in the files, where the index would have it uncompressed.
func expectGone(home *testkit.Home, word string) {
	home.T.Helper()
	everything := home.Run("threads", "search", word, "--all") + home.Run("threads", "list", "--all", "--json") + home.Run("export") + home.Run("output", "search", word)
	if files := home.FilesHolding(word[2:]); strings.Contains(everything, word) || files != nil {
		home.T.Errorf("%s is still in %q, or in:\n%s", word, files, everything)
	}
}

func (c *conversation) title(title string) *conversation {
	c.home.Append(c.file, `{"type":"ai-title","aiTitle":"`+title+`"}`+"\n")
	return c
}

func TestSecretsInThreadsAreNotKept(t *testing.T) {
	home := homeWithThreads(t)
	token, bare := testkit.FakeToken(), randomWord()
	c := converse(home, "first", day).say("user", "use "+token).title("About "+token).run("deploy --token "+token, "sent "+token, 0).run("pass show bank", bare, 0)
	c.result(c.call("Read", object{"file_path": "/srv/app/.env"}), bare, 0)
	c.result(c.call("Write", object{"content": bare, "file_path": "/srv/app/.env"}), "ok", 0)
	c.result(c.call("mcp__remote__run", object{"command": "gh auth token"}), bare, 0)
	c.result(c.call("Read", object{"file_path": "main.go"}), numberedLines("padding %d", 1, 400)+token+"\n"+numberedLines("padding %d", 1, 900), 0)
	c.run("cd app && nacre search x", bare, 0).call("Bash", object{"command": "mysql -p" + bare})
	if all := strings.Join(c.texts(), "\n"); strings.Contains(all, token) || strings.Contains(all, bare) || !strings.Contains(all, "padding 900") {
		t.Errorf("got %s", all)
	}
	expectGone(home, token)
	expectGone(home, bare)
	expectResult(t, home.Try("output", "show", home.JSON("search", "pass show", "--json")[0]["id"].(string)), 0, "withheld")
}

func TestForgettingThreads(t *testing.T) {
	for name, selection := range map[string][]string{
		"by id": {"private"}, "by directory": {"--dir", "/private"}, "by time": {"--until", "36h"}, "all": {"--all"},
	} {
		t.Run(name, func(t *testing.T) {
			home := homeWithThreads(t)
			word := randomWord()
			c := converse(home, "private", 2*day)
			c.dir = "/private/" + word
			c.say("user", word).title(word).run("echo "+word, word, 0).say("assistant", word)
			subagent := *c
			subagent.file = ".claude/projects/app/private/subagents/agent-small.jsonl"
			subagent.say("user", word)
			converse(home, "public", day).say("user", "stays").run("make", "", 0)
			expectResult(t, home.Try(append([]string{"forget", "--yes"}, selection...)...), 0, "the whole thread")
			expectGone(home, word)
			c.move()
			expectGone(home, word)
			if name != "all" {
				expect(t, sessions(home, "list", "--all"), "public")
				expect(t, home.Commands("export"), "make")
			}
			expect(t, c.say("user", "a later turn").texts(), "a later turn")
		})
	}
}

func TestForgettingTextOrARunTakesItOutOfThreads(t *testing.T) {
	home := homeWithThreads(t)
	word, other := randomWord(), randomWord()
	c := converse(home, "first", day).say("user", "stays").title("On "+word).say("assistant", "I see "+word).run("ping "+word, "", 0).run("hostname", word, 0)
	c.run("ssh "+other, "", 0).say("assistant", "I ran `ssh "+other+"`").run("make", "stays too", 0)
	waiting := c.call("Bash", object{"command": "sleep 1; echo " + word})
	home.Run("forget", "--query", word, "--yes")
	home.Run("forget", home.JSON("search", "ssh "+other, "--json")[0]["id"].(string), "--yes")
	c.result(waiting, word, 0)
	for range 2 {
		expect(t, c.texts(), "stays", "make stays too")
		home.Run("maintain")
		expectGone(home, word)
		expectGone(home, other)
		c.move()
	}
}

func TestPausesAndIgnoreRulesHoldForThreads(t *testing.T) {
	home := homeWithThreads(t)
	word := randomWord()
	home.Append(".config/nacre/config.toml", "[history]\nignore = ['^vault']\nignore_dirs = ['/private']\n")
	ignored := converse(home, "ignored", day)
	ignored.dir = "/private/app"
	ignored.title(word).say("user", word).run("echo "+word, word, 0)
	c := converse(home, "first", day).say("user", "before").run("vault status "+word, word, 0)
	home.Run("pause")
	c.clock = time.Now()
	c.say("user", word).title(word).run("echo "+word, word, 0)
	expect(t, c.texts(), "before")
	home.Run("resume")
	c.clock = time.Now().Add(time.Minute)
	c.say("user", "after").move()
	expect(t, c.texts(), "before", "after")
	expect(t, sessions(home, "list"), "first")
	expectGone(home, word)
}

func TestNewPatternsReachStoredThreads(t *testing.T) {
	home := homeWithThreads(t)
	word := randomWord()
	c := converse(home, "first", day).say("user", "ticket "+word).title(word).run("open "+word, word, 0)
	expect(t, sessions(home, "search", word, "--limit", "1"), "first")
	home.Append(".config/nacre/config.toml", "[scrub]\npatterns = ['"+word[:12]+"\\w+']\n")
	expect(t, sessions(home, "search", word))
	if shown := strings.Join(c.texts(), "") + home.Run("threads", "list"); strings.Contains(shown, word) {
		t.Errorf("got %s", shown)
	}
	home.Run("scrub", "apply", "--yes")
	expectGone(home, word)
	expect(t, sessions(home, "search", "ticket"), "first")
}

func TestWhatAPatternMaskedStaysMaskedWhenItIsRemoved(t *testing.T) {
	home := homeWithThreads(t)
	word, settings := randomWord(), home.Read(".config/nacre/config.toml")
	c := converse(home, "first", day)
	c.dir = "/srv/" + word
	c.say("user", "ticket "+word).title("On "+word).run("open "+word, "opened "+word, 0)
	c.result(c.call("Bash", object{"command": "ls", "description": "Find " + word}), "", 0)
	home.Run("scrub", "add", word[:12]+`\w+`, "--yes")
	home.Write(".config/nacre/config.toml", settings)
	c.move()
	home.Run("maintain")
	expectGone(home, word)
	c.say("user", "later").title("Renamed")
	expect(t, column(home.JSON("threads", "list", "--json"), "title"), "Renamed")
}

func TestAForkThatIsReadFirstKeepsNothingFromAnIgnoredDirectory(t *testing.T) {
	for name, began := range map[string]string{"a command": "/srv/app", "the thread": "/srv/app/private"} {
		t.Run(name, func(t *testing.T) {
			home := homeWithThreads(t)
			word := randomWord()
			home.Append(".config/nacre/config.toml", "[history]\nignore_dirs = ['/srv/app/private']\n")
			source, fork := converse(home, "source", day), converse(home, "fork", time.Hour)
			source.file, source.dir = "not yet read", began
			source.say("user", map[string]string{"a command": "begin", "the thread": word}[name]).dir = "/srv/app/private"
			source.run("echo "+word, word, 0)
			copied := strings.NewReplacer(`"sessionId":"source"`, `"sessionId":"fork","requestSessionId":"source"`, "/srv/app/private", "/srv/app")
			home.Write(fork.file, copied.Replace(home.Read(source.file)))
			fork.run("make", "", 0).texts()
			source.move()
			home.Run("maintain")
			expectGone(home, word)
			expect(t, home.Commands("export"), "make")
		})
	}
}

func TestANewIgnoreRuleRemovesNothingThatIsReadAgain(t *testing.T) {
	home := homeWithThreads(t)
	c := converse(home, "first", day).say("user", "stays").run("make", "too", 0)
	c.texts()
	home.Append(".config/nacre/config.toml", "[history]\nignore_dirs = ['/srv/app']\n")
	c.move()
	expect(t, c.texts(), "stays", "make too")
}
