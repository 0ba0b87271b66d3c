package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const issuerTimeout = 30 * time.Second

// ErrUnavailable marks a failure that is no verdict on the login.
var ErrUnavailable = errors.New("the Codex login service is unavailable")

// refusal never quotes the issuer, whose words may hold a token.
type refusal struct {
	status int
	code   string // one that we know, or empty
}

func (r *refusal) Error() string {
	return strings.TrimSpace(fmt.Sprint("the Codex login service answered ", r.status, " ", r.code))
}

func (r *refusal) Is(target error) bool {
	return target == ErrUnavailable && (r.status == http.StatusTooManyRequests || r.status >= http.StatusInternalServerError)
}

func refusedWith(err error, status int) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == status
}

// post sends a form if payload is url.Values, and otherwise JSON.
func (a *Account) post(ctx context.Context, path string, payload, reply any) error {
	kind := "application/json"
	body, _ := json.Marshal(payload) // strings always marshal
	if form, ok := payload.(url.Values); ok {
		kind, body = "application/x-www-form-urlencoded", []byte(form.Encode())
	}
	return a.call(ctx, http.MethodPost, a.issuerURL(path), http.Header{"Content-Type": {kind}}, body, reply)
}

func (a *Account) issuerURL(path string) string {
	return strings.TrimRight(a.settings.Issuer, "/") + path
}

func (a *Account) call(ctx context.Context, method, address string, header http.Header, body []byte, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, issuerTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return errors.New("the address of the Codex login service is not a URL")
	}
	request.Header = header
	request.Header.Set("User-Agent", "nacre")
	response, err := a.http.Do(request)
	if err != nil {
		return fmt.Errorf("%w at %s: %w", ErrUnavailable, request.URL.Host, errors.Unwrap(err)) // without the URL
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	switch {
	case response.StatusCode/100 != 2:
		refused := &refusal{status: response.StatusCode}
		for _, code := range []string{"invalid_grant", "refresh_token_expired", "refresh_token_reused", "refresh_token_invalidated"} {
			if bytes.Contains(data, []byte(code)) {
				refused.code = code
			}
		}
		return refused
	case err != nil || json.Unmarshal(data, reply) != nil:
		return fmt.Errorf("%w: %s did not answer with the expected JSON", ErrUnavailable, request.URL.Host)
	}
	return nil
}

func (a *Account) whoami(ctx context.Context, token string) (found owner, err error) {
	address := strings.TrimRight(a.settings.AuthAPI, "/") + "/api/accounts/v1/user-auth-credential/whoami"
	if err = a.call(ctx, http.MethodGet, address, http.Header{"Authorization": {"Bearer " + token}}, nil, &found); err == nil && found.AccountID == "" {
		err = errors.New("the answer names none")
	}
	if err != nil {
		return found, fmt.Errorf("cannot find the Codex token's account: %w; check the token, or give the gateway CODEX_ACCOUNT_ID", err)
	}
	return found, nil
}

// failedRefresh spares the issuer a request for each of ours.
type failedRefresh struct {
	token string
	err   error
	until time.Time
}

// refresh replaces the access token stale, unless another request or process has done so by the time that it has the lock.
func (a *Account) refresh(ctx context.Context, stale string) (file *loginFile, err error) {
	err = a.locked(ctx, func() (err error) {
		if file, err = readFile(a.settings.LoginFile); err != nil || file.token() != stale && !file.expired() {
			return err
		}
		if a.failed.token == file.Tokens.Refresh && time.Now().Before(a.failed.until) {
			return a.failed.err
		}
		// Once it is sent the old token is spent, so the new one is saved even if the caller has left.
		var fresh tokens
		request := map[string]string{"client_id": a.settings.ClientID, "grant_type": "refresh_token", "refresh_token": file.Tokens.Refresh}
		if err := a.post(context.WithoutCancel(ctx), "/oauth/token", request, &fresh); err != nil {
			pause := time.Hour
			if errors.Is(err, ErrUnavailable) {
				pause = 5 * time.Second
			}
			a.failed = failedRefresh{file.Tokens.Refresh, err, time.Now().Add(pause)}
			return err
		}
		file.refreshed = true
		return a.renew(file, fresh)
	})
	switch {
	case errors.Is(err, ErrUnavailable):
		return nil, fmt.Errorf("cannot refresh the Codex login: %w; try again later", err)
	case err != nil:
		return nil, fmt.Errorf("cannot refresh the Codex login: %w; %s", err, Remedy)
	}
	return file, nil
}

// Login signs in with a code, which show must tell the user to type at that address. It waits up to 15 minutes.
func (a *Account) Login(ctx context.Context, show func(address, code string)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 15*time.Minute, errors.New("the code was not entered in 15 minutes; run the command again"))
	defer cancel()
	var device struct {
		ID       string `json:"device_auth_id"`
		Code     string `json:"user_code"`
		Usercode string
		Interval any // seconds, as a string
	}
	err := a.post(ctx, "/api/accounts/deviceauth/usercode", map[string]string{"client_id": a.settings.ClientID}, &device)
	switch device.Code = cmp.Or(device.Code, device.Usercode); {
	case err != nil:
		return fmt.Errorf("cannot start a login: %w", err)
	case device.Code == "" || device.ID == "":
		return errors.New("the Codex login service gave no code")
	}
	show(a.issuerURL("/codex/device"), device.Code)
	approval, err := a.awaitApproval(ctx, map[string]string{"device_auth_id": device.ID, "user_code": device.Code}, pollInterval(device.Interval))
	if err != nil {
		return err
	}
	var fresh tokens
	err = a.post(ctx, "/oauth/token", url.Values{
		"grant_type": {"authorization_code"}, "code": {approval.Code}, "code_verifier": {approval.Verifier},
		"client_id": {a.settings.ClientID}, "redirect_uri": {a.issuerURL("/deviceauth/callback")},
	}, &fresh)
	switch {
	case err != nil:
		return fmt.Errorf("cannot finish the login: %w", err)
	case fresh.Access == "":
		return errors.New("the Codex login service gave no access token")
	}
	return a.locked(ctx, func() error { return a.renew(&loginFile{all: map[string]any{"auth_mode": "chatgpt"}}, fresh) })
}

func pollInterval(given any) time.Duration {
	seconds, err := strconv.ParseUint(strings.TrimSpace(fmt.Sprint(given)), 10, 8)
	if err != nil {
		return 5 * time.Second
	}
	return max(time.Duration(seconds)*time.Second, 100*time.Millisecond)
}

type approval struct {
	Code     string `json:"authorization_code"`
	Verifier string `json:"code_verifier"`
}

func (a *Account) awaitApproval(ctx context.Context, device map[string]string, interval time.Duration) (approved approval, err error) {
	for {
		err := a.post(ctx, "/api/accounts/deviceauth/token", device, &approved)
		if err == nil {
			return approved, nil
		}
		if !refusedWith(err, http.StatusForbidden) && !refusedWith(err, http.StatusNotFound) && !errors.Is(err, ErrUnavailable) {
			return approved, fmt.Errorf("the login was not approved: %w", err)
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return approved, context.Cause(ctx)
		}
	}
}
