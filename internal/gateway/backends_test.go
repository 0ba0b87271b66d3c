//go:build unix

package gateway_test

import (
	"testing"
	"time"

	"nacre/internal/testkit/mockmodel"
)

var suggests = mockmodel.Turns(mockmodel.Reply{Tool: "suggest_command", Arguments: object{"command": "ls", "danger": "low"}})

func TestEachBackendSuggests(t *testing.T) {
	t.Parallel()
	model, codex := mockmodel.Start(t, suggests), mockmodel.StartCodex(t, suggests)
	for _, variables := range [][]string{
		{"OPENAI_BASE_URL=" + model.URL + "/v1", "OPENAI_API=responses"},
		{"BACKEND=anthropic", "ANTHROPIC_BASE_URL=" + model.URL, "ANTHROPIC_API_KEY=key"},
		{"BACKEND=codex-token", "CODEX_BASE_URL=" + codex.URL, "CODEX_AUTH_API_BASE_URL=" + codex.URL, "CODEX_ACCESS_TOKEN=" + codex.PersonalToken()},
	} {
		g, _ := serve(homeWith(t, append(variables, "MODEL=m")...), t)
		if r := g.chat(question); len(r.calls) != 1 || r.done == nil {
			t.Errorf("%s: %s", variables[0], r.body)
		}
	}
}

func TestAnExpiredCodexLoginIsImportedAndRefreshed(t *testing.T) {
	t.Parallel()
	codex := mockmodel.StartCodex(t, suggests)
	home := homeWith(t, "BACKEND=codex-oauth", "OPENAI_API=chat_completions", "CODEX_BASE_URL="+codex.URL, "CODEX_ISSUER="+codex.URL+"\r", "MODEL=m", "LOG_LEVEL=TRACE")
	theirs := codex.AuthJSON(-time.Hour)
	home.Env = append(home.Env, "CODEX_AUTH_FILE="+home.Write("theirs.json", theirs)+"\r")
	g, _ := serve(home, t)
	g.wantFailure(g.chat(question), 502, "auth_error", "nacre gateway auth import")
	home.Run("gateway", "auth", "import")
	if r := g.chat(question); len(r.calls) != 1 || codex.Refreshes() != 1 || home.Read("theirs.json") != theirs {
		t.Error(r.body)
	}
	wantAll(t, g.log.String(), "does not speak chat_completions")
	wantNone(t, g.log.String(), codex.Requests()[0].Header.Get("Authorization")[len("Bearer "):])
}
