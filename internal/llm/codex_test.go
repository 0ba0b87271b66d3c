package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"nacre/internal/config"
	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
)

// codexUser has a mock backend, and no login yet.
type codexUser struct {
	*testkit.Home
	mock     *mockmodel.Codex
	settings config.LLM
}

func newCodexUser(t *testing.T) *codexUser {
	t.Parallel()
	mock, home := mockmodel.StartCodex(t, mockmodel.Turns()), &testkit.Home{T: t, Dir: t.TempDir()}
	return &codexUser{home, mock, config.LLM{Backend: config.CodexOAuth, BaseURL: mock.URL, Codex: config.Codex{
		LoginFile: home.Path("ours.json"), AuthFile: home.Path("auth.json"), Issuer: mock.URL, AuthAPI: mock.URL,
	}}}
}

func TestOneRefreshServesEveryRequestAndProcess(t *testing.T) {
	user := newCodexUser(t)
	user.Write("ours.json", user.mock.AuthJSON(-time.Minute))
	var requests sync.WaitGroup
	for range 3 {
		client := clientOf(t, user.settings)
		for range 5 {
			requests.Go(func() {
				if _, err := greet(t, client); err != nil {
					t.Error(err)
				}
			})
		}
	}
	requests.Wait()
	if saved := user.Read("ours.json"); user.mock.Refreshes() != 1 || !strings.Contains(saved, `"later_key":"kept"`) || !strings.Contains(saved, mockmodel.CodexAccount) {
		t.Errorf("%d refreshes left %s", user.mock.Refreshes(), saved)
	}
}

func TestWhenTheLoginIsRefreshed(t *testing.T) {
	user := newCodexUser(t)
	client := clientOf(t, user.settings)
	for i, step := range []struct {
		prepare   func()
		refreshes int
	}{
		{func() { user.Write("ours.json", user.mock.AuthJSON(time.Hour)) }, 0},
		{user.mock.RevokeAccess, 1},
		{func() { user.Write("ours.json", user.mock.AuthJSON(4*time.Minute)) }, 2},
		{func() {}, 2},
	} {
		step.prepare()
		if _, err := greet(t, client); err != nil || user.mock.Refreshes() != step.refreshes {
			t.Fatalf("step %d: %d refreshes, %v", i, user.mock.Refreshes(), err)
		}
	}
}

func TestRefreshOutlivesItsCaller(t *testing.T) {
	user := newCodexUser(t)
	user.Write("ours.json", user.mock.AuthJSON(-time.Minute))
	ctx, leave := context.WithCancel(t.Context())
	user.mock.OnRefresh = leave
	client := clientOf(t, user.settings)
	if _, err := client.model("m").Chat(ctx, hello, ignore); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if _, err := greet(t, client); err != nil || user.mock.Refreshes() != 1 {
		t.Fatal(user.mock.Refreshes(), err)
	}
}

func TestSpentRefreshToken(t *testing.T) {
	user := newCodexUser(t)
	login, client := user.mock.AuthJSON(-time.Minute), clientOf(t, user.settings)
	user.Write("ours.json", login)
	_, err := greet(t, client)
	user.Check(err)
	user.Write("ours.json", login)
	for range 3 {
		_, err = greet(t, client)
		wantFault(t, err, Credentials, "refresh_token_reused; run: nacre gateway auth login")
	}
	if user.mock.Refreshes() != 2 {
		t.Errorf("the issuer was asked %d times", user.mock.Refreshes())
	}
}

func TestTokenServesWhileTheIssuerIsDown(t *testing.T) {
	user := newCodexUser(t)
	user.settings.Codex.Issuer = replying(t, http.StatusBadGateway, "").base.String()
	user.Write("ours.json", user.mock.AuthJSON(4*time.Minute))
	_, err := greet(t, clientOf(t, user.settings))
	user.Check(err)
	user.Write("ours.json", user.mock.AuthJSON(-time.Minute))
	_, err = greet(t, clientOf(t, user.settings))
	wantFault(t, err, Network, "try again later")
}

