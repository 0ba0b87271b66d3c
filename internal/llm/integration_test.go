//go:build integration && linux

package llm

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/testkit"
	"nacre/internal/testkit/realagent"
)

const history = `{"command":"docker system prune -af","exit":0,"cwd":"/srv/app"}` + "\n" + `{"command":"git push origin main"}`

func homeWithHistory(t *testing.T, env ...string) *testkit.Home {
	home := testkit.NewHome(t)
	home.Run("import", "--format", "jsonl", home.Write("history.jsonl", history))
	home.Env = append(home.Env, env...)
	return home
}

// otherMachine gives the isolated network an address that is not loopback.
func otherMachine(t *testing.T) string {
	address := net.IPv4(192, 0, 2, 1).To4()
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	alias, _ := unix.NewIfreq("lo:1")
	if err := errors.Join(err, alias.SetInet4Addr(address), unix.IoctlIfreq(socket, unix.SIOCSIFADDR, alias), unix.Close(socket)); err != nil {
		t.Fatal(err)
	}
	return address.String()
}

// counting serves a chat model at address, and counts the connections to it.
func counting(t *testing.T, address string) (url string, connections *atomic.Int32) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	connections = new(atomic.Int32)
	server := &httptest.Server{Listener: listener, Config: &http.Server{
		Handler:     http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, delta(`"content":"hello"`)+done) }),
		ConnContext: func(ctx context.Context, _ net.Conn) context.Context { connections.Add(1); return ctx },
	}}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL, connections
}

func TestGuard(t *testing.T) {
	realagent.Isolated(t, func() {
		remote, remoteCalls := counting(t, otherMachine(t)+":8000")
		proxy, proxyCalls := counting(t, "127.0.0.1:0")
		_, defaultCalls := counting(t, "127.0.0.1:11434")
		redirect := httptest.NewServer(http.RedirectHandler(remote, http.StatusTemporaryRedirect))
		defer redirect.Close()
		home := homeWithHistory(t)
		ask := func(env ...string) testkit.Result {
			cmd := home.Command("ask", "docker")
			cmd.Env = append(append(env, "NACRE_LLM_MODEL=m"), home.Env...)
			return home.Finish(cmd)
		}

		home.Run("ask", "docker")
		if home.Try("doctor"); defaultCalls.Load() > 0 {
			t.Error("the default server was contacted with no model set")
		}
		for _, url := range []string{remote, redirect.URL, "http://[::ffff:192.0.2.1]:8000", "http://localhost.example:8000", "http://0.0.0.0:11434"} {
			for _, through := range []string{"", proxy} {
				if got := ask("NACRE_LLM_BASE_URL="+url, "HTTP_PROXY="+through); got.Status != 1 || !strings.Contains(got.Stderr, "llm.allow_remote") {
					t.Errorf("%s: %+v", url, got)
				}
			}
		}
		if ask("HTTP_PROXY="+remote).Status != 0 || defaultCalls.Load() != 1 || remoteCalls.Load()+proxyCalls.Load() > 0 {
			t.Errorf("connections: %d by default, %d remote, %d by proxy", defaultCalls.Load(), remoteCalls.Load(), proxyCalls.Load())
		}
		ask("NACRE_LLM_BASE_URL="+remote, "NACRE_LLM_ALLOW_REMOTE=true")
		ask("NACRE_LLM_BASE_URL="+remote, "NACRE_LLM_ALLOW_REMOTE=true", "HTTP_PROXY="+proxy)
		if remoteCalls.Load() != 1 || proxyCalls.Load() != 1 {
			t.Errorf("once allowed: %d remote, %d by proxy", remoteCalls.Load(), proxyCalls.Load())
		}
	})
}

