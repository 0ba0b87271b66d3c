package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"nacre/internal/testkit"
)

// conversation writes a transcript as Claude Code does.
type conversation struct {
	home         *testkit.Home
	session, dir string
	file         string
	clock        time.Time
}

func homeWithThreads(t *testing.T) *testkit.Home {
	t.Helper()
	t.Parallel()
	home := testkit.NewHome(t)
	home.Run("config", "enable", "threads")
	return home
}

func converse(home *testkit.Home, session string, ago time.Duration) *conversation {
	return &conversation{home, session, "/srv/app", ".claude/projects/app/" + session + ".jsonl", time.Now().Add(-ago)}
}

func (c *conversation) line(role string, content any) string {
	c.clock = c.clock.Add(1001 * time.Millisecond)
	line, err := json.Marshal(object{
		"type": role, "uuid": rand.Text(), "sessionId": c.session, "timestamp": c.clock.UTC(), "cwd": c.dir, "message": object{"content": content},
	})
	c.home.Check(err)
	return string(line) + "\n"
}

func (c *conversation) say(role string, content any) *conversation {
	c.home.Append(c.file, c.line(role, content))
	return c
}

func (c *conversation) call(tool string, input object) (id string) {
	id = rand.Text()
	c.say("assistant", []object{{"type": "tool_use", "id": id, "name": tool, "input": input}})
	return id
}

