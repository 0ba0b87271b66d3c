package gateway

import (
	"context"
	"net/http"
	"time"

	"nacre/internal/llm"
)

// Accounts knows who may use the gateway. It is safe for concurrent use, as is
// each Account. A [Failure] from either reaches the client as it is; any other
// error is logged, and the client is told only the request's id.
type Accounts interface {
	// Open reports whether a caller with no token is served. The gateway then stays on loopback.
	Open() bool
	// Find gives the account of a bearer token, which may be empty, or else [Unauthorized].
	Find(ctx context.Context, token string) (Account, error)
}

// Account is one caller, for one request.
type Account interface {
	// Name goes in the log.
	Name() string
	// Admit says whether a chat may start. If it may, Record follows exactly once.
	Admit(ctx context.Context, chat Chat) error
	// Record is called before the chat's last event is sent, also if it failed or the client left.
	Record(ctx context.Context, chat Chat) error
	Credits(ctx context.Context) (Credits, error)
	// HasQuota reports whether Credits has a limit, for Atuin to draw after each chat.
	HasQuota() bool
}

// Chat is what is known of one request. It holds none of the conversation.
type Chat struct {
	RequestID string
	Model     string // its alias
	Bytes     int    // of the request's body

	// The rest is set for Record.
	Outcome    string // OK, or the code of the failure
	Usage      llm.Usage
	FirstToken time.Duration // zero if there was none
	Duration   time.Duration
}

// OK is the outcome of a chat that ended well.
const OK = "ok"

// Credits is an account's use in this period, as Atuin shows it.
type Credits struct {
	Period   string    `json:"period"`
	ResetsAt time.Time `json:"resets_at"`
	Requests Allowance `json:"requests"`
	Input    Allowance `json:"input"`
	Output   Allowance `json:"output"`
}

// Allowance counts requests or tokens.
type Allowance struct {
	Used  int64 `json:"used"`
	Limit int64 `json:"limit"`
}

// Unlimited is the limit of an allowance that has none.
const Unlimited = -1

// MonthlyCredits are unused and unlimited, and last for the calendar month (UTC) that holds now.
func MonthlyCredits(now time.Time) Credits {
	year, month, _ := now.UTC().Date()
	free := Allowance{Limit: Unlimited}
	return Credits{"calendar_monthly", time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC), free, free, free}
}

// Unauthorized is the failure for a token that belongs to nobody.
func Unauthorized() *Failure {
	return &Failure{Status: http.StatusUnauthorized, Code: "unauthorized", Message: "the token is missing or wrong; run: atuin config set ai.api_token TOKEN"}
}
