package team

import (
	"bufio"
	"crypto/rand"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
)

// tokensPerChat is what the mock reports.
const tokensPerChat = 2

// replica is a running binary.
type replica struct {
	*exec.Cmd
	url string
}

// homeOn is a machine whose gateway has a model that runs script. Without PostgreSQL, replicas share a home.
func homeOn(t *testing.T, database string, script mockmodel.Script) *testkit.Home {
	home := testkit.NewHome(t)
	home.Env = append(home.Env, "NACRE_GATEWAY_DATABASE_URL="+database, "MODEL=m", "OPENAI_BASE_URL="+mockmodel.Start(t, script).URL+"/v1")
	return home
}

func startReplica(home *testkit.Home) replica {
	cmd := home.Command("gateway", "serve", "--port", "0")
	out, err := cmd.StdoutPipe()
	home.Check(err)
	home.Check(cmd.Start())
	home.T.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if url, found := strings.CutPrefix(lines.Text(), "atuin config set ai.endpoint "); found {
			return replica{cmd, url}
		}
	}
	home.T.Fatal("the gateway did not start")
	return replica{}
}

// chat gives the reply's body, or as much of it as came.
func (r replica) chat(key, question string) string {
	request, _ := http.NewRequest(http.MethodPost, r.url+"/api/cli/chat", strings.NewReader(`{"messages":[{"role":"user","content":"`+question+`"}]}`))
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func finished(reply string) bool { return strings.Contains(reply, "event: done") }

// load has 16 clients chat, half on each replica, for as long as each is told to go on.
func load(replicas []replica, key string, goOn func(replica int, reply string) bool) {
	var clients sync.WaitGroup
	for client := range 16 {
		clients.Go(func() {
			for going := true; going; {
				going = goOn(client%2, replicas[client%2].chat(key, "hello"))
			}
		})
	}
	clients.Wait()
}

func addKey(home *testkit.Home, args ...string) string {
	return strings.TrimSpace(home.Run(append([]string{"gateway", "keys", "add"}, args...)...))
}

func usageOf(home *testkit.Home, user string) (requests, tokens int64) {
	usage := home.JSON("gateway", "usage", user, "--json")[0]
	return int64(usage["requests"].(float64)), int64(usage["input_tokens"].(float64) + usage["output_tokens"].(float64))
}

func TestTwoReplicas(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, database string) {
		home := homeOn(t, database, mockmodel.Turns())
		replicas := []replica{startReplica(home), startReplica(home)}

		t.Run("hold a user to one quota and one rate", func(t *testing.T) {
			for user, limit := range map[string]struct{ flag, refusal string }{"q": {"--quota=60", "have used this month's"}, "r": {"--rate=30", "rate_limited"}} {
				var served atomic.Int64
				load(replicas, addKey(home, user, limit.flag), func(_ int, reply string) bool {
					if finished(reply) {
						return served.Add(1) < 100
					}
					if !strings.Contains(reply, limit.refusal) && !strings.Contains(reply, "set aside") {
						t.Errorf("%s: got %q", user, reply)
					}
					return strings.Contains(reply, "set aside")
				})
				if requests, tokens := usageOf(home, user); served.Load() != 30 || requests != 30 || tokens != 30*tokensPerChat {
					t.Errorf("%s: %d chats were served, and %d recorded with %d tokens", user, served.Load(), requests, tokens)
				}
			}
		})

		t.Run("both stop a revoked key", func(t *testing.T) {
			key := addKey(home, "leaver")
			for _, want := range []string{"event: done", `"unauthorized"`} {
				for _, replica := range replicas {
					if reply := replica.chat(key, "hello"); !strings.Contains(reply, want) {
						t.Errorf("got %q, want %s", reply, want)
					}
				}
				home.Run("gateway", "keys", "revoke", "leaver")
			}
		})

		t.Run("lose no finished chat when one is killed", func(t *testing.T) {
			var served [2]atomic.Int64
			var afterKill, cut atomic.Int64
			var killed atomic.Bool
			load(replicas, addKey(home, "busy", "--quota=100000000"), func(replica int, reply string) bool {
				if !finished(reply) {
					if cut.Add(1); replica == 1 {
						t.Errorf("the survivor gave %q", reply)
					}
					return false
				}
				if served[replica].Add(1) == 40 && replica == 0 {
					_ = replicas[0].Process.Kill()
					killed.Store(true)
				}
				return replica == 0 || cut.Load() == 0 || killed.Load() && afterKill.Add(1) < 40
			})
			// A chat that the kill cut may have been recorded just before its last event.
			all := served[0].Load() + served[1].Load()
			if requests, tokens := usageOf(home, "busy"); !killed.Load() || requests < all || requests > all+cut.Load() || tokens != requests*tokensPerChat {
				t.Errorf("%d chats finished and %d were cut; %d were recorded, with %d tokens", all, cut.Load(), requests, tokens)
			}
		})
	})
}

func TestKeysAndPromptsAreNotStored(t *testing.T) {
	t.Parallel()
	word := rand.Text()[:8]
	home := homeOn(t, "", func(mockmodel.Request) mockmodel.Reply { return mockmodel.Reply{Text: "about " + word} })
	key := addKey(home, "someone@example.com", "--quota", "1000")
	if reply := startReplica(home).chat(key, "what is "+word); !strings.Contains(reply, word) || !strings.Contains(reply, `"input":{"used":1,"limit":999}`) {
		t.Error(reply)
	}
	shown := home.Run("gateway", "keys", "list") + home.Run("gateway", "usage", "--by", "model")
	if files := append(home.FilesHolding(key), home.FilesHolding(word)...); len(files) > 0 || strings.Contains(shown, key) || strings.Count(shown, "someone@example.com") != 2 {
		t.Error(files, shown)
	}
	cmd := home.Command("scrub", "--as", "command")
	cmd.Stdin = strings.NewReader("atuin config set ai.api_token " + key)
	if scrubbed := home.Finish(cmd).Stdout; !strings.Contains(scrubbed, "[secret:") {
		t.Errorf("the history would keep %s", scrubbed)
	}
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	for line, status := range map[string]int{
		"keys add a;b": 2, "keys add shared": 2, "keys add a --quota -1": 2, "keys add a --rate 1.5": 2, "keys limit a": 2, "usage --month May": 2, "usage --by key": 2,
		"keys limit nobody --rate 1": 1, "keys revoke nobody": 1, "keys list": 0, "usage": 0,
	} {
		if got := home.Try(strings.Fields("gateway " + line)...); got.Status != status || got.Stdout != "" || got.Stderr == "" {
			t.Errorf("%s: %+v", line, got)
		}
	}
	password := rand.Text()
	for _, address := range []string{"postgres://u:" + password + "@/d?host=" + home.Dir, "postgres://u:" + password + "@[/d", "postgres:///d?password=" + password + "&host=" + home.Dir} {
		home.Run("config", "set", "gateway.database_url", address)
		if got := home.Try("gateway", "keys", "list"); got.Status != 1 || strings.Contains(got.Stderr+home.Run("config", "get"), password) {
			t.Errorf("%s: %+v, %s", address, got, home.Run("config", "get", "gateway.database_url"))
		}
	}
}
