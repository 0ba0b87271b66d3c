package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/config"
	"nacre/internal/ingest"
	"nacre/internal/setup"
	"nacre/internal/source/agent"
	"nacre/internal/source/histfile"
	"nacre/internal/source/shell"
	"nacre/internal/visible"
)

func (a *app) setupCommand() *cobra.Command {
	var yes, undo bool
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Import your history, hook your shells and connect your agents",
		Long: `Shows what it found and asks once, then imports your history, hooks your shells
and connects your agents. Running it again is safe. --yes turns on nothing optional.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if undo {
				return a.undoSetup(yes)
			}
			return a.setUp(yes)
		},
	}
	addYesFlag(cmd, &yes)
	cmd.Flags().BoolVar(&undo, "undo", false, "Remove all that setup added, but keep the data.")
	return cmd
}

// setupPlan is what setup found to do.
type setupPlan struct {
	running, binary string // they differ if the running one is temporary
	histories       []histfile.Found
	shells          []shell.Shell
	agents          []agent.Agent
}

func planSetup(cfg config.Config) (plan setupPlan, err error) {
	if plan.running, err = setup.Self(); err != nil {
		return plan, err
	}
	if plan.binary = plan.running; setup.IsTemporary(plan.running) {
		plan.binary = setup.LastingPath()
	}
	if cfg.History.Discover {
		plan.histories = histfile.Discover()
	}
	if runtime.GOOS != "windows" {
		plan.shells = setup.ShellsInUse()
	}
	plan.agents = setup.FoundAgents()
	return plan, nil
}

func (p setupPlan) show(dirs config.Dirs) {
	row := func(action, name string, paths ...string) {
		for i, path := range paths {
			paths[i] = visible.Path(path)
		}
		fmt.Fprintf(os.Stderr, "  %-8s %-15s %s\n", action, name, strings.Join(paths, ", "))
	}
	fmt.Fprintln(os.Stderr, "Setup will:")
	if p.binary != p.running {
		row("install", "nacre", p.binary)
	}
	for _, history := range p.histories {
		row("import", history.Format, history.Path)
	}
	for _, sh := range p.shells {
		if files := setup.FilesToHook(sh, p.binary, dirs); len(files) > 0 {
			row("hook", sh.Name, files...)
		}
	}
	for _, each := range p.agents {
		row("connect", each.Name, setup.MCPFiles(each)...)
	}
	row("keep", "your data in", dirs.Data)
	if len(p.agents) == 0 {
		fmt.Fprintln(os.Stderr, "No coding agent was found; to connect one later, run: nacre mcp install AGENT")
	}
	fmt.Fprintln(os.Stderr, "Secrets are masked before anything is stored. To take it all back: nacre setup --undo")
}

func (a *app) setUp(yes bool) error {
	cfg, err := config.Load(a.dirs)
	if err != nil {
		return err
	}
	plan, err := planSetup(cfg)
	if err != nil {
		return err
	}
	plan.show(a.dirs)
	if err := confirm(yes, "Go ahead?", true); err != nil {
		return err
	}
	if plan.binary != plan.running {
		if changed, err := setup.InstallSelf(plan.running); err != nil {
			return err
		} else if changed {
			fmt.Println("installed", visible.Path(plan.binary))
		}
	}
	// One step's failure leaves the others worth doing.
	failures := []error{a.withIngester(func(ingester *ingest.Ingester) error { return importFiles(ingester, nil, "", true) })}
	for _, sh := range plan.shells {
		changed, err := setup.InstallShellHook(sh, plan.binary, a.dirs)
		reportFiles(sh.Name, "hooked in", changed)
		failures = append(failures, err)
	}
	failures = append(failures,
		connectAgents(plan.agents, setup.Server{Binary: plan.binary, Dirs: a.dirs}),
		a.settleCtrlR(plan.shells, yes),
		a.offerFeatures(cfg, yes),
		a.offerAssistant(cfg, yes))
	if dir := filepath.Dir(plan.binary); plan.binary != plan.running && !slices.Contains(filepath.SplitList(os.Getenv("PATH")), dir) {
		say("to run nacre by name, add %s to your PATH", visible.Path(dir))
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	say("done; open a new terminal to start recording")
	return nil
}

func reportFiles(name, what string, files []string) {
	for _, file := range files {
		fmt.Printf("%s: %s %s\n", name, what, visible.Path(file))
	}
}

// settleCtrlR takes the key from another program only if the user says so.
func (a *app) settleCtrlR(shells []shell.Shell, yes bool) (err error) {
	const key = "picker.ctrl_r"
	owner := setup.CtrlROwner(shells)
	if owner == "" || setup.Chosen(a.dirs, key) {
		return nil
	}
	take := false
	if !yes {
		if take, err = ask(owner+" has Ctrl-R now. Give it to nacre?", true); err != nil {
			return err
		}
	}
	if !take {
		say("%s keeps Ctrl-R; to give it to nacre, run: nacre config set %s true", owner, key)
	}
	return setup.Choose(a.dirs, key, func() error { return setup.SetSetting(a.dirs, key, strconv.FormatBool(take)) })
}

// offerFeatures asks about each feature that is off, or with --yes only names it.
func (a *app) offerFeatures(cfg config.Config, yes bool) error {
	for _, f := range features() {
		if key, err := cfg.Key(f.key()); err != nil || key.Value() == true {
			continue
		}
		if yes {
			say("optional: %s Run: nacre config enable %s", f.offer, f.name)
			continue
		}
		wanted, err := ask(f.offer+" Turn it on?", false)
		if wanted {
			err = setup.Choose(a.dirs, f.key(), func() error { return a.enable(f) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// undoSetup asks only on a terminal: it destroys nothing that setup cannot put back.
func (a *app) undoSetup(yes bool) error {
	if err := confirm(yes || !isTerminal(os.Stdin), "Unhook your shells and agents, and disconnect the agents? Your data stays.", true); err != nil {
		return err
	}
	var failures []error
	for _, sh := range shell.All() {
		changed, err := setup.UninstallShellHook(sh)
		reportFiles(sh.Name, "unhooked in", changed)
		reportFiles(sh.Name, "still has a line of your own in", setup.HookedFiles(sh))
		failures = append(failures, err)
	}
	for _, each := range agent.Hooks() {
		changed, err := setup.UninstallAgentHook(each)
		reportFiles(each.Name, "unhooked in", changed)
		failures = append(failures, err)
	}
	failures = append(failures, disconnectAgents(setup.ConnectedAgents()))
	settings, err := setup.UndoChoices(a.dirs)
	for _, name := range settings {
		fmt.Println("unset", name)
	}
	removed, errSelf := setup.UninstallSelf()
	if removed {
		fmt.Println("removed", visible.Path(setup.LastingPath()))
	}
	say("your data is still in %s and %s; terminals that are open go on recording until you close them", visible.Path(a.dirs.Data), visible.Path(a.dirs.Cache))
	return errors.Join(append(failures, err, errSelf)...)
}
