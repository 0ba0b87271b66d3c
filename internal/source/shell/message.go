package shell

import (
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"nacre/internal/source/terminal"
	"nacre/internal/timeline"
)

// message is what a hook sends. The arguments of "nacre record" are
//
//	ROOT SHELL SESSION NUMBER open|start|hide|end TIME [STATUS [MILLISECONDS]]
//
// ROOT and TIME may be empty, and STATUS may be "stopped".
// At a start or a hide, standard input holds the directory,
// the history file and the command, each followed by a NUL. A shell keeps its hook
// across upgrades of the binary, so this format may only be added to.
// NACRE_SHELL holds the pid of a shell that has no recorder to keep its pane.
type message struct {
	root, shell, session string
	run                  timeline.ID
	number               int64
	open, end, hide      bool
	time                 timeline.Optional
	status, duration     timeline.Optional

	dir, historyFile, command string
}

var errMessage = errors.New("record is for the shell hooks; to set them up, run: nacre setup")

func readMessage(args []string, stdin io.Reader, now time.Time) (message, error) {
	if len(args) < 6 {
		return message{}, errMessage
	}
	m := message{
		root: args[0], shell: args[1], session: args[2],
		run: terminal.RunID(args[2], args[3]), number: numberAt(args, 3).Value,
		open: args[4] == "open", end: args[4] == "end", hide: args[4] != "start",
		time: parseTime(args[5]).Or(timeline.Some(now.UnixMilli())),
	}
	if m.open || m.end {
		m.status, m.duration = numberAt(args, 6), numberAt(args, 7)
		return m, nil
	}
	input, err := io.ReadAll(stdin)
	// Input that was cut short could end in part of a secret, which no rule would match.
	text, whole := strings.CutSuffix(string(input), "\x00")
	fields := strings.SplitN(text, "\x00", 3)
	if err != nil || !whole || len(fields) != 3 {
		return message{}, errMessage
	}
	m.dir, m.historyFile, m.command = fields[0], fields[1], strings.TrimRight(fields[2], "\n")
	if !filepath.IsAbs(m.dir) {
		m.dir = ""
	}
	if !filepath.IsAbs(m.historyFile) || m.historyFile == "/dev/null" {
		m.historyFile = ""
	}
	return m, nil
}

// parseTime reads Unix seconds with whatever decimal mark the user's locale has.
func parseTime(text string) timeline.Optional {
	isMark := func(char rune) bool { return char < '0' || char > '9' }
	seconds, err := strconv.ParseFloat(strings.Join(strings.FieldsFunc(text, isMark), "."), 64)
	if err != nil || seconds < 1 || seconds > 1e11 {
		return timeline.Optional{}
	}
	return timeline.Some(int64(seconds * 1000))
}

func numberAt(args []string, index int) timeline.Optional {
	if index < len(args) {
		if number, err := strconv.ParseInt(args[index], 10, 64); err == nil && number >= 0 {
			return timeline.Some(number)
		}
	}
	return timeline.Optional{}
}
