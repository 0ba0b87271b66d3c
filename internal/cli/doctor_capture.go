package cli

import (
	"os"
	"slices"

	"nacre/internal/config"
	"nacre/internal/source/terminal"
	"nacre/internal/source/terminal/process"
	"nacre/internal/store/capture"
)

// capture tells whether the shell that doctor was typed in has a recorder.
func (c *checkup) capture() {
	if settings, err := config.Load(c.dirs); err != nil || !settings.Output.Enabled {
		return
	}
	panes, err := capture.Panes(c.dirs, terminal.Alive)
	if err != nil {
		c.fault("capture", "%v; remove that directory", err)
		return
	}
	all := process.All()
	for _, pane := range panes {
		if !terminal.Alive(pane) || !slices.ContainsFunc(process.Family(all, pane.Pid), func(p process.Process) bool { return p.Pid == os.Getpid() }) {
			continue
		}
		if pane.Held {
			c.ok("capture", "this terminal's output is kept, as pane %s", pane.ID)
		} else {
			c.note("capture", "this terminal's output is not kept; open a new one, and if that does not help, "+
				"move nacre's line to the top of the rc file and see that tmux has no pipe-pane of its own")
		}
		return
	}
}
