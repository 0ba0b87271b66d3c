package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"nacre/internal/background"
	"nacre/internal/setup"
	"nacre/internal/source/agent"
	"nacre/internal/source/agent/hook"
	"nacre/internal/visible"
)

func (a *app) hookRecordCommand() *cobra.Command {
	return &cobra.Command{
		Use: "record AGENT", Short: "File the event on standard input; an agent's hook runs this", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			background.LeaveTerminal()
			found, err := findAgentHook(args[0])
			if err != nil {
				return err
			}
			return hook.Record(a.dirs, found.Name, os.Stdin)
		},
	}
}

func findAgentHook(name string) (agent.Hook, error) {
	for _, each := range agent.Hooks() {
		if each.Name == name {
			return each, nil
		}
	}
	hint := ""
	if other, err := agent.Find(name); err == nil && other.Transcripts.Roots != nil {
		hint = fmt.Sprintf(". To keep %s's commands, run: nacre config enable threads", other.Title)
	}
	return agent.Hook{}, usagef("no hook for %q; choose from %s%s", name, hookChoices(", "), hint)
}

func trustAdvice(each agent.Hook) string {
	return fmt.Sprintf("%s skips a new or changed hook until you trust it: start it, and trust the %d that run nacre when it asks, or under /hooks", each.Title, len(each.Events))
}

func (a *app) installAgentHook(each agent.Hook) error {
	binary, err := setup.Self()
	if err != nil {
		return err
	}
	server := setup.Server{Binary: binary, Dirs: a.dirs}
	changed, err := setup.InstallAgentHook(each, server)
	if err != nil {
		return err
	}
	if len(changed) == 0 {
		say("%s has the hook already", each.Name)
	} else {
		say("put the hook in %s; restart %s to start recording", changed[0], each.Title)
	}
	switch state, _ := setup.CheckAgentHook(each, server); {
	case state == setup.HookDisabled:
		say("the hook is turned off in %s's settings, and will not run until you turn it on", each.Title)
	case state == setup.HookUntrusted, each.TrustFile != "" && len(changed) > 0:
		say("%s", trustAdvice(each))
	}
	if setup.IsTemporary(binary) {
		say("%s is a temporary build, and nothing is recorded once it is gone; nacre setup makes a lasting copy", binary)
	}
	return nil
}

func uninstallAgentHook(each agent.Hook) error {
	changed, err := setup.UninstallAgentHook(each)
	for _, file := range changed {
		say("took the hook out of %s", file)
	}
	if err == nil && len(changed) == 0 {
		say("%s has no hook", each.Name)
	}
	return err
}

func (c *checkup) agentHooks() {
	server := setup.Server{Binary: c.binary(), Dirs: c.dirs}
	for _, each := range agent.Hooks() {
		file := visible.Path(setup.AgentHookFile(each))
		switch state, err := setup.CheckAgentHook(each, server); state {
		case setup.HookWorking:
			c.ok(each.Name, "hooked in %s", file)
		case setup.HookOutdated:
			c.fault(each.Name, "the hook in %s is out of date, or names another binary or store; run: nacre hook install %s", file, each.Name)
		case setup.HookUntrusted:
			c.fault(each.Name, "%s", trustAdvice(each))
		case setup.HookDisabled:
			c.note(each.Name, "the hook in %s is turned off in %s's settings", file, each.Title)
		case setup.HookUnparsable:
			c.fault(each.Name, "%s: %v; put that right, then run: nacre hook install %s", file, err, each.Name)
		case setup.HookAbsent:
			if each.Installed() && c.ingester != nil && !c.ingester.Config.Threads.Enabled {
				c.note(each.Name, "its commands are not recorded; to record them, run: nacre hook install %s", each.Name)
			}
		}
	}
}
