// Package codex keeps the login with which a ChatGPT account's Codex models are asked.
//
// There are two files. Ours is written only here, under a lock, and its tokens
// are refreshed. Codex CLI's auth.json serves while we have none, and is never
// written or refreshed: a refresh token works once, so using it would sign Codex CLI out.
package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"nacre/internal/config"
	"nacre/internal/visible"
)

// Remedy says how to get a login.
const Remedy = "run: nacre gateway auth login --device-code, or take over Codex CLI's login with: nacre gateway auth import"

const (
	openAIIssuer = "https://auth.openai.com"
	// publicClientID is Codex CLI's. It names the program, and is no secret.
	publicClientID = "app_EMoamEEZ73f0CkXaXp7hrann"
)

// Account is the user's Codex login, wherever it is. It is safe for concurrent use.
type Account struct {
	settings config.Codex
	http     *http.Client

	refreshing chan struct{} // held with the file lock, so that our own requests queue instead of polling
	failed     failedRefresh // guarded by refreshing

	mutex  sync.Mutex
	looked Grant // the last token whose account was looked up
}

// New contacts nothing, and reads no file yet.
func New(settings config.Codex, client *http.Client) *Account {
	settings.AuthFile = cmp.Or(settings.AuthFile, filepath.Join(cmp.Or(variable("CODEX_HOME"), config.Home(".codex")), "auth.json"))
	settings.Issuer, settings.AuthAPI = cmp.Or(settings.Issuer, openAIIssuer), cmp.Or(settings.AuthAPI, openAIIssuer)
	settings.ClientID = cmp.Or(settings.ClientID, publicClientID)
	return &Account{settings: settings, http: client, refreshing: make(chan struct{}, 1)}
}

// Grant is what a request must carry.
type Grant struct {
	Token, AccountID string
	FedRAMP          bool
	Refreshed        bool // this call refreshed the token
}

// Grant gives a token that should work: if it can, another than refused, which may be empty.
// It reads the file each time, since another process may have changed it.
func (a *Account) Grant(ctx context.Context, refused string) (Grant, error) {
	file, err := a.read()
	if err != nil {
		return Grant{}, err
	}
	refreshed := false
	switch stale := file.token() == refused || file.expired(); {
	case file.ours && file.Tokens.Refresh != "" && (stale || file.due()):
		fresh, err := a.refresh(ctx, file.token())
		if err == nil {
			file, refreshed = fresh, fresh.refreshed
		} else if stale {
			return Grant{}, err
		}
	case file.expired() && file.ours:
		return Grant{}, fmt.Errorf("the Codex login in %s has expired; %s", visible.Path(file.path), Remedy)
	case file.expired():
		return Grant{}, fmt.Errorf("the login in %s has expired, and nacre only reads that file; use Codex CLI once, which renews it, or %s",
			visible.Path(file.path), Remedy)
	}
	grant, err := a.complete(ctx, file.grant())
	grant.Refreshed = refreshed
	return grant, err
}

// GrantFor finds the account of an access token that the user gave.
func (a *Account) GrantFor(ctx context.Context, token string) (Grant, error) {
	auth := claimsOf(token).Auth
	return a.complete(ctx, Grant{Token: token, AccountID: auth.AccountID, FedRAMP: auth.FedRAMP})
}

func (a *Account) complete(ctx context.Context, grant Grant) (Grant, error) {
	if grant.AccountID = cmp.Or(a.settings.AccountID, grant.AccountID); grant.AccountID == "" {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		if a.looked.Token != grant.Token {
			owner, err := a.whoami(ctx, grant.Token)
			if err != nil {
				return Grant{}, err
			}
			a.looked = Grant{Token: grant.Token, AccountID: owner.AccountID, FedRAMP: owner.FedRAMP}
		}
		grant = a.looked
	}
	grant.FedRAMP = grant.FedRAMP || a.settings.FedRAMP
	return grant, nil
}

// Status describes a login, and holds no secret.
type Status struct {
	AuthFile       string     `json:"auth_file"`
	HasAccessToken bool       `json:"has_access_token"`
	AccountID      *string    `json:"account_id"`
	FedRAMP        bool       `json:"fedramp"`
	ExpiresAt      *time.Time `json:"expires_at"`
	ReadOnly       bool       `json:"read_only"` // the file is Codex CLI's
}

// Status contacts nothing. Having no login is not an error.
func (a *Account) Status() (Status, error) {
	file, err := a.read()
	if errors.Is(err, errNoLogin) {
		return Status{AuthFile: a.settings.LoginFile}, nil
	} else if err != nil {
		return Status{}, err
	}
	grant := file.grant()
	status := Status{AuthFile: file.path, HasAccessToken: true, FedRAMP: grant.FedRAMP, ReadOnly: !file.ours}
	if grant.AccountID != "" {
		status.AccountID = &grant.AccountID
	}
	if expiry := file.expiry(); !expiry.IsZero() {
		status.ExpiresAt = &expiry
	}
	return status, nil
}

// Logout deletes our own login, and says whether there was one.
func (a *Account) Logout(ctx context.Context) (found bool, err error) {
	err = a.locked(ctx, func() error { return os.Remove(a.settings.LoginFile) })
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// FromEnvironment lays the variables of Atuin AI Proxy over settings. Only nacre gateway may call it.
func FromEnvironment(settings config.Codex) config.Codex {
	settings.AuthFile, settings.AccountID = variable("CODEX_AUTH_FILE"), variable("CODEX_ACCOUNT_ID")
	settings.Issuer, settings.AuthAPI = variable("CODEX_ISSUER"), variable("CODEX_AUTH_API_BASE_URL")
	settings.ClientID = variable("CODEX_CLIENT_ID")
	settings.FedRAMP = slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(variable("CODEX_FEDRAMP")))
	return settings
}

// variable drops the CR that a file from Windows leaves.
func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }
