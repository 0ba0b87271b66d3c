// Package pane finds the live terminals and reads them: those that a recorder or
// a hook keeps in files, and the other panes of tmux.
package pane

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"nacre/internal/config"
	"nacre/internal/privacy"
	"nacre/internal/project"
	"nacre/internal/source/terminal"
	"nacre/internal/source/terminal/process"
	"nacre/internal/source/terminal/tmux"
	"nacre/internal/store/capture"
	"nacre/internal/timeline"
)

// The statuses.
const (
	Working = "working" // it printed lately
	Running = "running"
	Dormant = "dormant" // at a prompt
	Exited  = "exited"
)

// The kinds.
const (
	Terminal = "terminal"
	Agent    = "agent"
	Command  = "command" // started straight into one
)

const lately = 3 * time.Second

// Pane is a terminal as it is now. Its text is scrubbed, and empty where unknown or hidden.
type Pane struct {
	ID, Status, Kind string
	Agent            string // its name, for that kind
	Dir, Project     string
	Startup          string
	Command          string // the one that is running
	Run              timeline.ID
	Since            time.Time // when that started
	Ports            []int
	Exit             timeline.Optional
	FullScreen       bool
	Tmux             string // tmux's name for it, such as %3
	// NoText says why it cannot be read, if so.
	NoText string

	filed  capture.FiledPane
	server tmux.Server
	direct bool // its text comes from tmux, not from a recorder
}

// Finder looks at the panes by the settings in force when it was made.
type Finder struct {
	dirs  config.Dirs
	rules *terminal.Rules
}

// NewFinder loads the settings.
func NewFinder(dirs config.Dirs) (*Finder, error) {
	rules, err := terminal.LoadRules(dirs)
	return &Finder{dirs, rules}, err
}

// List gives the panes by project, the live ones first.
func (f *Finder) List() ([]Pane, error) {
	filed, err := capture.Panes(f.dirs, terminal.Alive)
	if err != nil {
		return nil, err
	}
	all := process.All()
	var panes []Pane
	for _, each := range filed {
		panes = append(panes, f.fromFiles(each, all))
	}
	if f.rules.Output.Enabled {
		for _, server := range terminal.TmuxServers(f.dirs) {
			found, _ := server.Panes() // a socket outlives its server
			for _, each := range found {
				panes = f.addTmux(panes, server, each, all)
			}
		}
	}
	for i := range panes {
		if p := &panes[i]; p.Dir != "" {
			p.Project = f.rules.Scrubber.Name(cmp.Or(project.Find(p.Dir).Root, p.Dir)).String()
		}
	}
	rank := func(p Pane) int { return slices.Index([]string{Exited}, p.Status) }
	slices.SortFunc(panes, func(a, b Pane) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Project, b.Project), cmp.Compare(a.ID, b.ID))
	})
	return panes, nil
}

func (f *Finder) fromFiles(filed capture.FiledPane, all []process.Process) Pane {
	scrubber := f.rules.Scrubber
	p := Pane{
		ID: filed.ID, Kind: Terminal, Status: Dormant, filed: filed, Exit: filed.Exit, FullScreen: filed.FullScreen,
		Dir: f.rules.Dir(filed.Dir).String(), Startup: scrubber.Command(filed.Startup).String(),
	}
	alive := terminal.Alive(filed) && !filed.Closed
	var family []process.Process
	if alive {
		family = process.Family(all, filed.Pid)
	}
	if filed.Token == "" && len(family) > 0 {
		p.Startup = scrubber.Command(terminal.Words(process.StartOf(filed.Pid).Args)).String()
	}
	entry, shown := capture.ReadEntry(f.dirs, filed.ID, filed.Run)
	if filed.OneRun {
		p.Kind, p.Startup = Command, scrubber.Command(entry.Command).String()
	}
	switch {
	case !alive:
		p.Status, p.FullScreen = Exited, false
	case filed.Busy && time.Since(filed.Printed) < lately:
		p.Status = Working
	case filed.Busy, filed.Token == "" && len(family) > 0 && hasJob(family[0]):
		p.Status = Running
	}
	if shown && alive && filed.Busy {
		p.Command, p.Run, p.Since = scrubber.Command(entry.Command).String(), entry.Run, entry.Started
	}
	if p.Command != "" || p.Status == Dormant {
		p.describe(family)
	}
	if !f.rules.Output.Enabled {
		p.NoText = "output is not kept; the user can turn that on with: nacre config enable output"
	} else if filed.Token == "" {
		p.NoText = "no recorder is attached: the shell is older than the setting, is a program's own, or has a tmux pipe of the user's"
	}
	return p
}

