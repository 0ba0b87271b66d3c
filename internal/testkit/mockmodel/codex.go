package mockmodel

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// The one account of a [Codex], and the code that signs in to it.
const (
	CodexAccount  = "account-1"
	CodexUserCode = "ABCD-1234"
)

// Codex is ChatGPT's Codex backend and its login service, both at URL. As there, a refresh token works once.
type Codex struct {
	*Server
	// OnRefresh, if set, runs after a refresh token is spent and before the reply.
	OnRefresh func()

	state     sync.Mutex
	access    map[string]bool
	refresh   map[string]bool
	refreshes int
	polls     int
	verifier  string
}

// StartCodex serves script until the test ends.
func StartCodex(t testing.TB, script Script) *Codex {
	c := &Codex{Server: &Server{script: script}, access: map[string]bool{}, refresh: map[string]bool{}, verifier: rand.Text()}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /responses", func(w http.ResponseWriter, r *http.Request) {
		if !c.knows(r) || r.Header.Get("ChatGPT-Account-ID") != CodexAccount {
			http.Error(w, `{"detail":"Unauthorized"}`, http.StatusUnauthorized)
			return
		}
		c.handler(responsesEvents)(w, r)
	})
	routes.HandleFunc("GET /api/accounts/v1/user-auth-credential/whoami", func(w http.ResponseWriter, r *http.Request) {
		if !c.knows(r) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, encode(object{"chatgpt_account_id": CodexAccount, "chatgpt_account_is_fedramp": true}))
	})
	routes.HandleFunc("POST /api/accounts/deviceauth/usercode", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, encode(object{"device_auth_id": "device", "user_code": CodexUserCode, "interval": "0"}))
	})
	routes.HandleFunc("POST /api/accounts/deviceauth/token", c.poll)
	routes.HandleFunc("POST /oauth/token", c.token)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

func (c *Codex) knows(r *http.Request) bool {
	c.state.Lock()
	defer c.state.Unlock()
	return c.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
}

func jwt(claims object) string {
	part := func(value object) string { return base64.RawURLEncoding.EncodeToString([]byte(encode(value))) }
	return part(object{"alg": "none"}) + "." + part(claims) + "." + rand.Text()
}

func (c *Codex) issue(lifetime time.Duration) object {
	c.state.Lock()
	defer c.state.Unlock()
	access, refresh := jwt(object{"exp": time.Now().Add(lifetime).Unix()}), rand.Text()
	c.access[access], c.refresh[refresh] = lifetime > 0, true
	id := jwt(object{"https://api.openai.com/auth": object{"chatgpt_account_id": CodexAccount}})
	return object{"id_token": id, "access_token": access, "refresh_token": refresh}
}

// AuthJSON is a new login as Codex CLI saves it. A negative lifetime makes its access token an expired one.
func (c *Codex) AuthJSON(lifetime time.Duration) string {
	return encode(object{"auth_mode": "chatgpt", "OPENAI_API_KEY": nil, "last_refresh": time.Now(), "tokens": c.issue(lifetime), "later_key": "kept"})
}

// PersonalToken is a new token that says nothing of its account.
func (c *Codex) PersonalToken() string {
	c.state.Lock()
	defer c.state.Unlock()
	token := rand.Text()
	c.access[token] = true
	return token
}

// RevokeAccess ends every access token so far, before its time.
func (c *Codex) RevokeAccess() {
	c.state.Lock()
	defer c.state.Unlock()
	clear(c.access)
}

// Refreshes counts the requests for a refresh, also the refused ones.
func (c *Codex) Refreshes() int {
	c.state.Lock()
	defer c.state.Unlock()
	return c.refreshes
}

// poll says "not yet" in both of the ways that the service does, and then approves.
func (c *Codex) poll(w http.ResponseWriter, _ *http.Request) {
	c.state.Lock()
	defer c.state.Unlock()
	if c.polls++; c.polls < 3 {
		w.WriteHeader([]int{http.StatusForbidden, http.StatusNotFound}[c.polls-1])
		return
	}
	fmt.Fprint(w, encode(object{"authorization_code": "approved", "code_challenge": "unused", "code_verifier": c.verifier}))
}

func (c *Codex) token(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.PostFormValue("grant_type") == "authorization_code":
		if r.PostFormValue("code") != "approved" || r.PostFormValue("code_verifier") != c.verifier || r.PostFormValue("redirect_uri") != c.URL+"/deviceauth/callback" {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
	case !c.spend(r):
		http.Error(w, `{"error":{"code":"refresh_token_reused"}}`, http.StatusUnauthorized)
		return
	case c.OnRefresh != nil:
		c.OnRefresh()
	}
	fmt.Fprint(w, encode(c.issue(time.Hour)))
}

func (c *Codex) spend(r *http.Request) bool {
	var request map[string]string
	_ = json.NewDecoder(r.Body).Decode(&request) // a bad one holds no valid token
	c.state.Lock()
	defer c.state.Unlock()
	c.refreshes++
	valid := c.refresh[request["refresh_token"]] && request["grant_type"] == "refresh_token" && request["client_id"] != ""
	delete(c.refresh, request["refresh_token"])
	return valid
}
