package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
)

const codexLogin = ".local/share/nacre/codex-login.json"

func codexHome(t *testing.T) (*testkit.Home, *mockmodel.Codex) {
	t.Parallel()
	home, mock := testkit.NewHome(t), mockmodel.StartCodex(t, mockmodel.Turns())
	home.Env = append(home.Env, "CODEX_ISSUER="+mock.URL)
	return home, mock
}

func TestDeviceLogin(t *testing.T) {
	home, mock := codexHome(t)
	theirs := mock.AuthJSON(time.Hour)
	home.Write(".codex/auth.json", theirs)
	if got := home.Try("gateway", "auth", "login", "--device-code"); got.Status != 0 || !strings.Contains(got.Stderr, mock.URL+"/codex/device and enter the code "+mockmodel.CodexUserCode) {
		t.Fatalf("%+v", got)
	}
	info, err := os.Stat(home.Path(codexLogin))
	home.Check(err)
	status := home.JSON("gateway", "auth", "status")[0]
	if info.Mode() != 0o600 || !strings.Contains(home.Read(codexLogin), "last_refresh") ||
		status["auth_file"] != home.Path(codexLogin) || status["account_id"] != mockmodel.CodexAccount || status["expires_at"] == nil {
		t.Error(info.Mode(), status)
	}

	home.Run("import", "--format", "jsonl", home.Write("history.jsonl", `{"command":"docker ps"}`))
	home.Run("config", "set", "llm.models.gpt-5.5.backend", "codex-oauth")
	home.Run("config", "set", "llm.models.gpt-5.5.base_url", mock.URL)
	if answer := home.JSON("ask", "--json", "docker")[0]; answer["answer"] != "done" || !strings.Contains(mock.Requests()[0].Body, `"model":"gpt-5.5"`) {
		t.Error(answer)
	}

	home.Run("gateway", "auth", "logout")
	if status := home.JSON("gateway", "auth", "status")[0]; status["read_only"] != true || home.Read(".codex/auth.json") != theirs {
		t.Errorf("after logout: %v", status)
	}
}

func TestImportingCodexCLIsLogin(t *testing.T) {
	home, mock := codexHome(t)
	home.Env = append(home.Env, "CODEX_HOME="+home.Path("elsewhere"))
	if got := home.Try("gateway", "auth", "import"); got.Status != 1 || home.JSON("gateway", "auth", "status")[0]["has_access_token"] != false {
		t.Errorf("with nothing to import: %+v", got)
	}
	theirs := mock.AuthJSON(-time.Hour)
	home.Write("elsewhere/auth.json", theirs)
	if got := home.Try("gateway", "auth", "import"); got.Status != 0 || !strings.Contains(got.Stderr, "Codex CLI must sign in again") {
		t.Fatalf("%+v", got)
	}
	refreshed := strings.Replace(home.Read(codexLogin), `"refresh_token":"`, `"refresh_token":"next`, 1)
	home.Write(codexLogin, refreshed)
	if home.Run("gateway", "auth", "import"); home.Read(codexLogin) != refreshed || home.Read("elsewhere/auth.json") != theirs {
		t.Error("a second import changed a file")
	}
}