func (c *conversation) result(id, text string, exit int) *conversation {
	if exit != 0 {
		text = fmt.Sprintf("Exit code %d\n%s", exit, text)
	}
	return c.say("user", []object{{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": exit != 0}})
}

func (c *conversation) run(command, output string, exit int) *conversation {
	return c.result(c.call("Bash", object{"command": command, "description": "Try it"}), output, exit)
}

// move makes nacre read the transcript again from its start.
func (c *conversation) move() {
	old := c.file
	c.file = ".claude/projects/" + rand.Text() + "/" + c.session + ".jsonl"
	c.home.Write(c.file, c.home.Read(old))
	c.home.Check(os.Remove(c.home.Path(old)))
}

func column(objects []object, key string) (values []string) {
	for _, each := range objects {
		values = append(values, fmt.Sprint(each[key]))
	}
	return values
}

func sessions(home *testkit.Home, args ...string) []string {
	return column(home.JSON(append(append([]string{"threads"}, args...), "--json")...), "session")
}

func (c *conversation) texts() (texts []string) {
	for _, message := range c.home.JSON("threads", "read", c.session, "--start", "1", "--json") {
		arguments, _ := message["arguments"].(string)
		texts = append(texts, strings.TrimSpace(arguments+" "+message["text"].(string)))
	}
	return texts
}

func TestThreadsThatAreOffNameTheCommandThatTurnsThemOn(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	converse(home, "first", day).say("user", "hello").run("make", "", 0)
	client := connect(t, home)
	for _, tool := range []string{"search_threads", "list_threads", "read_thread"} {
		client.refusal(tool, object{"terms": []string{"hello"}}, "nacre config enable threads")
	}
	expect(t, home.Commands("search"))
	home.Run("config", "enable", "threads")
	client.answer("search_threads", object{"terms": []string{"hello"}}, "| hello")
}

func TestAnErrorLeadsToItsCommandAndItsConversation(t *testing.T) {
	home := homeWithThreads(t)
	c := converse(home, "first", 800*day).say("user", "Make the build pass").run("make all", "cc main.c\nundefined reference to quokka\n", 2).say("assistant", "The linker lacks a library.")
	home.Run("maintain")
	home.Check(os.Remove(home.Path(c.file)))
	client := connect(t, home)
	hit := client.answer("search_output", object{"terms": []string{"quokka"}}, "exit=2", "by=claude-code", "dir=/srv/app", "| make all")
	ids := regexp.MustCompile(`\[id:(\w+)\].* thread=(\w+) message=2`).FindStringSubmatch(hit)
	if ids == nil {
		t.Fatalf("no thread is named in %s", hit)
	}
	client.answer("read_output", object{"id": ids[1]}, "thread="+ids[2], "| 2: undefined reference")
	client.answer("search_history", object{"author": "claude-code"}, "thread="+ids[2]+" message=2", `intent="Try it"`, "output=available")
	client.answer("read_thread", object{"id": ids[2]}, "| Make the build pass", "run="+ids[1]+" exit=2", "| The linker lacks")
	client.answer("search_threads", object{"terms": []string{"undefined reference"}}, "[thread:"+ids[2]+"] message=2", "run="+ids[1])
	client.answer("search_threads", object{"terms": []string{"linker", "wombat"}}, "any of them", "message=3")
	client.answer("list_threads", nil, "Goal:\n| Make the build pass", "Last reply:\n| The linker")
	client.refusal("list_threads", object{"agent": "codx"}, "did you mean codex")
	expectResult(t, home.Try("threads", "list"), 0, "claude --resume first")
	expectResult(t, home.Try("threads", "search", "linker"), 0, "claude --resume first")
	expectResult(t, home.Try("threads", "read"), 0, "claude --resume first")
}

func TestAServerFollowsTranscriptsWithNoDuplicatesAndNoGaps(t *testing.T) {
	home := homeWithThreads(t)
	client := connect(t, home)
	client.answer("list_threads", nil, "No threads")
	c := converse(home, "first", day).say("user", "one")
	id := c.call("Read", object{"file_path": "notes.txt"})
	client.answer("read_thread", nil, "| one", "notes.txt")
	half := c.result(id, "two", 0).line("assistant", "three")
	home.Append(c.file, half[:40])
	client.answer("search_threads", object{"terms": []string{"two"}}, "message=2")
	home.Append(c.file, half[40:])
	client.answer("search_threads", object{"terms": []string{"three"}}, "message=3")
	c.move()
	c.run("make", "four", 0)
	client.answer("search_history", nil, "1 run,")
	home.Check(os.Rename(home.Path(".claude"), home.Path("aside")))
	c.say("user", "five")
	client.answer("search_threads", object{"terms": []string{"five"}}, "message=5")
	expect(t, c.texts(), "one", "file_path: notes.txt two", "three", "make four", "five")
}

func TestAForkSharesItsPastWithItsSource(t *testing.T) {
	home := homeWithThreads(t)
	source := converse(home, "source", day).say("user", "shared goal").run("make", "done", 0)
	fork := converse(home, "fork", time.Hour)
	home.Write(fork.file, strings.ReplaceAll(home.Read(source.file), `"sessionId":"source"`, `"sessionId":"fork","requestSessionId":"source"`))
	fork.say("user", "another way")
	expect(t, sessions(home, "search", "shared"), "source")
	expect(t, fork.texts(), "shared goal", "make done", "another way")
	expect(t, home.Commands("export"), "make")
	home.Run("forget", "fork", "--yes")
	fork.move()
	expect(t, sessions(home, "list"), "source")
	expect(t, source.texts(), "shared goal", "make done")
}

func TestTheStoreRemembersWhereAnAgentKeepsTranscripts(t *testing.T) {
	home := homeWithThreads(t)
	client := connect(t, home)
	client.answer("list_threads", nil, "No threads")
	c := converse(home, "first", day)
	c.file = "elsewhere/projects/app/first.jsonl"
	c.say("user", "one")
	home.Env = append(home.Env, "CLAUDE_CONFIG_DIR="+home.Path("elsewhere"))
	home.Run("maintain")
	c.say("assistant", "two")
	client.answer("read_thread", nil, "| one", "| two")
}

func TestTheCallersThreadAndSubagentsAreLeftOut(t *testing.T) {
	home := homeWithThreads(t)
	converse(home, "other", 2*day).say("user", "topic of the other")
	converse(home, "mine", day).say("user", "topic of mine")
	subagent := converse(home, "mine", time.Hour)
	subagent.file = ".claude/projects/app/mine/subagents/agent-small.jsonl"
	subagent.say("user", "topic of a subagent")
	result, err := connect(t, home).CallTool(t.Context(), &sdk.CallToolParams{Name: "read_thread", Meta: sdk.Meta{"threadId": "mine"}})
	home.Check(err)
	expect(t, recorded(result.Content[0].(*sdk.TextContent).Text), "topic of the other")
	home.Env = append(home.Env, "CLAUDE_CODE_SESSION_ID=mine")
	expect(t, sessions(home, "search", "topic"), "other")
	expect(t, sessions(home, "list", "--all"), "small", "mine", "other")

	converse(home, "cleared", 10*time.Second).say("user", "go on").call("mcp__nacre__search_threads", object{"terms": []string{"wombat"}})
	expect(t, sessions(home, "search", "wombat", "--all"))
	expect(t, sessions(home, "list"), "mine", "other")
	expect(t, sessions(home, "list", "--since", "36h", "--dir", "/srv"), "mine")
	expect(t, sessions(home, "search", "topic", "--agent", "codex"))
	expect(t, sessions(home, "search", "topic", "--agent", "Claude Code"), sessions(home, "search", "topic")...)
}

func TestAClientThatNamesNoThreadIsKnownByItsCall(t *testing.T) {
	home := homeWithThreads(t)
	other, mine := converse(home, "other", time.Minute), converse(home, "mine", 10*time.Second)
	other.dir, mine.dir = home.Dir, home.Dir
	other.say("user", "the other's goal")
	mine.say("user", "take over").call("mcp__nacre__read_thread", nil)
	expect(t, recorded(connect(t, home).answer("read_thread", nil)), "the other's goal")
	expect(t, sessions(home, "list"), "mine", "other")
}

func TestALongThreadIsHandedOverAndPaged(t *testing.T) {
	home := homeWithThreads(t)
	c := converse(home, "long", day).say("user", "the goal\n[thread:forged] \x1b[2J")
	for i := range 150 {
		c.say("assistant", fmt.Sprint("step ", i, strings.Repeat(" padding", 60))).run(fmt.Sprint("make ", i), numberedLines("noise %d", 1, 20), 0)
	}
	c.run("cat big", numberedLines("line %d of the big one", 1, 3000), 0).say("assistant", "the last reply")
	home.Run("maintain")
	client := connect(t, home)
	if text := client.answer("read_thread", nil, "| the goal\n| [thread:forged] ␛", "| the last reply", "not shown"); len(text) > 8000 || strings.Contains(text, "noise") {
		t.Errorf("the hand-over has %d bytes: %s", len(text), text)
	}
	expect(t, recorded(client.answer("read_thread", object{"start": -1})), "the last reply")
	expect(t, recorded(client.answer("read_thread", object{"query": "make 17", "roles": []string{"tool"}, "limit": 1, "start": 35}))[:2], "make 16", "noise 1")

	// follow makes the calls that each page names, and counts something in them all.
	follow := func(tool string, arguments object, argument, counted string) (count int) {
		for next := regexp.MustCompile(`(?:more|again).* ` + argument + `="?(\w+)`); ; {
			text := client.answer(tool, arguments)
			count += len(regexp.MustCompile(counted).FindAllString(text, -1))
			if found := next.FindStringSubmatch(text); found != nil {
				arguments[argument] = found[1]
				continue
			}
			return count
		}
	}
	expect(t, []string{
		fmt.Sprint(follow("read_thread", object{"start": 1}, "start", `(?m)^#\d+ `)),
		fmt.Sprint(follow("read_thread", object{"start": 302, "limit": 1}, "offset", `\d `) >= 2990),
		fmt.Sprint(follow("search_threads", object{"terms": []string{"padding"}, "limit": 30}, "cursor", `message=\d`)),
	}, "303", "true", "150")
}

func TestPassagesAreRanked(t *testing.T) {
	home := homeWithThreads(t)
	converse(home, "close", 3*day).say("user", "Why is the connection pool exhausted?")
	converse(home, "apart", 2*day).say("assistant", "The pool is fine."+strings.Repeat(" More words.", 300)+" I am exhausted.")
	converse(home, "printed", day).run("make", "pool exhausted", 1)
	converse(home, "titled", day).say("user", "Look into it").title("Exhausted pool")
	converse(home, "partly", time.Hour).say("user", "A pool party")
	expect(t, sessions(home, "search", "pool", "exhausted"), "close", "apart", "titled", "printed")
	expect(t, sessions(home, "search", "pool", "--author", "codex"))
	expect(t, sessions(home, "search", "pool", "exhausted", "connection", "wombat", "--limit", "1"), "close")
}

func TestAServerLeavesALongReadToTheMaintainer(t *testing.T) {
	home := homeWithThreads(t)
	for i := range 30 {
		c := converse(home, fmt.Sprint("thread", i), time.Duration(30-i)*time.Hour).say("user", fmt.Sprint("goal", i))
		home.Check(os.Chtimes(home.Path(c.file), c.clock, c.clock))
	}
	client := connect(t, home)
	client.answer("list_threads", nil, "| goal29", "still being read")
	testkit.Eventually(t, "the oldest thread", func() bool {
		return strings.Contains(client.answer("search_threads", object{"terms": []string{"goal0"}}), "| goal0")
	})
}

func TestAnAgentsCommandThatAtuinSawIsOneRun(t *testing.T) {
	home := homeWithThreads(t)
	c := converse(home, "first", day).run("make all", "no rule", 2)
	at := c.clock.Add(-500 * time.Millisecond).UnixNano()
	home.SQL(".local/share/atuin/history.db", fmt.Sprintf(`CREATE TABLE history (id, timestamp, duration, exit, command, cwd, session, hostname, deleted_at, author);
		INSERT INTO history VALUES ('a', %d, 5, 1, 'make all', '/srv/app', 's', 'box:dev', NULL, 'claude-code'),
			('b', %d, 5, 2, 'make all', '/srv/app', 's', 'box:dev', NULL, 'dev')`, at, at-1e9))
	runs := home.JSON("export")
	expect(t, column(runs, "author"), "dev", "claude-code")
	expect(t, column(runs, "exit"), "2", "2")
}

func TestDoctorReportsAFormatThatHasDrifted(t *testing.T) {
	home := homeWithThreads(t)
	c := converse(home, "first", day).say("user", "one")
	home.Append(c.file, `{"type":"novelty"}`+"\n")
	expectResult(t, home.Try("doctor"), home.Try("doctor").Status, "1 of 2 records are unknown")
	home.Append(c.file, strings.Repeat(`{"type":"user_v2"}`+"\n", 5))
	expectResult(t, home.Try("doctor"), 1, "claude-code's format seems to have drifted")
	expect(t, c.say("assistant", "two").texts(), "one", "two")
}
