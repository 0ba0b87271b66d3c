package cli

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"nacre/internal/config"
	"nacre/internal/ingest"
	"nacre/internal/setup"
	"nacre/internal/source/histfile"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/store/journal"
	"nacre/internal/visible"
)

// finding is one line of doctor's report. The text of a fault ends with its remedy.
type finding struct {
	Status string `json:"status"` // ok, note or fault
	Check  string `json:"check"`
	Text   string `json:"text"`
}

// checkup collects the findings.
type checkup struct {
	dirs     config.Dirs
	ingester *ingest.Ingester // nil if the settings or the store do not open
	findings []finding
	// thorough reads every byte of the stores and indexes, which in large ones takes many seconds.
	thorough bool
}

// checks is the table, in the order of the report.
func checks() []func(*checkup) {
	return []func(*checkup){(*checkup).store, (*checkup).sources, (*checkup).hooks, (*checkup).recording, (*checkup).capture, (*checkup).output, (*checkup).threads, (*checkup).semantic, (*checkup).agents, (*checkup).agentHooks, (*checkup).model, (*checkup).assistant}
}

func (c *checkup) report(status, check, format string, args ...any) {
	c.findings = append(c.findings, finding{status, check, fmt.Sprintf(format, args...)})
}

func (c *checkup) ok(check, format string, args ...any)    { c.report("ok", check, format, args...) }
func (c *checkup) note(check, format string, args ...any)  { c.report("note", check, format, args...) }
func (c *checkup) fault(check, format string, args ...any) { c.report("fault", check, format, args...) }