// hasJob reports whether a shell has handed its terminal to a command.
func hasJob(shell process.Process) bool {
	return shell.Foreground > 0 && shell.Foreground != shell.Group
}

// describe adds what the processes tell.
func (p *Pane) describe(family []process.Process) {
	p.Ports = process.Ports(family)
	if p.Agent = agentIn(p.Command, family); p.Agent != "" {
		p.Kind = Agent
	}
}

func exitOf(pane tmux.Pane) timeline.Optional {
	if status, err := strconv.ParseInt(pane.Status, 10, 64); err == nil {
		return timeline.Some(status)
	}
	if pane.Dead { // tmux can miss a child's end, until the next one's
		if status, ok := process.Uncollected(pane.Pid); ok {
			return timeline.Some(int64(status))
		}
	}
	return timeline.Optional{}
}

// addTmux adds a pane of tmux, or what it tells of one that is listed already.
func (f *Finder) addTmux(panes []Pane, server tmux.Server, found tmux.Pane, all []process.Process) []Pane {
	family := process.Family(all, found.Pid)
	exit := exitOf(found)
	listed := false
	for i := range panes {
		p := &panes[i]
		if found.Dead && p.filed.Pid == found.Pid {
			p.Status, p.Exit, p.Command, p.Run, p.Tmux, listed = Exited, exit, "", 0, found.ID, true
		} else if p.Status != Exited && slices.ContainsFunc(family, func(member process.Process) bool { return member.Pid == p.filed.Pid }) {
			p.Tmux, listed = found.ID, true
		}
	}
	if listed {
		return panes
	}
	// A recorder that lost its pipe has ended, though its shell has not.
	others := slices.DeleteFunc(panes, func(p Pane) bool {
		return slices.ContainsFunc(family, func(member process.Process) bool {
			return member.Pid == p.filed.Pid && member.Born == p.filed.Born && !p.filed.OneRun
		})
	})
	displaced := len(others) < len(panes)
	panes = others

	p := Pane{
		ID: terminal.PaneID(server.Socket+found.ID, process.Process{Pid: found.Pid}), Kind: Command, Status: Running,
		Dir: f.rules.Dir(found.Dir).String(), Tmux: found.ID, FullScreen: found.FullScreen, server: server, direct: true,
	}
	isShell := func(member process.Process) bool {
		return (member.Pid == found.Pid || member.Pid == member.Foreground) && privacy.IsShell(process.StartOf(member.Pid).Args)
	}
	if found.Dead {
		p.Status, p.Exit = Exited, exit
	} else if time.Since(found.Active) < lately && found.Alone {
		p.Status = Working
	}
	started := time.Now()
	if len(family) > 0 {
		started = family[0].Started()
	}
	withheld := terminal.Withholds(found.Startup)
	switch {
	case f.rules.Hides(found.Startup, found.Dir, started):
		p.NoText = "its command is hidden"
		return append(panes, p)
	case found.Startup == "" || withheld == capture.OpensShell || slices.ContainsFunc(family, isShell):
		p.Kind, p.NoText = Terminal, "it is a shell without nacre's hook, whose hidden commands cannot be told apart"
		if displaced {
			p.NoText = "no recorder is attached: tmux's pipe-pane has closed its pipe, or given it to the user"
		}
		if len(family) > 0 && isShell(family[0]) && !hasJob(family[0]) {
			p.Status = Dormant
		}
	case withheld != "":
		p.NoText = "its output is withheld, because " + string(withheld)
	}
	if p.Startup = f.rules.Scrubber.Command(found.Startup).String(); p.Kind == Command && !found.Dead {
		p.Command, p.Since = p.Startup, started
	}
	p.describe(family)
	return append(panes, p)
}
