// Package tmux asks tmux servers about their panes. It never types into one.
package tmux

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Server is a tmux server, which need not be running.
type Server struct {
	Program, Socket string
}

// Current gives the server that this process runs under, if any.
func Current() (Server, bool) {
	fields := strings.Split(os.Getenv("TMUX"), ",")
	program, err := exec.LookPath("tmux")
	return Server{program, strings.Join(fields[:max(len(fields)-2, 0)], ",")}, err == nil && len(fields) >= 3
}

// SocketDir is where this process's environment has tmux put its sockets.
func SocketDir() string {
	return filepath.Join(cmp.Or(os.Getenv("TMUX_TMPDIR"), "/tmp"), fmt.Sprint("tmux-", os.Getuid()))
}

func (s Server) run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	// Without -u, a client with no locale is sent "_" for every other character.
	cmd := exec.CommandContext(ctx, s.Program, append([]string{"-u", "-S", s.Socket}, args...)...)
	cmd.WaitDelay = 100 * time.Millisecond // a stopped server holds the client's output open
	out, err := cmd.Output()
	return string(out), err
}

// Pane is what tmux knows of a pane.
type Pane struct {
	ID, TTY      string
	Pid          int
	Piped, Dead  bool
	FullScreen   bool
	Alone        bool      // in its window
	Status       string    // of a dead one, if known
	Active       time.Time // when its window last had output
	Dir, Startup string
}

// Panes lists the server's panes.
func (s Server) Panes() ([]Pane, error) {
	list := newPaneList()
	out, err := s.run("list-panes", "-a", "-F", list.format())
	return list.read(out), err
}

// paneList is the form of one answer. Its separators are random, or a directory's name could hold them.
type paneList struct{ field, record string }

const paneFields = "pane_id pane_tty pane_pid pane_pipe pane_dead alternate_on pane_dead_status window_activity pane_current_path pane_start_command window_panes"

func newPaneList() paneList {
	word := rand.Text()
	return paneList{"<" + word + "|field>", "<" + word + "|record>"}
}

func (l paneList) format() string {
	return "#{" + strings.ReplaceAll(paneFields, " ", "}"+l.field+"#{") + "}" + l.record
}

func (l paneList) read(out string) (panes []Pane) {
	seen := map[string]bool{} // a window can be in several sessions
	for line := range strings.SplitSeq(out, l.record+"\n") {
		if f := strings.Split(line, l.field); len(f) == strings.Count(paneFields, " ")+1 && !seen[f[0]] {
			seen[f[0]] = true
			pid, _ := strconv.Atoi(f[2])
			active, _ := strconv.ParseInt(f[7], 10, 64)
			panes = append(panes, Pane{f[0], f[1], pid, f[3] == "1", f[4] == "1", f[5] == "1", f[10] == "1", f[6], time.Unix(active, 0), f[8], unquote(f[9])})
		}
	}
	return panes
}

// unquote undoes the quoting that tmux gives a command of one argument, which is a shell's script.
func unquote(command string) string {
	if len(command) < 2 || !strings.ContainsAny(command[:1], `"'`) || command[len(command)-1] != command[0] {
		return command
	}
	script := command[1 : len(command)-1]
	if strings.Contains(strings.NewReplacer(`\\`, "", `\"`, "").Replace(script), command[:1]) {
		return command // it has several arguments
	}
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, `\n`, "\n", `\t`, "\t", `\~`, "~").Replace(script)
}

// Text gives a pane's screen and up to history rows before it, with wrapped lines joined.
func (s Server) Text(pane string, history int) (string, error) {
	return s.run("capture-pane", "-p", "-J", "-S", strconv.Itoa(-history), "-t", pane)
}

// InLine reports whether a pane's cursor is past the start of its row.
func (s Server) InLine(pane string) bool {
	column, _ := s.run("display-message", "-p", "-t", pane, "#{cursor_x}")
	return column != "0\n"
}

// Pipe sends a pane's output to a shell command.
func (s Server) Pipe(pane, command string) error {
	_, err := s.run("pipe-pane", "-O", "-t", pane, strings.NewReplacer("#", "##", "%", "%%").Replace(command))
	return err
}