func TestCodexCLIsFileIsOnlyRead(t *testing.T) {
	user := newCodexUser(t)
	client := clientOf(t, user.settings)
	for content, words := range map[string]string{
		"\uFEFF" + user.mock.AuthJSON(time.Minute) + "\r\n":                    "",
		fmt.Sprintf(`{"personal_access_token":%q}`, user.mock.PersonalToken()): "",
		user.mock.AuthJSON(-time.Minute):                                       "expired",
		`{"OPENAI_API_KEY":"k","tokens":null}`:                                 "at most an API key",
		`{"tokens":{"acc`:                                                      "not a Codex login",
	} {
		user.Write("auth.json", content)
		if _, err := greet(t, client); words == "" {
			user.Check(err)
		} else {
			wantFault(t, err, Credentials, words)
			wantFault(t, err, Credentials, "auth login --device-code")
			wantFault(t, err, Credentials, "auth import")
		}
		if files, _ := filepath.Glob(user.Path("*")); len(files) != 1 || user.Read("auth.json") != content || user.mock.Refreshes() > 0 {
			t.Fatalf("%v after %d refreshes", files, user.mock.Refreshes())
		}
	}
	user.Write("auth.json", user.mock.AuthJSON(time.Hour))
	user.mock.RevokeAccess()
	_, err := greet(t, client)
	wantFault(t, err, Rejected, "401 Unauthorized: Unauthorized; run: nacre gateway auth login")
	user.Check(os.Remove(user.Path("auth.json")))
	_, err = greet(t, client)
	wantFault(t, err, Credentials, "no Codex login")
}

func TestCodexCLIsFileIsReadAgainAfterA401(t *testing.T) {
	user := newCodexUser(t)
	user.Write("auth.json", user.mock.AuthJSON(time.Hour))
	var tokens []string
	user.settings.BaseURL = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if tokens = append(tokens, r.Header.Get("Authorization")); len(tokens) == 1 {
			user.Write("auth.json", user.mock.AuthJSON(time.Hour))
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, said("a")+completed)
	}).base.String()
	if _, err := greet(t, clientOf(t, user.settings)); err != nil || len(slices.Compact(tokens)) != 2 {
		t.Fatal(len(tokens), err)
	}
}

func TestCodexToken(t *testing.T) {
	user := newCodexUser(t)
	user.settings.Backend, user.settings.API, user.settings.APIKeyCommand = config.CodexToken, config.ChatCompletions, "echo "+user.mock.PersonalToken()
	catalog := catalogOf(t, user.settings)
	model, _ := catalog.Pick("m")
	if _, err := model.Chat(t.Context(), Request{Messages: hello.Messages, Steady: true}, ignore); err != nil || len(catalog.Warnings()) != 1 {
		t.Fatal(catalog.Warnings(), err)
	}
	sent := user.mock.Requests()[0]
	if sent.Header.Get("X-OpenAI-Fedramp") != "true" || sent.Header.Get("Accept") != "text/event-stream" ||
		sent.Body != `{"input":[{"content":"hello","role":"user"}],"instructions":"Answer the user.","model":"m","store":false,"stream":true}` {
		t.Errorf("sent %+v", sent)
	}
	user.settings.APIKeyCommand = "echo wrong"
	_, err := greet(t, clientOf(t, user.settings))
	wantFault(t, err, Credentials, "CODEX_ACCOUNT_ID")
	user.settings.Codex.AccountID = mockmodel.CodexAccount
	_, err = greet(t, clientOf(t, user.settings))
	wantFault(t, err, Rejected, "401")
}

func TestResponsesLite(t *testing.T) {
	var forms []string
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			Input               []object
			Tools, Instructions any
			Key                 string `json:"prompt_cache_key"`
		}
		data, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(data, &body)
		if forms = append(forms, r.Header.Get("X-OpenAI-Internal-Codex-Responses-Lite")); forms[len(forms)-1] == "" {
			http.Error(w, `{"detail":"Model not found"}`, http.StatusNotFound)
			return
		}
		if body.Tools != nil || body.Instructions != nil || body.Input[0]["type"] != "additional_tools" || body.Input[1]["role"] != "developer" ||
			len(body.Key) != 36 || r.Header.Get("session-id") != body.Key || r.Header.Get("x-session-affinity") != body.Key {
			t.Errorf("sent %s with %v", data, r.Header)
		}
		fmt.Fprint(w, said("a")+completed)
	})
	client := clientOf(t, config.LLM{Backend: config.CodexToken, BaseURL: server.base.String(), APIKeyCommand: "echo token", Codex: config.Codex{AccountID: "a"}})
	for _, name := range []string{"gpt-5.6-sol", "new", "new"} {
		if _, err := client.model(name).Chat(t.Context(), withTool(hello), ignore); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(forms, []string{"true", "", "true", "true"}) {
		t.Errorf("asked in the forms %q", forms)
	}
}