func (a *app) doctorCommand() *cobra.Command {
	var asJSON, thorough bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the store, sources, hooks and agents, and give the remedy for each fault", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c := &checkup{dirs: a.dirs, thorough: thorough || isSmallStore(a.dirs)}
			for _, check := range checks() {
				check(c)
			}
			if c.ingester != nil {
				defer c.ingester.Close()
			}
			err := printing(func(out *bufio.Writer) error { return c.print(out, asJSON) })
			if err == nil && slices.ContainsFunc(c.findings, func(f finding) bool { return f.Status == "fault" }) {
				err = exitStatus(1)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print one JSON object a line.")
	cmd.Flags().BoolVar(&thorough, "thorough", false, "Read a store of over 8 MB from end to end too, for hidden damage.")
	return cmd
}

func isSmallStore(dirs config.Dirs) bool {
	info, err := os.Stat(store.Path(dirs))
	return err != nil || info.Size()+bulk.FileSize(dirs) <= 8<<20
}

func (c *checkup) print(out *bufio.Writer, asJSON bool) error {
	paint, styles := painter(), map[string]string{"ok": green, "note": dim, "fault": red}
	for _, f := range c.findings {
		if !asJSON {
			fmt.Fprintf(out, "%s %-12s %s\n", paint(styles[f.Status], fmt.Sprintf("%-5s", f.Status)), f.Check, visible.Text(f.Text))
		} else if err := printJSON(out, f); err != nil {
			return err
		}
	}
	return nil
}

func (c *checkup) store() {
	if _, err := config.Load(c.dirs); err != nil {
		c.fault("settings", "%v; nothing is recorded until that is corrected", err)
		return
	}
	ingester := ingest.New(c.dirs, ingest.Finish)
	ingester.Progress = showProgress
	err := ingester.Reload()
	if err == nil {
		if c.ingester = ingester; !c.thorough {
			_, err = ingester.FinishWork()
		} else if err = ingester.Store.Check(); err == nil {
			_, err = ingester.Maintain()
		}
	}
	if err == nil {
		err = ingester.Store.Read(func(tx *store.Tx) error {
			c.ok("store", "%s in %s", visible.Count(tx.CountRuns(), "run"), visible.Path(store.Path(c.dirs)))
			if !c.thorough {
				c.note("store", "it is large, so only parts were read; to look for damage in all of it, run: nacre doctor --thorough")
			}
			if ingester.HasUnapprovedPatterns(tx) {
				c.note("settings", "a new pattern has not been applied to stored text; run: nacre scrub apply")
			}
			return nil
		})
	}
	if err != nil {
		c.fault("store", "%v", err)
	}
	if info, err := os.Stat(c.dirs.Data); err == nil && info.Mode().Perm()&0o077 != 0 && c.dirs.Root == "" && runtime.GOOS != "windows" {
		c.fault("store", "other users can open %s; run: chmod 700 %[1]s", c.dirs.Data)
	}
}

func (c *checkup) sources() {
	if c.ingester == nil {
		return
	}
	files, _ := c.ingester.Followed() // the store's check has reported any failure
	for _, file := range files {
		switch stamp, _ := histfile.Stamp(file.Path); {
		case stamp == "":
			c.note("source", "%s does not exist; nacre keeps what it has read of it, and looks for it again", visible.Path(file.Path))
		case file.Problem != "":
			c.fault("source", "%s cannot be read: %s; repair it or move it away", visible.Path(file.Path), file.Problem)
		default:
			c.ok("source", "%s (%s)", visible.Path(file.Path), file.Format)
		}
	}
	if len(files) == 0 {
		c.note("source", "no history file is followed; to read one, run: nacre import FILE")
	}
}

func (c *checkup) hooks() {
	if runtime.GOOS == "windows" {
		return
	}
	binary := c.binary()
	for _, sh := range setup.ShellsInUse() {
		hooked, outdated := setup.HookedFiles(sh), setup.FilesToHook(sh, binary, c.dirs)
		switch {
		case len(hooked) == 0 && !setup.IsLoginShell(sh) && os.Getenv("SHELL") != "":
			c.note(sh.Name, "not hooked; to record it too, run: nacre hook install %s", sh.Name)
		case len(hooked) == 0:
			c.fault(sh.Name, "not hooked, so directories and exit statuses are not recorded; run: nacre hook install %s", sh.Name)
		case len(outdated) > 0:
			c.fault(sh.Name, "%s lacks the hook, or names another binary or store; run: nacre hook install %s", visible.Path(outdated[0]), sh.Name)
		default:
			c.ok(sh.Name, "hooked in %s", visible.Path(hooked[0]))
			if setup.IsLoginShell(sh) && os.Getenv("NACRE_SESSION") == "" {
				c.note(sh.Name, "this shell is not being recorded; open a new terminal")
			}
		}
	}
}

// binary is the one that hooks and agents should name.
func (c *checkup) binary() string {
	running, _ := setup.Self() // without it, every entry is reported as naming another
	if _, err := os.Stat(setup.LastingPath()); err == nil && setup.IsTemporary(running) {
		return setup.LastingPath()
	}
	return running
}

func (c *checkup) recording() {
	if since, cause, failing := journal.Failure(c.dirs); failing {
		c.fault("recording", "failing since %s, because %s; put that right (the data is in %s), and the next command clears this",
			visible.Time(since), cause, visible.Path(c.dirs.Data))
	}
	if c.ingester == nil {
		return
	}
	if since, paused := c.ingester.Policy.PausedSince(); paused {
		c.note("recording", "paused since %s; to go on, run: nacre resume", visible.Time(since))
	}
}

func (c *checkup) agents() {
	server := setup.Server{Binary: c.binary(), Dirs: c.dirs}
	found := setup.FoundAgents()
	for _, each := range found {
		for _, status := range setup.CheckMCP(each, server) {
			switch status.State {
			case setup.MCPRegistered:
				c.ok(each.Name, "connected in %s", visible.Path(status.Path))
			case setup.MCPAbsent, setup.MCPDisabled:
				c.note(each.Name, "%s", status.Fault)
			default:
				c.fault(each.Name, "%s", status.Fault)
			}
		}
	}
	if len(found) == 0 {
		c.note("agents", "none was found; to connect one, run: nacre mcp install AGENT")
	}
}
