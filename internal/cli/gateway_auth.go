package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"nacre/internal/config"
	"nacre/internal/llm"
	"nacre/internal/llm/codex"
	"nacre/internal/visible"
)

func (a *app) gatewayAuthCommand() *cobra.Command {
	login := &cobra.Command{
		Use: "login --device-code", Short: "Sign in to ChatGPT, with a code that you type into any browser", Args: cobra.NoArgs,
		RunE: a.codexLogin,
	}
	login.Flags().Bool("device-code", false, "Sign in with a code, which is the only way.")
	status := &cobra.Command{Use: "status", Short: "Describe the login in use, as JSON", Args: cobra.NoArgs, RunE: a.codexStatus}
	status.Flags().Bool("json", false, "Print JSON, which is the only form.")
	return group("auth", "Manage the login of the backend codex-oauth", login, status,
		&cobra.Command{
			Use: "import [FILE]", Short: "Take over Codex CLI's login, which must then sign in again", Args: cobra.MaximumNArgs(1),
			RunE: a.codexImport,
		},
		&cobra.Command{Use: "logout", Short: "Delete nacre's own login, and never Codex CLI's", Args: cobra.NoArgs, RunE: a.codexLogout},
	)
}

func (a *app) codexAccount() *codex.Account {
	return llm.CodexAccount(codex.FromEnvironment(config.Codex{LoginFile: a.dirs.CodexLoginFile()}))
}

func (a *app) codexLogin(cmd *cobra.Command, _ []string) error {
	err := a.codexAccount().Login(cmd.Context(), func(address, code string) {
		say("open %s and enter the code %s\nwaiting for that, for up to 15 minutes", address, visible.Line(code))
	})
	if err == nil {
		say("signed in; the login is in %s", visible.Path(a.dirs.CodexLoginFile()))
	}
	return err
}

func (a *app) codexImport(cmd *cobra.Command, args []string) error {
	imported, err := a.codexAccount().Import(cmd.Context(), append(args, "")[0])
	switch from := visible.Path(imported.From); {
	case err != nil:
		return err
	case imported.Already:
		say("the login in %s was imported before, so nothing was changed", from)
	default:
		say("took over the login in %s, and left that file as it is", from)
	}
	if imported.Rotates {
		say("warning: Codex CLI must sign in again before you next use it, or one of the two will sign the other out; run: codex login")
	}
	return nil
}

func (a *app) codexStatus(*cobra.Command, []string) error {
	status, err := a.codexAccount().Status()
	switch {
	case err != nil:
		return err
	case !status.HasAccessToken:
		say("not signed in; %s", codex.Remedy)
	case status.ReadOnly && status.ExpiresAt != nil && status.ExpiresAt.Before(time.Now()):
		say("this login has expired, and nacre only reads its file; %s", codex.Remedy)
	}
	return printJSON(os.Stdout, status)
}

func (a *app) codexLogout(cmd *cobra.Command, _ []string) error {
	account := a.codexAccount()
	found, err := account.Logout(cmd.Context())
	switch {
	case err != nil:
		return err
	case found:
		say("signed out")
	default:
		say("nacre had no login of its own")
	}
	if status, _ := account.Status(); status.HasAccessToken {
		say("Codex CLI's login in %s stays, and the backend codex-oauth reads it", visible.Path(status.AuthFile))
	}
	return nil
}
