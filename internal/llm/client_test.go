package llm

import (
	"crypto/rand"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unicode"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/testkit/mockmodel"
)

// The guard meets real connections in integration_test.go, in a network of its own.
func TestWhichAddressesAreLoopback(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:1": true, "127.9.9.9:1": true, "[::1]:1": true, "[::ffff:127.0.0.1]:1": true,
		"192.0.2.1:1": false, "[::ffff:192.0.2.1]:1": false, "[2001:db8::1]:1": false, "0.0.0.0:1": false, "[::]:1": false, ":1": false,
	} {
		if got := refuseRemote("tcp", address, nil) == nil; got != want {
			t.Errorf("%s: allowed is %v", address, got)
		}
	}
}

func TestRedirects(t *testing.T) {
	other := mockmodel.Start(t, mockmodel.Turns())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		to := map[string]string{"/away" + chatPath: other.URL + "/v1" + chatPath, "/near" + chatPath: "/here", "/loop" + chatPath: r.URL.Path}[r.URL.Path]
		if to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
			return
		}
		fmt.Fprint(w, delta(`"content":"a"`)+done)
	}))
	defer server.Close()
	for _, allowRemote := range []bool{false, true} {
		for _, path := range []string{"/away", "/loop"} {
			_, err := greet(t, clientOf(t, config.LLM{BaseURL: server.URL + path, AllowRemote: allowRemote}))
			wantFault(t, err, Rejected, "not followed")
		}
		if _, err := greet(t, clientOf(t, config.LLM{BaseURL: server.URL + "/near", AllowRemote: allowRemote})); err != nil {
			t.Error(err)
		}
	}
	if len(other.Requests()) > 0 {
		t.Error("a redirect reached another server")
	}
}

func TestServerIsDownOrUntrusted(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	client := clientOf(t, config.LLM{BaseURL: server.URL + "/v1?tenant=private"})
	_, err := greet(t, client)
	wantFault(t, err, Network, "not trusted")
	server.Close()
	_, err = greet(t, client)
	if wantFault(t, err, Network, "cannot reach"); strings.Contains(err.Error(), "private") {
		t.Errorf("the error shows the query: %v", err)
	}
}

func TestKeyComesOnlyFromOurSettings(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for sh")
	}
	key := rand.Text()
	t.Setenv("OPENAI_API_KEY", key)
	t.Setenv("SPACED", "a "+key)
	var sent []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.Header.Get("Authorization"))
		http.Error(w, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")+" is wrong", http.StatusUnauthorized)
	}))
	defer server.Close()
	for _, test := range []struct {
		variable, command string
		sent              []string
		words             string
	}{
		{"", "", []string{""}, "401"},
		{"OPENAI_API_KEY", "exit 1", []string{"Bearer " + key}, "[secret:"},
		{"UNSET", `printf '%s\r\nnotes\n' ` + key, []string{"Bearer " + key}, "[secret:"},
		{"UNSET", "", nil, "llm.api_key_env"},
		{"SPACED", "", nil, "holds a space"},
		{"", "true", nil, "empty"},
		{"", "echo " + key + "; echo " + key + " >&2; exit 3", nil, "exit status 3"},
	} {
		sent = nil
		_, err := greet(t, clientOf(t, config.LLM{BaseURL: server.URL, APIKeyEnv: test.variable, APIKeyCommand: test.command}))
		if !reflect.DeepEqual(sent, test.sent) || !strings.Contains(err.Error(), test.words) || strings.Contains(err.Error(), key) {
			t.Errorf("%+v: sent %q, %v", test, sent, err)
		}
	}
}

func TestATokenInTheAddressIsNotEchoed(t *testing.T) {
	token := rand.Text()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, fmt.Sprint(r.URL, " is closed: ", r.URL.Path, r.URL.Query(), strings.FieldsFunc(r.Header.Get("Cookie"), unicode.IsPunct), r.Header["Cookie"]), http.StatusForbidden)
	}))
	defer server.Close()
	for _, settings := range []config.LLM{
		{BaseURL: "/v1?v=2&via=" + token + "%2B"},
		{BaseURL: "/v1?v=2&" + token},
		{BaseURL: "/" + token + "/v1?v=2"},
		{BaseURL: "/v1/%C3%A9" + token[:9] + "%2F" + token[9:] + "?v=2"},
		{BaseURL: "/v1?v=2", Headers: []string{"Cookie: a=" + token + ";b=c"}},
	} {
		settings.BaseURL = server.URL + settings.BaseURL
		_, err := greet(t, clientOf(t, settings))
		refusal := refused(err, http.StatusForbidden)
		if refusal == nil {
			t.Fatal(err)
		}
		if start, _ := scrub.FindMask(refusal.Details); start < 0 || strings.Contains(err.Error()+refusal.Details, token[9:]) || !strings.Contains(err.Error(), "/chat/completions?v=2") {
			t.Error(err, refusal.Details)
		}
	}
}

func cosine(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

func TestEmbed(t *testing.T) {
	mock := mockmodel.Start(t, mockmodel.Turns())
	client := clientOf(t, config.LLM{BaseURL: mock.URL + "/v1"})
	texts := make([]scrub.Text, embedBatch+1)
	texts[0], texts[embedBatch] = scrub.Constant("git status"), scrub.Constant("git status")
	vectors, err := client.Embed(t.Context(), "nomic-embed-text:latest", Document, texts)
	if err != nil || len(vectors) != len(texts) || math.Abs(cosine(vectors[0], vectors[embedBatch])-1) > 1e-5 || cosine(vectors[0], vectors[1]) > 0.9 {
		t.Fatal(len(vectors), err)
	}
	_, _ = client.Embed(t.Context(), "nomic-embed-text", Query, texts[:1])
	_, _ = client.Embed(t.Context(), "all-minilm", Query, texts[:1])
	for i, want := range []string{`"search_document: git`, `["search_document: git status"]`, `["search_query: git status"]`, `["git status"]`} {
		if body := mock.Requests()[i].Body; !strings.Contains(body, want) {
			t.Errorf("%s lacks %s", body, want)
		}
	}
}

func TestOddVectors(t *testing.T) {
	embed := func(body string) ([][]float32, error) {
		return replying(t, 200, body).Embed(t.Context(), "m", Document, make([]scrub.Text, 2))
	}
	vectors, err := embed(`{"data":[{"index":1,"embedding":[0,2]},{"index":0,"embedding":[3,0]}]}`)
	if !reflect.DeepEqual(vectors, [][]float32{{1, 0}, {0, 1}}) {
		t.Error(vectors, err)
	}
	for body, words := range map[string]string{
		`{"data":[{"embedding":[1]}]}`:                      "1 vector for 2 texts",
		`{"data":[{"embedding":[1]},{"embedding":[1,2]}]}`:  "different sizes",
		`{"data":[{"embedding":[1]},{"embedding":[0]}]}`:    "zero",
		`{"data":[{"embedding":[1]},{"embedding":[1e99]}]}`: "JSON",
		`{"data":[{},{}]}`:                                  "missing",
	} {
		_, err := embed(body)
		wantFault(t, err, Garbled, words)
	}
	_, err = embed(`{"error":"no such model"}`)
	wantFault(t, err, Rejected, "no such model")
}
