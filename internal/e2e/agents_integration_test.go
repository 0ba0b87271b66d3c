//go:build integration && linux

package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
	"nacre/internal/testkit/realagent"
)

func realClient(name string) realagent.Client {
	clients := realagent.Clients()
	return clients[slices.IndexFunc(clients, func(c realagent.Client) bool { return c.Name == name })]
}

// failing prints a word that is not in its text.
const failing = `printf 'undefined reference to %s%s\n' quok ka; exit 3`

func TestRealAgentsReportTheirCommands(t *testing.T) {
	realagent.Isolated(t, func() {
		for _, name := range []string{"claude-code", "codex", "opencode", "pi"} {
			t.Run(name, func(t *testing.T) { hookAndWatch(t, realClient(name)) })
		}
	})
}

func hookAndWatch(t *testing.T, client realagent.Client) {
	home := testkit.NewHome(t)
	model := mockmodel.Start(t, mockmodel.Turns(client.Shell("echo fine"), client.Shell(failing)))
	session := client.Start(home, model.URL)
	home.Env = append(home.Env, "NACRE_ROOT="+home.Path("my store")) // the agent is not told
	home.Run("config", "enable", "output")
	binary := home.Path("nacre")
	home.Check(os.Symlink(testkit.Binary(t), binary))
	install := home.Command("hook", "install", client.Name)
	install.Path, install.Args[0] = binary, binary
	expectResult(t, home.Finish(install), 0, "put the hook in")

	if client.Name == "codex" {
		session.Prompt("Build it")
		expect(t, runFacts(home, "command"))
		session.TrustHooks()
		home.Check(os.RemoveAll(home.Path(".codex/sessions")))
	}
	if report := home.Try("doctor").Stdout; !regexp.MustCompile(`ok +` + client.Name + ` +hooked in`).MatchString(report) {
		t.Errorf("doctor says: %s", report)
	}
	session.Prompt("Build it")
	testkit.Eventually(t, "both runs", func() bool { return len(runFacts(home, "id")) >= 2 })
	where := " " + client.Name + " " + home.Path("project")
	expect(t, runFacts(home, "command", "exit", "author", "cwd"), "echo fine 0"+where, failing+" 3"+where)
	expect(t, []string{home.Run("output", "show", "--raw")}, "undefined reference to quokka\n")

	ids := runFacts(home, "id")
	home.Run("config", "enable", "threads")
	expect(t, column(home.JSON("threads", "search", "quokka", "--json"), "agent"), client.Name)
	expect(t, runFacts(home, "id"), ids...)

	home.Check(os.Remove(binary))
	if said := session.Prompt("Build it again"); regexp.MustCompile(`(?i)hook.*(fail|error)|nacre`).MatchString(strings.ReplaceAll(said, home.Dir, "")) {
		t.Errorf("with the binary gone, the agent says: %s", said)
	}
	expect(t, runFacts(home, "exit"), "0", "3", "0", "3")
}

func TestCodexPicksUpWhereClaudeCodeFailed(t *testing.T) {
	realagent.Isolated(t, func() {
		home := testkit.NewHome(t)
		home.Run("config", "enable", "threads")
		claude, codex := realClient("claude-code"), realClient("codex")
		first := mockmodel.Start(t, mockmodel.Turns(claude.Shell(failing), mockmodel.Reply{Text: "The linker lacks a library."}))
		claude.Start(home, first.URL).Prompt("Make the build pass")

		// Each call takes its id from the answer before it.
		second := mockmodel.Start(t, func(request mockmodel.Request) mockmodel.Reply {
			id := func(pattern string) object {
				found := append(regexp.MustCompile(pattern).FindStringSubmatch(strings.Join(request.Results, "\n")), "", "none")
				return object{"id": found[1]}
			}
			return mockmodel.Turns(
				codex.Call("search_output", object{"terms": []string{"quokka"}}),
				codex.Call("read_output", id(`\[id:(\w+)\]`)),
				codex.Call("read_thread", id(`thread=(\w+)`)),
				codex.Call("list_threads", object{}),
			)(request)
		})
		session := codex.Start(home, second.URL)
		home.Run("mcp", "install", "codex")
		session.Prompt("Take over from Claude")

		results := second.Results()
		for i, wanted := range [][]string{
			{"exit=3", "by=claude-code", "printf"},
			{"1: undefined reference to quokka"},
			{"Make the build pass", "exit=3", "undefined reference to quokka", "The linker lacks a library."},
			{"agent=claude-code", "Make the build pass"},
		} {
			for _, text := range wanted {
				if len(results) != 4 || !strings.Contains(results[i], text) {
					t.Fatalf("answer %d does not say %q:\n%s", i+1, text, strings.Join(results, "\n\n"))
				}
			}
		}
		if strings.Contains(results[3], "Take over") {
			t.Errorf("Codex was shown its own thread: %s", results[3])
		}
		expect(t, column(home.JSON("threads", "list", "--json"), "agent"), "codex", "claude-code")
		expect(t, column(home.JSON("threads", "search", "quokka", "--json"), "agent"), "claude-code")
	})
}
