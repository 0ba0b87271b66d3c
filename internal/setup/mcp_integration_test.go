//go:build integration && linux

package setup

import (
	"regexp"
	"strings"
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
	"nacre/internal/testkit/realagent"
)

func TestRealAgentsSearchTheHistory(t *testing.T) {
	realagent.Isolated(t, func() {
		for _, client := range realagent.Clients() {
			t.Run(client.Name, func(t *testing.T) { visitWith(t, client) })
		}
	})
}

// visitWith keeps the store where only the entry can lead: the agent is not given XDG_DATA_HOME.
func visitWith(t *testing.T, client realagent.Client) {
	const planted, imported = "rsync -a tidepool/ backup/", "tar czf tidepool.tgz notes"
	home := testkit.NewHome(t)
	home.Write(".zsh_history", ": 1700000000:0;"+planted+"\n")
	model := mockmodel.Start(t, mockmodel.Turns(client.Call("search_history", map[string]any{"query": "tidepool"})))
	session := client.Start(home, model.URL)
	home.Env = append(home.Env, "XDG_DATA_HOME="+home.Path("my data"))
	home.Run("import", "--format", "jsonl", home.Write("runs.jsonl", `{"command": "`+imported+`"}`+"\n"))

	home.Run("mcp", "install", client.Name)
	// Codex lists what is configured without starting it, and opencode colours the word.
	listed := regexp.MustCompile(`(?i)nacre.*(\b|\dm)(connected|enabled)`)
	if list := session.Run("mcp", "list"); !listed.MatchString(list) {
		t.Errorf("the server is not listed as working:\n%s", list)
	}
	session.Prompt("How did I back up the tidepool?")
	wantText(t, strings.Join(model.Results(), "\n"), planted, imported)

	home.Run("mcp", "uninstall", client.Name)
	if list := session.Run("mcp", "list"); listed.MatchString(list) {
		t.Errorf("the server is still listed:\n%s", list)
	}
}
