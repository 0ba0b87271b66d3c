package llm

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"nacre/internal/config"
	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
)

func catalogOf(t *testing.T, settings config.LLM) *Catalog {
	settings.TimeoutSeconds = 60
	catalog, err := Open(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(catalog.Close)
	return catalog
}

func parsed(t *testing.T, format string, args ...any) *Catalog {
	cfg, err := config.Parse(fmt.Appendf(nil, format, args...))
	if err != nil {
		t.Fatal(err)
	}
	return catalogOf(t, cfg.LLM)
}

func chat(ctx context.Context, catalog *Catalog, name string) (Reply, error) {
	model, err := catalog.Pick(name)
	if err != nil {
		return Reply{}, err
	}
	return model.Chat(ctx, hello, ignore)
}

func TestNamedModels(t *testing.T) {
	near, far := mockmodel.Start(t, mockmodel.Turns()), mockmodel.Start(t, mockmodel.Turns())
	catalog := parsed(t, `
		[llm]
		base_url = "%s/v1"
		model = "quick"
		api_key_command = "echo word"
		headers = ["X-Team: a"]
		window_tokens = 4000
		[llm.models.quick]
		model = "small-1"
		name = "Quick"
		[llm.models.deep]
		backend = "anthropic"
		base_url = %q
		[llm.models."bare-1.5"]
		[llm.models.hosted]
		backend = "anthropic"
		api_key_env = "NACRE_TEST_UNSET"`, near.URL, far.URL)
	var listed []string
	for _, choice := range catalog.List() {
		listed = append(listed, fmt.Sprint(choice.Name, " ", choice.Window))
	}
	if got := strings.Join(listed, ", "); got != "Quick 4000, bare-1.5 4000, deep 32768, hosted 128000" {
		t.Error(got)
	}
	for _, name := range []string{"", "unknown", "deep"} {
		if _, err := chat(t.Context(), catalog, name); err != nil {
			t.Fatal(err)
		}
	}
	if sent := near.Requests(); len(sent) != 2 || !strings.Contains(sent[1].Body, `"small-1"`) || sent[1].Header.Get("Authorization") != "Bearer word" {
		t.Errorf("the main server got %+v", sent)
	}
	if header := far.Requests()[0].Header; header.Get("Authorization")+header.Get("X-Api-Key")+header.Get("X-Team") != "" {
		t.Errorf("another server got %v", header)
	}
	_, err := chat(t.Context(), catalog, "hosted")
	wantFault(t, err, Credentials, "llm.models.hosted.api_key_env")
}

func TestWithoutNamedModelsAnyNameIsPassedOn(t *testing.T) {
	mock := mockmodel.Start(t, mockmodel.Turns())
	catalog := catalogOf(t, config.LLM{BaseURL: mock.URL + "/v1"})
	if _, err := chat(t.Context(), catalog, ""); !errors.Is(err, ErrNoModel) {
		t.Error(err)
	}
	if _, err := chat(t.Context(), catalog, "any:7b"); err != nil || !strings.Contains(mock.Requests()[0].Body, `"any:7b"`) {
		t.Error(err)
	}
}

func TestBadSettings(t *testing.T) {
	for text, words := range map[string]string{
		`models.a.backend = "other"`:  "llm.models.a.backend is one of",
		`models.a.base_url = "local"`: "llm.models.a.base_url must be a URL",
		`models.a.modle = "m"`:        "did you mean llm.models.a.model?",
		`headers = ["no colon"]`:      "takes headers",
		`headers = ["A: b\r\nC: d"]`:  "one line",
		`body = '[1]'`:                "JSON object",
		`body = '{"messages":[]}'`:    "cannot set the field messages",
		`retries = 11`:                "at most 10",
	} {
		if _, err := config.Parse([]byte("[llm]\n" + text)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestRetriesAndFallback(t *testing.T) {
	type answer struct {
		status     int
		body, wait string
	}
	good, spare := answer{200, delta(`"content":"first"`) + done, ""}, "done"
	for name, test := range map[string]struct {
		answers []answer
		want    string
	}{
		"429, then 500":       {[]answer{{429, "", "0"}, {500, "", ""}, good}, "first"},
		"empty reply":         {[]answer{{200, finish("stop") + done, ""}, good}, "first"},
		"cut within a call":   {[]answer{{200, fragment("", "f", "{"), ""}, good}, "first"},
		"overloaded":          {[]answer{{200, `data: {"error":{"code":"server_is_overloaded"}}`, ""}, good}, "first"},
		"always down":         {[]answer{{503, "", ""}, {503, "", ""}, {503, "", ""}}, spare},
		"a long wait":         {[]answer{{429, "", "3600"}}, spare},
		"no credit":           {[]answer{{429, `{"error":{"code":"insufficient_quota"}}`, ""}}, spare},
		"bad request":         {[]answer{{400, "", ""}}, spare},
		"cut after some text": {[]answer{{200, delta(`"content":"half"`), ""}}, "half"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			asked := 0
			server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				next := test.answers[min(asked, len(test.answers)-1)]
				asked++
				w.Header().Set("Retry-After", next.wait)
				w.WriteHeader(next.status)
				fmt.Fprint(w, next.body)
			})
			catalog := parsed(t, "[llm]\nbase_url = %q\nmodel = 'm'\nfallback = 'spare'\nmodels.spare.base_url = '%s/v1'", server.base, mockmodel.Start(t, mockmodel.Turns()).URL)
			if reply, err := chat(t.Context(), catalog, ""); reply.Text != test.want || asked != len(test.answers) || (err != nil) != (test.want == "half") {
				t.Errorf("got %q after %d requests, %v", reply.Text, asked, err)
			}
		})
	}
}

func TestFailedFallbackNamesBothCauses(t *testing.T) {
	catalog := parsed(t, "[llm]\nmodels.a = {base_url = %q, fallback = 'b'}\nmodels.b = {base_url = %q, fallback = 'a'}",
		replying(t, 400, "one").base, replying(t, 403, "two").base)
	_, err := chat(t.Context(), catalog, "")
	wantFault(t, err, Rejected, "one")
	wantFault(t, err, Rejected, "two; check llm.models.b.api_key_env")
}

func TestKeyCommandRunsAgainAfterA401(t *testing.T) {
	home := &testkit.Home{T: t, Dir: t.TempDir()}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if home.Write("key", "new"); r.Header.Get("Authorization") != "Bearer new" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, delta(`"content":"a"`)+done)
	})
	_, err := greet(t, clientOf(t, config.LLM{BaseURL: server.base.String(), APIKeyCommand: "cat " + home.Write("key", "old")}))
	home.Check(err)
}

