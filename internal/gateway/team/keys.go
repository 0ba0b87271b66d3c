package team

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"strings"
	"time"
	"unicode"
)

const (
	keyPrefix = "nacre_"
	idPrefix  = "key:" // no user's name has a colon
	// SharedUser is who the shared token's use is counted under.
	SharedUser = "shared"
)

// ErrUnknown does not repeat the name, which may be a key.
var ErrUnknown = errors.New("there is no such user or key; see: nacre gateway keys list")

// Limits are a user's, over all of their keys. Zero is no limit.
type Limits struct {
	Rate  int64 // chats a minute
	Quota int64 // input and output tokens a calendar month
}

// Change sets the limits that are not nil.
type Change struct{ Rate, Quota *int64 }

// Key is all that is known of a key, which does not include the key.
type Key struct {
	ID, User string
	Created  time.Time
	Revoked  time.Time // zero if it works
	Limits
}

// CheckName keeps names fit for logs and tables.
func CheckName(name string) error {
	const longest = 100
	odd := func(char rune) bool {
		return !unicode.IsLetter(char) && !unicode.IsDigit(char) && !unicode.IsMark(char) && !strings.ContainsRune("._-@+", char)
	}
	switch {
	case name == "" || len(name) > longest || strings.ContainsFunc(name, odd):
		return errors.New("a user's name is 1 to 100 bytes of letters, digits and . _ - @ +")
	case name == SharedUser || strings.HasPrefix(name, keyPrefix):
		return errors.New("the name " + SharedUser + " is kept for the shared token, and those that start with " + keyPrefix + " for keys")
	}
	return nil
}

func digestOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// AddKey makes a key, and its user if need be. The secret cannot be had again.
func (s *State) AddKey(user string, change Change) (key Key, secret string, err error) {
	if err := CheckName(user); err != nil {
		return Key{}, "", err
	}
	secret = keyPrefix + rand.Text()
	key = Key{ID: idPrefix + digestOf(secret)[:10], User: user, Created: s.now().Truncate(time.Second)}
	err = s.transact(func(q queries) error {
		if _, err := q.exec(`INSERT INTO nacre_users (name) VALUES ($1) ON CONFLICT DO NOTHING`, user); err != nil {
			return err
		}
		if key.Limits, err = q.changeLimits(user, change); err != nil {
			return err
		}
		_, err := q.exec(`INSERT INTO nacre_keys (id, digest, name, created) VALUES ($1, $2, $3, $4)`, key.ID, digestOf(secret), user, key.Created.UnixMilli())
		return err
	})
	return key, secret, err
}

// SetLimits gives the limits that the user now has.
func (s *State) SetLimits(user string, change Change) (limits Limits, err error) {
	err = s.transact(func(q queries) error {
		limits, err = q.changeLimits(user, change)
		return err
	})
	return limits, err
}

// changeLimits also locks the user's row until the transaction ends.
func (q queries) changeLimits(user string, change Change) (limits Limits, err error) {
	err = q.row(`UPDATE nacre_users SET rate = COALESCE($2, rate), quota = COALESCE($3, quota) WHERE name = $1 RETURNING rate, quota`,
		user, change.Rate, change.Quota).Scan(&limits.Rate, &limits.Quota)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrUnknown
	}
	return limits, err
}

// Keys lists every key, by user and age.
func (s *State) Keys() ([]Key, error) {
	return list(s, func(key *Key) []any {
		return []any{&key.ID, &key.User, moment{&key.Created}, moment{&key.Revoked}, &key.Rate, &key.Quota}
	}, `SELECT id, name, created, revoked, rate, quota FROM nacre_keys JOIN nacre_users USING (name) ORDER BY name, created, id`)
}

// moment reads Unix milliseconds, and leaves the zero time for NULL.
type moment struct{ *time.Time }

func (m moment) Scan(value any) error {
	if milliseconds, ok := value.(int64); ok {
		*m.Time = time.UnixMilli(milliseconds).Truncate(time.Second)
	}
	return nil
}

// Revoke takes a key's id, the key itself, or a user's name for all of theirs. It gives the ids of those keys.
func (s *State) Revoke(which string) ([]string, error) {
	ids, err := list(s, func(id *string) []any { return []any{id} },
		`UPDATE nacre_keys SET revoked = COALESCE(revoked, $3) WHERE id = $1 OR name = $1 OR digest = $2 RETURNING id`,
		publicPart(which), digestOf(which), s.now().UnixMilli())
	if err == nil && len(ids) == 0 {
		err = ErrUnknown
	}
	return ids, err
}

// publicPart keeps a key itself from the database, whose log may show arguments.
func publicPart(which string) string {
	if strings.HasPrefix(which, keyPrefix) {
		return ""
	}
	return which
}

func (s *State) hasKeys() (found bool, err error) {
	err = s.use(func(q queries) error { return q.row(`SELECT EXISTS (SELECT 1 FROM nacre_keys)`).Scan(&found) })
	return found, err
}

// holder fails with sql.ErrNoRows for a key that does not work.
func (s *State) holder(secret string) (user string, limits Limits, err error) {
	err = s.use(func(q queries) error {
		return q.row(`SELECT name, rate, quota FROM nacre_keys JOIN nacre_users USING (name) WHERE digest = $1 AND revoked IS NULL`,
			digestOf(secret)).Scan(&user, &limits.Rate, &limits.Quota)
	})
	return user, limits, err
}
