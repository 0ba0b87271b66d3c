package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/project"
	"nacre/internal/setup"
	"nacre/internal/source/agent"
	"nacre/internal/visible"
)

// agentChoice is how install and uninstall are told which agents to work on.
type agentChoice struct{ yes, project bool }

func (a *app) mcpInstallCommands() []*cobra.Command {
	var choice agentChoice
	var onlyPrint bool
	install := choice.command("install", "Connect coding agents to nacre", "With no name, lists the agents that it finds and asks once.")
	install.Example = "  nacre mcp install\n  nacre mcp install codex\n  nacre mcp install --print"
	install.Flags().BoolVar(&onlyPrint, "print", false, "Change nothing, and print the entry to add by hand.")
	install.RunE = func(_ *cobra.Command, names []string) error {
		agents, err := choice.named(names)
		if err != nil {
			return err
		}
		binary, err := setup.Self()
		if err != nil {
			return err
		}
		server := setup.Server{Binary: binary, Dirs: a.dirs}
		if onlyPrint {
			return printSnippets(agents, server)
		}
		return choice.install(agents, server)
	}
	uninstall := choice.command("uninstall", "Disconnect coding agents from nacre", "With no name, lists the agents that are connected and asks once.")
	uninstall.RunE = func(_ *cobra.Command, names []string) error {
		agents, err := choice.named(names)
		if err != nil {
			return err
		}
		return choice.uninstall(agents)
	}
	return []*cobra.Command{install, uninstall}
}

func (c *agentChoice) command(name, short, more string) *cobra.Command {
	cmd := &cobra.Command{
		Use:       name + " [AGENT...]",
		Short:     short,
		Long:      fmt.Sprintf("%s.\n%s\n\nAgents: %s.", short, more, strings.Join(agent.Names(), ", ")),
		ValidArgs: agent.Names(),
	}
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "Go ahead without asking.")
	cmd.Flags().BoolVar(&c.project, "project", false, "Use this project's .mcp.json instead of your own settings.")
	return cmd
}

// named gives the agents that the command line names, if any.
func (c *agentChoice) named(names []string) ([]agent.Agent, error) {
	var agents []agent.Agent
	for _, name := range names {
		found, err := agent.Find(name)
		if err != nil {
			return nil, usageError{err}
		}
		agents = append(agents, found)
	}
	if !c.project {
		return agents, nil
	}
	if slices.ContainsFunc(names, func(name string) bool { return name != "claude-code" }) {
		return nil, usagef("--project is for .mcp.json, Claude Code's file; for another agent's project settings, use --print")
	}
	dir, err := os.Getwd()
	return []agent.Agent{agent.Project(project.Find(dir).Worktree)}, err
}

func (c *agentChoice) install(agents []agent.Agent, server setup.Server) error {
	if len(agents) == 0 {
		if agents = setup.FoundAgents(); len(agents) == 0 {
			say("found no agent's settings; name one of %s, or use --print", strings.Join(agent.Names(), ", "))
			return nil
		}
		listAgents("Found:", agents, setup.MCPFiles)
		if err := confirm(c.yes, "Let them read your history through nacre?", true); err != nil {
			return err
		}
	}
	err := connectAgents(agents, server)
	if setup.IsTemporary(server.Binary) {
		say("%s is a temporary build, and agents will fail once it is gone; nacre setup makes a lasting copy", server.Binary)
	}
	return err
}

func (c *agentChoice) uninstall(agents []agent.Agent) error {
	if len(agents) == 0 {
		if agents = setup.ConnectedAgents(); len(agents) == 0 {
			say("no agent is connected")
			return nil
		}
		listAgents("Connected:", agents, setup.RegisteredFiles)
		if err := confirm(c.yes, "Disconnect them?", true); err != nil {
			return err
		}
	}
	return disconnectAgents(agents)
}

func listAgents(heading string, agents []agent.Agent, files func(agent.Agent) []string) {
	fmt.Fprintln(os.Stderr, heading)
	for _, each := range agents {
		fmt.Fprintf(os.Stderr, "  %-15s %s\n", each.Name, visible.Line(strings.Join(files(each), ", ")))
	}
}

func connectAgents(agents []agent.Agent, server setup.Server) error {
	return changeAgents(agents, "connected in", "already connected", func(each agent.Agent) ([]string, error) {
		return setup.InstallMCP(each, server)
	})
}

func disconnectAgents(agents []agent.Agent) error {
	return changeAgents(agents, "removed from", "not connected", setup.UninstallMCP)
}

// changeAgents reports on each agent and says which to restart. One's failure does not stop the rest.
func changeAgents(agents []agent.Agent, done, unchanged string, change func(agent.Agent) ([]string, error)) error {
	var restart, failed []string
	for _, each := range agents {
		files, err := change(each)
		if len(files) > 0 {
			fmt.Printf("%s: %s %s\n", each.Name, done, visible.Line(strings.Join(files, ", ")))
			restart = append(restart, each.Title)
		} else if err == nil {
			fmt.Printf("%s: %s\n", each.Name, unchanged)
		}
		if err != nil {
			say("%s", err)
			failed = append(failed, each.Name)
		}
	}
	if len(restart) > 0 {
		say("for this to take effect, restart %s", strings.Join(restart, ", "))
	}
	if len(failed) > 0 {
		return fmt.Errorf("failed for %s", strings.Join(failed, ", "))
	}
	return nil
}

func printSnippets(agents []agent.Agent, server setup.Server) error {
	if len(agents) == 0 {
		agents = []agent.Agent{{MCP: agent.Generic()}}
	}
	for _, each := range agents {
		snippet, err := server.Snippet(each.MCP)
		if err != nil {
			return err
		}
		fmt.Print(snippet)
	}
	return nil
}