func TestLogsAndDetailsHoldNoSecret(t *testing.T) {
	secret := rand.Text()
	var log bytes.Buffer
	ctx := WithLog(t.Context(), slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: LevelTrace})), 4096)
	_, err := chat(ctx, catalogOf(t, config.LLM{BaseURL: replying(t, 400, `{"error":{"message":"bad:\npassword=\"`+secret+`\""}}`).base.String()}), "m")
	if failed, _ := errors.AsType[*Error](err); !strings.Contains(failed.Details, "[secret:") || strings.Contains(failed.Details+failed.message, secret) {
		t.Errorf("%#v", failed)
	}
	split := delta(`"content":"API_TOKEN=`+secret[:9]+`"`) + delta(`"content":"`+secret[9:]+`"`) + done
	_, err = chat(ctx, catalogOf(t, config.LLM{BaseURL: replying(t, 200, split).base.String()}), "m")
	if text := log.String(); err != nil || !strings.Contains(text, "hello") || !strings.Contains(text, "status=400") || strings.Contains(text, secret[9:]) {
		t.Error(err, text)
	}
}

func TestConnectionIsKept(t *testing.T) {
	callers := map[string]bool{}
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		callers[r.RemoteAddr] = true
		fmt.Fprint(w, delta(`"content":"a"`)+done)
		w.(http.Flusher).Flush()
	})
	const chats = 20
	for range chats {
		_, _ = greet(t, client)
	}
	if len(callers) == chats {
		t.Error("each chat made a connection of its own")
	}
}

func TestKeptConnectionThatTheServerCloses(t *testing.T) {
	var callers sync.Map
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, again := callers.LoadOrStore(r.RemoteAddr, true); again {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, delta(`"content":"a"`)+done)
	})
	for range 3 {
		if _, err := greet(t, client); err != nil {
			t.Fatal(err)
		}
	}
}
