package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"nacre/internal/gateway/team"
)

const monthLayout = "2006-01"

type usageOptions struct {
	month, by string
	asJSON    bool
}

func (a *app) gatewayUsageCommand() *cobra.Command {
	var o usageOptions
	cmd := &cobra.Command{
		Use: "usage [USER]", Short: "Show each user's requests and tokens in a month", Args: cobra.MaximumNArgs(1),
		RunE: a.withTeam(func(state *team.State, args []string) error { return o.print(state, append(args, "")[0]) }),
	}
	cmd.Flags().StringVar(&o.month, "month", "", "The month in UTC, as `YYYY-MM`. Default this one.")
	cmd.Flags().StringVar(&o.by, "by", "user", "Give a line for each user, or for each `model` or day of a user.")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "Print one JSON object a line.")
	return cmd
}

func (o usageOptions) print(state *team.State, user string) error {
	if o.month == "" {
		o.month = time.Now().UTC().Format(monthLayout)
	}
	month, err := time.Parse(monthLayout, o.month)
	if err != nil {
		return usagef("--month takes a year and a month, such as %s", time.Now().Format(monthLayout))
	}
	lines, err := state.Usage(user, month, o.by)
	switch {
	case errors.Is(err, team.ErrGrouping):
		return usagef("--by: %w", err)
	case err != nil:
		return err
	case len(lines) == 0:
		say("%s holds no such usage for %s", state, o.month)
	}
	heading := "USER\t"
	if o.by != "user" {
		heading += strings.ToUpper(o.by) + "\t"
	}
	return printTable(lines, o.asJSON, func(u team.Usage) map[string]any {
		return map[string]any{
			"user": u.User, o.by: u.Part, "month": o.month, "requests": u.Requests, "failed": u.Failed,
			"input_tokens": u.Input, "output_tokens": u.Output, "cached_tokens": u.Cached, "quota": unlessZero(u.Quota),
		}
	}, heading+"REQUESTS\tFAILED\tINPUT\tCACHED\tOUTPUT\tTOTAL\tQUOTA", func(u team.Usage) []any {
		cells := []any{u.User}
		if o.by != "user" {
			cells = append(cells, u.Part)
		}
		return append(cells, u.Requests, u.Failed, u.Input, u.Cached, u.Output, u.Input+u.Output, unlessZero(u.Quota))
	})
}
