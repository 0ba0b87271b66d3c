package shell

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/source/terminal"
	"nacre/internal/timeline"
)

// notePane keeps the pane of a shell that has no recorder.
func notePane(dirs config.Dirs, m message) error {
	pid, _ := strconv.Atoi(os.Getenv("NACRE_SHELL"))
	if pid == 0 {
		return nil
	}
	rules, err := terminal.LoadRules(dirs)
	if err != nil {
		return err
	}
	report := terminal.Report{Pid: pid, Session: m.session, Number: m.number}
	report.Dir, _ = os.Getwd() // the shell's, from which this process was forked
	// A line that the hook hides is never followed by an end.
	if report.Busy = !m.hide; !m.isHidden(rules) {
		report.Run, report.Command = m.run, rules.Scrubber.Command(m.command)
	}
	return terminal.NoteShell(dirs, rules, report)
}

// File is [Record] for a recorder that was sent the message in a mark.
func File(args []string, input string, sent time.Time) {
	m, err := readMessage(args, strings.NewReader(input), sent)
	if dirs, dirsErr := config.FindDirs(m.root); err == nil && dirsErr == nil {
		_ = record(dirs, m) // it notes a failure for doctor
	}
}

// Run runs one command, records it as a hook would have, and gives its exit status.
// The only error is that it could not be started.
func Run(dirs config.Dirs, args []string) (int, error) {
	session := fmt.Sprintf("run-%016x", rand.Uint64())
	m := message{session: session, run: terminal.RunID(session, "1"), command: terminal.Words(args), time: timeline.Some(time.Now().UnixMilli())}
	m.dir, _ = os.Getwd() // empty is unknown
	recorded := false
	status, err := terminal.Run(dirs, args, session, "1", func() { recorded = record(dirs, m) == nil })
	if recorded {
		m.end, m.status, m.time = true, timeline.Some(int64(status)), timeline.Some(time.Now().UnixMilli())
		_ = record(dirs, m) // the caller is owed the command's status, not ours
	}
	return status, err
}
