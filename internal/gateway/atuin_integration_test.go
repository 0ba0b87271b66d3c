//go:build integration && linux

package gateway_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
	"nacre/internal/testkit/ptyshell"
	"nacre/internal/testkit/realagent"
)

// atuin is the real client, in tmux.
type atuin struct {
	*testkit.Home
	socket string
}

func (a atuin) run(program string, args ...string) string {
	a.T.Helper()
	cmd := exec.Command(ptyshell.Find(a.T, program), args...)
	cmd.Dir, cmd.Env = a.Dir, a.Env
	result := a.Finish(cmd)
	if result.Status != 0 {
		a.T.Fatalf("%s %q: %+v", program, args, result)
	}
	return result.Stdout
}

func (a atuin) tmux(args ...string) string {
	return a.run("tmux", append([]string{"-S", a.socket}, args...)...)
}

func (a atuin) waitFor(texts ...string) {
	a.T.Helper()
	screen, seen := "", false
	defer func() {
		if !seen {
			a.T.Log(screen)
		}
	}()
	for _, text := range texts {
		testkit.Eventually(a.T, text, func() bool {
			screen = a.tmux("capture-pane", "-p")
			return strings.Contains(strings.Join(strings.Fields(screen), " "), text)
		})
	}
	seen = true
}

func (a atuin) ask(question string) {
	a.T.Helper()
	a.waitFor("Type a message")
	a.tmux("send-keys", "-l", question)
	a.waitFor(question)
	a.tmux("send-keys", "Enter")
}

func suggest(command string) mockmodel.Reply {
	return mockmodel.Reply{Tool: "suggest_command", Arguments: object{"command": command, "description": "As you asked.", "danger": "low", "confidence": "high"}}
}

func TestTheRealAtuinClient(t *testing.T) {
	realagent.Isolated(t, func() {
		model := mockmodel.Start(t, func(request mockmodel.Request) mockmodel.Reply {
			switch {
			case strings.Contains(request.Body, "clean up"):
				return suggest("sudo rm -rf /var/lib/example")
			case strings.Contains(request.Body, "be odd"):
				return mockmodel.Reply{Tool: "web_search"}
			case len(request.Results) > 1:
				return mockmodel.Reply{Text: "You used the deploy script."}
			case strings.Contains(request.Body, "how did I deploy"):
				return mockmodel.Reply{Tool: "atuin_history", Arguments: object{"query": "deploy", "authors": nil}}
			}
			return suggest("du -sh .")
		})
		sockets, err := os.MkdirTemp("/tmp", "") //nolint:usetesting // a socket's path must be short
		token := testkit.FakeToken()
		a := atuin{homeWith(t, "ATUIN_PROXY_TOKEN=sesame", "SHELL=/bin/sh", "XDG_RUNTIME_DIR="+sockets, "ATUIN_SESSION=00000000000070008000000000000000"), sockets + "/tmux"}
		a.Check(err)
		defer os.RemoveAll(sockets)
		a.Write(".config/nacre/config.toml", "[llm]\nbase_url = '"+model.URL+"/v1'\nmodel = 'fast'\n[llm.models.fast]\n[llm.models.thorough]\nmodel = 'large-model'\n")
		a.Write(".atuin/config.toml", "update_check = false\nauto_sync = false\n")
		a.Write(".bash_history", "./deploy.sh --region eu-west-9 --password hunter22\n")
		a.Write("TERMINAL.md", "Always mind the gap. "+token)
		a.run("atuin", "import", "bash")

		g, _ := serve(a.Home, t)
		for line := range strings.Lines(g.log.String()) {
			if strings.HasPrefix(line, "atuin config set") {
				a.run("sh", "-c", line)
			}
		}
		a.tmux("-u", "new-session", "-d", "-x", "120", "-y", "100", "atuin ai inline --hook; exec cat")
		defer a.tmux("kill-server")

		a.ask("how big is this?")
		a.waitFor("As you asked.", "Suggested command:", "du -sh .")

		a.ask("how did I deploy?")
		a.waitFor("Atuin AI would like to")
		a.tmux("send-keys", "Enter")
		a.waitFor("You used the deploy script.")

		a.ask("/model")
		a.waitFor("Select a model:", "thorough")
		a.tmux("send-keys", "Down", "Enter")
		a.waitFor("Model set to")

		a.ask("be odd")
		a.waitFor("Retry", "there is no tool", "req_")
		a.tmux("respawn-pane", "-k", "atuin ai inline --hook; exec cat")

		a.ask("now clean up")
		a.waitFor("sudo rm -rf /var/lib/example", "Danger: High", "Responded in")
		a.tmux("send-keys", "Enter")
		a.waitFor("Confirm dangerous command")

		requests := model.Requests()
		wantAll(t, requests[len(requests)-1].Body, `"model":"large-model"`, "Always mind the gap.")
		wantAll(t, strings.Join(model.Results(), ""), "eu-west-9")
		for _, request := range requests {
			wantNone(t, request.Body, token, "hunter22")
		}
	})
}