func startLlama(t *testing.T) config.LLM {
	dir := os.Getenv("TEST_MODEL_DIR")
	if dir == "" {
		t.Fatal("run .ci/install-model DIR, and set TEST_MODEL_DIR to DIR")
	}
	server := exec.CommandContext(t.Context(), filepath.Join(dir, "bin", "llama-server"), "--model", filepath.Join(dir, "chat.gguf"),
		"--alias", "small", "--port", "8080", "--ctx-size", "2048", "--predict", "60", "--threads", "1", "--embeddings", "--pooling", "mean",
		"--jinja", "--chat-template-file", filepath.Join("testdata", "tools.jinja"))
	server.Env = []string{"HOME=" + t.TempDir()}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	settings := config.LLM{BaseURL: "http://127.0.0.1:8080/v1", Model: "small"}
	testkit.Eventually(t, "llama-server", func() bool {
		_, err := clientOf(t, settings).Models(t.Context())
		return err == nil
	})
	return settings
}

// toolRounds shows the model three calls, which even a small one then imitates.
func toolRounds() Request {
	request := Request{Steady: true, Tools: []Tool{{
		scrub.Constant("look"), scrub.Constant("Look at a file"), scrub.Constant(`{"type":"object","properties":{"at":{"type":"string"}},"required":["at"]}`),
	}}}
	for _, name := range []string{"a", "b", "c"} {
		request.Messages = append(request.Messages, Message{Text: builtInRules().Name("Look at " + name + ".txt")})
		request = answered(request, Reply{Calls: []Call[string]{{"call_" + name, "look", `{"at":"` + name + `.txt"}`}}})
	}
	request.Messages = append(request.Messages, Message{Text: scrub.Constant("Look at d.txt")})
	return request
}

func converse(t *testing.T, model Model) {
	question, deltas := Request{Steady: true, System: scrub.Constant("Be brief."), Messages: []Message{{Text: scrub.Constant("What is the capital of France?")}}}, 0
	reply, err := model.Chat(t.Context(), question, func(Delta) error { deltas++; return nil })
	if err != nil || !strings.Contains(reply.Text, "Paris") || deltas < 2 || reply.Usage.Input == 0 || reply.Usage.Output == 0 {
		t.Errorf("%+v in %d pieces, %v", reply, deltas, err)
	}
	if reply, err := model.Chat(t.Context(), toolRounds(), ignore); err != nil || strings.ReplaceAll(summary(reply), " ", "") != `look{"at":"d.txt"}` {
		t.Errorf("after three tool rounds: %+v, %v", reply, err)
	}
	_, err = model.Chat(t.Context(), Request{Messages: []Message{{Text: builtInRules().Output(strings.Repeat("word ", 5000))}}}, ignore)
	wantFault(t, err, Rejected, "context")
}

// The model is too small to follow instructions well, so this holds the protocol and not the answers.
func TestLlamaCpp(t *testing.T) {
	realagent.Isolated(t, func() {
		settings := startLlama(t)
		client := clientOf(t, settings)
		for _, via := range []config.LLM{{}, viaResponses, viaMessages} {
			via.Body = `{"max_tokens":60}`
			converse(t, clientOf(t, at(via, settings.BaseURL)).model(settings.Model))
		}

		vectors, err := client.Embed(t.Context(), settings.Model, Document, []scrub.Text{
			scrub.Constant("git push origin main"), scrub.Constant("git push origin master"), scrub.Constant("The soup needs more salt."),
		})
		if err != nil || cosine(vectors[0], vectors[1]) <= cosine(vectors[0], vectors[2]) {
			t.Errorf("embedding: %v", err)
		}

		home := homeWithHistory(t, "NACRE_LLM_BASE_URL="+settings.BaseURL, "NACRE_LLM_MODEL="+settings.Model)
		answer := home.JSON("ask", "--json", "how did I free up docker disk space?")[0]
		if t.Log(answer); answer["answer"] == nil || len(answer["entries"].([]any)) != 1 {
			t.Error("the model did not answer from one entry")
		}
		if report := home.Try("doctor").Stdout; !strings.Contains(report, "has small") {
			t.Error(report)
		}
	})
}
