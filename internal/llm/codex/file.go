package codex

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"nacre/internal/safefile"
	"nacre/internal/visible"
)

var errNoLogin = errors.New("there is no Codex login")

// loginFile is a file in the format of Codex CLI's auth.json.
type loginFile struct {
	Tokens      tokens
	Personal    any `json:"personal_access_token"`
	LastRefresh any `json:"last_refresh"`
	Imported    any `json:"imported"` // a digest of the login that this one descends from

	all       map[string]any // so that keys which we do not know are kept
	path      string
	ours      bool
	refreshed bool
}

type tokens struct {
	ID        string `json:"id_token"`
	Access    string `json:"access_token"`
	Refresh   string `json:"refresh_token"`
	AccountID string `json:"account_id"`
}

type claims struct {
	Expiry float64 `json:"exp"`
	Auth   owner   `json:"https://api.openai.com/auth"`
}

type owner struct {
	AccountID string `json:"chatgpt_account_id"`
	FedRAMP   bool   `json:"chatgpt_account_is_fedramp"`
}

// claimsOf checks no signature, which is the server's job. A token that is not a JWT has no claims.
func claimsOf(token string) (found claims) {
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
		_ = json.Unmarshal(payload, &found)
	}
	return found
}

func (f *loginFile) token() string {
	personal, _ := f.Personal.(string)
	if f.all["auth_mode"] == "chatgpt" {
		return cmp.Or(f.Tokens.Access, personal)
	}
	return cmp.Or(personal, f.Tokens.Access)
}

func (f *loginFile) grant() Grant {
	token := f.token()
	access := claimsOf(token).Auth
	if token != f.Tokens.Access {
		return Grant{Token: token, AccountID: access.AccountID, FedRAMP: access.FedRAMP}
	}
	id := claimsOf(f.Tokens.ID).Auth
	return Grant{Token: token, AccountID: cmp.Or(f.Tokens.AccountID, id.AccountID, access.AccountID), FedRAMP: id.FedRAMP || access.FedRAMP}
}

// expiry is zero if the token does not say.
func (f *loginFile) expiry() time.Time {
	if seconds := claimsOf(f.token()).Expiry; seconds > 0 && seconds < 1<<37 {
		return time.Unix(int64(seconds), 0).UTC()
	}
	return time.Time{}
}

func (f *loginFile) expired() bool { return !f.expiry().IsZero() && time.Now().After(f.expiry()) }

// due says that it is time to refresh, though the token may still work.
func (f *loginFile) due() bool {
	const margin, longestUnrefreshed = 5 * time.Minute, 8 * 24 * time.Hour
	if expiry := f.expiry(); !expiry.IsZero() {
		return time.Until(expiry) < margin
	}
	last, err := time.Parse(time.RFC3339, fmt.Sprint(f.LastRefresh))
	return err == nil && time.Since(last) > longestUnrefreshed
}

// read gives our own login, or else Codex CLI's.
func (a *Account) read() (*loginFile, error) {
	file, err := readFile(a.settings.LoginFile)
	if err == nil {
		file.ours = true
	} else if errors.Is(err, errNoLogin) {
		file, err = readFile(a.settings.AuthFile)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, Remedy)
	}
	return file, nil
}

// readFile tries again after a failed parse, since Codex CLI rewrites its file in place.
func readFile(path string) (*loginFile, error) {
	const tries, pause = 5, 50 * time.Millisecond
	for range tries {
		data, err := safefile.ReadText(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w in %s", errNoLogin, visible.Path(path))
		} else if err != nil {
			return nil, err
		}
		file := &loginFile{path: path}
		if json.Unmarshal(data, file) != nil || json.Unmarshal(data, &file.all) != nil {
			time.Sleep(pause)
			continue
		}
		if file.token() == "" {
			return nil, fmt.Errorf("%w in %s, at most an API key, which the backend openai takes", errNoLogin, visible.Path(path))
		}
		return file, nil
	}
	return nil, fmt.Errorf("%s is not a Codex login in JSON", visible.Path(path))
}

// renew lays the issuer's tokens over the file's, and saves it. The caller holds the lock.
func (a *Account) renew(file *loginFile, fresh tokens) error {
	old := file.Tokens
	file.Tokens = tokens{
		ID: cmp.Or(fresh.ID, old.ID), Access: cmp.Or(fresh.Access, old.Access), Refresh: cmp.Or(fresh.Refresh, old.Refresh),
		AccountID: cmp.Or(old.AccountID, fresh.AccountID, claimsOf(fresh.ID).Auth.AccountID),
	}
	saved, _ := file.all["tokens"].(map[string]any)
	data, _ := json.Marshal(file.Tokens) // strings always marshal
	_ = json.Unmarshal(data, &saved)     // beside any other keys
	file.all["tokens"], file.all["last_refresh"] = saved, time.Now().UTC().Format(time.RFC3339)
	return a.save(file)
}

// save syncs, since the issuer has already forgotten the tokens that these replace.
func (a *Account) save(file *loginFile) error {
	return safefile.WriteWith(a.settings.LoginFile, func(out *os.File) error {
		return errors.Join(json.NewEncoder(out).Encode(file.all), out.Sync())
	})
}

// locked runs work while no other request or process may change our file.
func (a *Account) locked(ctx context.Context, work func() error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*issuerTimeout, errors.New("another process keeps the Codex login locked; stop it"))
	defer cancel()
	select {
	case a.refreshing <- struct{}{}:
		defer func() { <-a.refreshing }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := os.MkdirAll(filepath.Dir(a.settings.LoginFile), safefile.DirMode); err != nil {
		return err
	}
	lock := flock.New(a.settings.LoginFile+".lock", flock.SetPermissions(safefile.FileMode))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return work()
}

// Imported is the outcome of [Account.Import].
type Imported struct {
	From    string
	Rotates bool // the login has a refresh token, which only one program can use
	Already bool // nothing was changed
}

// Import makes the login in path ours, or Codex CLI's if path is empty. That file stays as it is.
func (a *Account) Import(ctx context.Context, path string) (Imported, error) {
	file, err := readFile(cmp.Or(path, a.settings.AuthFile))
	if err != nil {
		return Imported{}, fmt.Errorf("%w; sign in with Codex CLI, or run: nacre gateway auth login --device-code", err)
	}
	outcome := Imported{From: file.path, Rotates: file.Tokens.Refresh != ""}
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(cmp.Or(file.Tokens.Refresh, file.token()))))
	err = a.locked(ctx, func() error {
		// Importing twice would put a spent refresh token in the place of its successor.
		if current, err := readFile(a.settings.LoginFile); err == nil && current.Imported == digest {
			outcome.Already = true
			return nil
		}
		for _, other := range []string{"OPENAI_API_KEY", "agent_identity", "bedrock_api_key", "bedrock_access_keys"} {
			delete(file.all, other) // secrets that we have no use for
		}
		file.all["imported"] = digest
		return a.save(file)
	})
	return outcome, err
}
