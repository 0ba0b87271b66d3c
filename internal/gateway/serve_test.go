//go:build unix

package gateway_test

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"nacre/internal/config"
	"nacre/internal/gateway"
	"nacre/internal/testkit"
)

// serve runs the built binary, and takes its address from the lines that it prints.
func serve(home *testkit.Home, t *testing.T, args ...string) (*running, *exec.Cmd) {
	t.Helper()
	g := &running{t: t, client: &http.Client{}, log: &transcript{}}
	cmd := home.Command(append([]string{"gateway", "serve", "--port", "0"}, args...)...)
	cmd.Stdout, cmd.Stderr = g.log, g.log
	g.check(cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	testkit.Eventually(t, "the gateway to start", func() bool { return strings.Contains(g.log.String(), "ai.api_token") })
	g.url = regexp.MustCompile(`atuin config set ai.endpoint (\S+)`).FindStringSubmatch(g.log.String())[1]
	return g, cmd
}

func homeWith(t *testing.T, variables ...string) *testkit.Home {
	home := testkit.NewHome(t)
	home.Env = append(home.Env, variables...)
	return home
}

func TestTheProxysVariablesWorkAndSIGTERMDrains(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	url, sent := upstream(t, says("before "), waitsFor(release), says("and after"), ends("stop"))
	g, cmd := serve(homeWith(t, "OPENAI_BASE_URL="+url+"\r", "OPENAI_API_KEY=upstream-key", "MODEL=chosen", "OPENAI_API=Chat-Completions",
		"ATUIN_PROXY_TOKEN=sesame", "LOG_LEVEL=trace", "TRACE_PAYLOAD_BYTES=40", "CODEX_AUTH_FILE=", "HOST=127.0.0.1"), t)
	g.wantFailure(g.chat(question), 401, "unauthorized", "token")
	response := g.open(chatRoute, question, "Authorization", "Bearer sesame")
	g.check(cmd.Process.Signal(syscall.SIGTERM))
	testkit.Eventually(t, "the port to close", func() bool {
		connection, err := net.Dial("tcp", strings.TrimPrefix(g.url, "http://"))
		if err == nil {
			connection.Close()
		}
		return err != nil
	})
	close(release)
	if r := g.read(response); r.text != "before and after" || r.done == nil {
		t.Error(r.body)
	}
	g.check(cmd.Wait())
	wantAll(t, sent.String(), "/v1/chat/completions Bearer upstream-key", `"model":"chosen"`)
	wantAll(t, g.log.String(), `ai.api_token "$ATUIN_PROXY_TOKEN"`, "level=TRACE", "level=DEBUG", "tools=suggest_command", "chat request finished")
	wantNone(t, g.log.String(), "sesame", "upstream-key", "Be brief")
}

func TestTLSAndTheSettingsFile(t *testing.T) {
	t.Parallel()
	url, sent := upstream(t, hello...)
	home := homeWith(t, "OPENAI_API_KEY=unrelated", "LOG_LEVEL=nonsense")
	home.Write(".config/nacre/config.toml", "[llm]\nmodel = 'own'\nbase_url = '"+url+"'\n[scrub]\npatterns = ['hel+o']\n")
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	home.Check(err)
	g, _ := serve(home, t, "--tls-cert", home.Write("cert", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))),
		"--tls-key", home.Write("key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))))
	g.client = lender.Client()
	wantAll(t, g.url+g.chat(question).text+sent.String(), "https://", "Hello.", `"model":"own"`, "[secret:custom]")
	wantNone(t, sent.String()+g.log.String(), "unrelated", "level=DEBUG")
}

func TestWhatStopsItFromStarting(t *testing.T) {
	t.Parallel()
	for variables, words := range map[string]string{
		"HOST=0.0.0.0":                      "set ATUIN_PROXY_TOKEN",
		"HOST=:: ATUIN_PROXY_TOKEN=":        "set ATUIN_PROXY_TOKEN",
		"OPENAI_API_KEY=k MODEL=m":          "set BACKEND=openai",
		"CODEX_ACCESS_TOKEN=k":              "set BACKEND=codex-token",
		"BACKEND=other":                     "BACKEND is one of",
		"OPENAI_API=other":                  "OPENAI_API is one of",
		"OPENAI_BASE_URL=localhost":         "OPENAI_BASE_URL must be a URL",
		"REQUEST_TIMEOUT_SECONDS=0":         "REQUEST_TIMEOUT_SECONDS must be",
		"TRACE_PAYLOAD_BYTES=-1 PORT=eight": "TRACE_PAYLOAD_BYTES takes",
	} {
		if result := homeWith(t, strings.Fields(variables)...).Try("gateway", "serve", "--port", "0"); result.Status != 1 || !strings.Contains(result.Stderr, words) {
			t.Errorf("%s gave %+v", variables, result)
		}
	}
}

func TestConsentIsToOneUpstream(t *testing.T) {
	own := config.Defaults()
	own.LLM.BaseURL, own.LLM.APIKeyEnv, own.LLM.Headers = "https://own.example/v1", "OWN_KEY", []string{"X-Own: 1"}
	own.LLM.Models = map[string]*config.NamedModel{"far": {BaseURL: "https://far.example/v1"}}
	for _, test := range []struct {
		variables, address, key string
		allowed                 bool
	}{
		{"OPENAI_API_KEY=k", "https://own.example/v1", "OWN_KEY", false},
		{"BACKEND=OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY", true},
		{"OPENAI_BASE_URL=http://lan.example/v1", "http://lan.example/v1", "", true},
		{"OPENAI_BASE_URL=https://own.example/v1/", "https://own.example/v1/", "OWN_KEY", true},
		{"BACKEND=codex-token OPENAI_BASE_URL=http://unused.example OPENAI_API_KEY=k", "https://chatgpt.com/backend-api/codex", "CODEX_ACCESS_TOKEN", true},
		{"BACKEND=codex-oauth CODEX_BASE_URL=http://codex.example", "http://codex.example", "", true},
	} {
		t.Run(test.variables, func(t *testing.T) {
			for name := range strings.FieldsSeq("BACKEND MODEL OPENAI_API OPENAI_API_KEY OPENAI_BASE_URL CODEX_BASE_URL REQUEST_TIMEOUT_SECONDS") {
				t.Setenv(name, "")
			}
			for variable := range strings.FieldsSeq(test.variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			got, err := gateway.ModelSettings(own)
			if err != nil || got.Address() != test.address || got.APIKeyEnv != test.key || got.AllowOwnServer != test.allowed ||
				got.AllowRemote || got.Named("far").AllowOwnServer || (got.Headers != nil) != (test.key == "OWN_KEY") {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestANamedModelsKeyStaysWithItsServer(t *testing.T) {
	t.Parallel()
	ownURL, toOwn := upstream(t, hello...)
	otherURL, toOther := upstream(t, hello...)
	for _, url := range []string{ownURL, otherURL} {
		home := homeWith(t, "OPENAI_BASE_URL="+url, "OWN_KEY=own-key")
		home.Write(".config/nacre/config.toml", "[llm]\nbase_url = '"+ownURL+"'\n[llm.models.fast]\napi_key_env = 'OWN_KEY'\nbody = '{\"user\": \"own-field\"}'\n")
		g, _ := serve(home, t)
		wantAll(t, g.chat(question).text, "Hello.")
	}
	wantAll(t, toOwn.String(), "own-key", "own-field")
	wantNone(t, toOther.String(), "own-key", "own-field")
}
