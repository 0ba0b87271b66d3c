//go:build integration && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
	"nacre/internal/testkit/realagent"
)

func TestRealAgentsTranscriptsAreRead(t *testing.T) {
	realagent.Isolated(t, func() {
		for _, client := range realagent.Clients() {
			t.Run(client.Name, func(t *testing.T) { readRealTranscript(t, client) })
		}
	})
}

func readRealTranscript(t *testing.T, client realagent.Client) {
	const failing = "sh -c 'echo no rule for $((6*7)) >&2; exit 3'"
	home := testkit.NewHome(t)
	home.Run("config", "enable", "threads")
	home.Run("import", "--format", "jsonl", home.Write("history.jsonl", `{"command":"make zeppelin"}`))
	model := mockmodel.Start(t, mockmodel.Turns(client.Shell(failing), client.Call("search_history", object{"query": "zep"})))
	agent := client.Start(home, model.URL)
	home.Run("mcp", "install", client.Name)
	agent.Prompt("Fix the build")
	if results := strings.Join(model.Results(), ""); !strings.Contains(results, "make zeppelin") {
		t.Fatalf("the agent did not get nacre's result: %s", results)
	}

	threads := home.JSON("threads", "list", "--json")
	expect(t, column(threads, "goal"), "Fix the build")
	agent.Resume(fmt.Sprint(threads[0]["resume"]), "Try again")
	expect(t, column(home.JSON("threads", "list", "--json"), "cwd"), home.Path("project"))
	messages := home.JSON("threads", "read", fmt.Sprint(threads[0]["id"]), "--start", "1", "--json")
	expect(t, column(messages, "role"), "user", "tool", "tool", "assistant", "user", "assistant")
	expect(t, column(messages[4:], "text"), "Try again", "done")
	if all := fmt.Sprint(messages); strings.Contains(all, "zeppelin") {
		t.Errorf("nacre's own result was kept: %s", all)
	}

	runs := home.JSON("search", "--json", "--author", client.Name)
	if len(home.JSON("export")) != 2 || len(runs) != 1 || runs[0]["command"] != failing || runs[0]["exit"] != 3.0 || runs[0]["cwd"] != home.Path("project") {
		t.Fatal(home.Run("export"))
	}
	expectResult(t, home.Try("output", "show", fmt.Sprint(runs[0]["id"])), 0, "no rule for 42")
	if health := home.Try("doctor").Stdout; !strings.Contains(health, client.Name+": ") || strings.Contains(health, "are unknown") {
		t.Error(health)
	}
}
