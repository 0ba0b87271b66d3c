package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"nacre/internal/config"
	"nacre/internal/gateway/team"
	"nacre/internal/visible"
)

func (a *app) gatewayKeysCommand() *cobra.Command {
	return group("keys", "Give each member of a team a key and limits", a.keysAddCommand(), a.keysListCommand(), a.keysLimitCommand(), &cobra.Command{
		Use: "revoke ID|USER", Short: "Stop one key, or all of a user's, on every replica at once", Args: cobra.ExactArgs(1),
		RunE: a.withTeam(func(state *team.State, args []string) error {
			ids, err := state.Revoke(args[0])
			if err == nil {
				say("revoked %s", strings.Join(ids, ", "))
			}
			return err
		}),
	})
}

// withTeam makes the body of a command that works on the gateway's state.
func (a *app) withTeam(work func(state *team.State, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		cfg, err := config.Load(a.dirs)
		if err != nil {
			return err
		}
		state, err := team.OpenState(a.dirs.GatewayFile(), cfg.Gateway.DatabaseURL)
		if err != nil {
			return err
		}
		return errors.Join(work(state, args), state.Close())
	}
}

func addLimitFlags(cmd *cobra.Command, change *team.Change) {
	into := func(limit **int64) func(string) error {
		return func(text string) error {
			number, err := strconv.ParseUint(text, 10, 62)
			if err != nil {
				return errors.New("it takes a whole number, or 0 for no limit")
			}
			*limit = new(int64(number))
			return nil
		}
	}
	cmd.Flags().Func("rate", "Allow the user `N` requests a minute; 0 is no limit.", into(&change.Rate))
	cmd.Flags().Func("quota", "Allow the user `N` tokens a calendar month, input and output together; 0 is no limit.", into(&change.Quota))
}

func (a *app) keysAddCommand() *cobra.Command {
	var change team.Change
	var asJSON bool
	cmd := &cobra.Command{
		Use: "add USER", Short: "Print a new key for a user, once; only its hash is kept",
		Example: "  nacre gateway keys add ci --rate 30 --quota 5000000",
		Args:    cobra.MatchAll(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) error { return team.CheckName(args[0]) }),
		RunE: a.withTeam(func(state *team.State, args []string) error {
			key, secret, err := state.AddKey(args[0], change)
			if err != nil {
				return err
			}
			say("added %s for %s (%s) in %s\nit is shown only now; its holder runs: atuin config set ai.api_token KEY", key.ID, key.User, limitsText(key.Limits), state)
			if fields := keyJSON(key); asJSON {
				fields["key"] = secret
				return printJSON(os.Stdout, fields)
			}
			_, err = fmt.Println(secret)
			return err
		}),
	}
	addLimitFlags(cmd, &change)
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print the key and its id as JSON.")
	return cmd
}

func (a *app) keysLimitCommand() *cobra.Command {
	var change team.Change
	cmd := &cobra.Command{
		Use: "limit USER", Short: "Change a user's rate limit or quota", Args: cobra.ExactArgs(1),
		RunE: a.withTeam(func(state *team.State, args []string) error {
			limits, err := state.SetLimits(args[0], change)
			if err == nil {
				say("%s has %s", args[0], limitsText(limits))
			}
			return err
		}),
	}
	addLimitFlags(cmd, &change)
	cmd.MarkFlagsOneRequired("rate", "quota")
	return cmd
}

func (a *app) keysListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "list", Short: "List the keys' ids, users and limits", Args: cobra.NoArgs,
		RunE: a.withTeam(func(state *team.State, _ []string) error {
			keys, err := state.Keys()
			if err == nil && len(keys) == 0 {
				say("there are no keys in %s; add one with: nacre gateway keys add USER", state)
			}
			return errors.Join(err, printTable(keys, asJSON, keyJSON, "ID\tUSER\tRATE\tQUOTA\tCREATED\tREVOKED", func(key team.Key) []any {
				revoked := "-"
				if !key.Revoked.IsZero() {
					revoked = visible.Time(key.Revoked)
				}
				return []any{key.ID, key.User, unlessZero(key.Rate), unlessZero(key.Quota), visible.Time(key.Created), revoked}
			}))
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print one JSON object a line.")
	return cmd
}

func keyJSON(key team.Key) map[string]any {
	return map[string]any{
		"id": key.ID, "user": key.User, "rate": unlessZero(key.Rate), "quota": unlessZero(key.Quota),
		"created": key.Created.Format(time.RFC3339), "revoked": unlessZero(key.Revoked),
	}
}

func limitsText(limits team.Limits) string {
	rate, quota := "no rate limit", "no quota"
	if limits.Rate > 0 {
		rate = visible.Count(int(limits.Rate), "request") + " a minute"
	}
	if limits.Quota > 0 {
		quota = visible.Count(int(limits.Quota), "token") + " a month"
	}
	return rate + " and " + quota
}

// unlessZero gives nil for a value that stands for none.
func unlessZero[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}
