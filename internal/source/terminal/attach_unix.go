//go:build unix

package terminal

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"nacre/internal/config"
	"nacre/internal/privacy"
	"nacre/internal/source/terminal/process"
	"nacre/internal/store/capture"
)

const (
	// wrapperVariable holds the pid of the process that was last asked to wrap a
	// shell, so that a shell which it could not record does not ask again.
	wrapperVariable = "NACRE_WRAPPER"
	// startVariable tells the wrapper how the shell that it replaces was started.
	startVariable = "NACRE_START"
)

// Main is "nacre terminal", which only the hooks call. Its arguments are one of
//
//	attach ROOT PID starting|late   print "mark TOKEN", "wrap START" or nothing;
//	                                "file TOKEN" if the recorder also takes record marks
//	wrap ROOT                       take the shell's place, and start it again inside
//	pipe ROOT TOKEN TTY PID         record what tmux pipes in
func Main(args []string, file Filer) (status int, err error) {
	args = append(args, "", "", "", "", "")
	dirs, err := config.FindDirs(args[1])
	switch {
	case args[0] == "wrap":
		return wrap(dirs, err, file)
	case err != nil:
		return 0, err
	case args[0] == "attach":
		pid, _ := strconv.Atoi(args[2])
		_, err = fmt.Print(attach(dirs, pid, args[3] == "starting"))
		return 0, err
	case args[0] == "pipe":
		pid, _ := strconv.Atoi(args[4])
		return 0, pipe(dirs, args[2], args[3], pid)
	}
	return 0, errors.New("terminal is for the shell hooks; to keep output, run: nacre config enable output")
}

// attach tells the hook of the shell pid how to have its terminal, which is our standard input, recorded.
func attach(dirs config.Dirs, pid int, starting bool) string {
	user := os.Geteuid()
	rules, err := LoadRules(dirs)
	shell, found := process.Find(pid)
	if dirs.ActAsOwner() != nil || err != nil || !rules.Output.Enabled || !found || !term.IsTerminal(0) {
		return ""
	}
	panes, _ := capture.Panes(dirs, Alive) // without them, there is no recorder to join
	for _, pane := range panes {
		if !pane.Held || !isDevice(0, pane.TTY) {
			continue
		}
		// Only a wrapper is sure to live as long as its shell.
		if pane.Pid == pid && os.Getenv(wrapperVariable) == strconv.Itoa(shell.Parent) {
			return "file " + pane.Token
		}
		return "mark " + pane.Token
	}
	start := process.StartOf(pid)
	if user != os.Geteuid() || len(start.Args) == 0 || !privacy.IsShell(append([]string{"sh"}, start.Args[1:]...)) {
		return ""
	}
	RememberTmux(dirs)
	if token, inTmux := attachTmux(dirs, pid); token != "" {
		return "mark " + token
	} else if inTmux {
		return ""
	}
	asked, _ := strconv.Atoi(os.Getenv(wrapperVariable))
	if !starting || asked == pid || asked == shell.Parent || !canRestart(start) || isDriven() {
		return ""
	}
	return "wrap " + encodeStart(start)
}

// canRestart is false if the shell's program is gone, or it was given a pipe that it has read.
func canRestart(start process.Start) bool {
	_, err := exec.LookPath(start.Program)
	return err == nil && filepath.IsAbs(start.Program) && !slices.ContainsFunc(start.Args, func(arg string) bool {
		return strings.Contains(arg, "/dev/fd/") || strings.Contains(arg, "/proc/self/")
	})
}

// isDriven reports whether a program, not a person, is at the terminal: an
// editor's agent waits for marks of its own, and Midnight Commander for its child.
func isDriven() bool {
	variables := "AI_AGENT CLAUDECODE CLINE_ACTIVE CODEX_SANDBOX CODEX_THREAD_ID COPILOT_AGENT CURSOR_AGENT GEMINI_CLI OPENCODE ROO_ACTIVE VSCODE_RESOLVING_ENVIRONMENT MC_SID"
	return os.Getenv("TERM") == "dumb" || slices.ContainsFunc(strings.Fields(variables), func(name string) bool { return os.Getenv(name) != "" })
}

// encodeStart packs a start into one variable. The environment is the one that the shell
// was first given, so that what a terminal sets for one start alone is there for the second.
func encodeStart(start process.Start) string {
	const longestVariable = 120 << 10
	fields := slices.Concat([]string{strconv.Itoa(len(start.Args)), start.Program}, start.Args, start.Env)
	text := base64.RawURLEncoding.EncodeToString([]byte(strings.Join(fields, "\x00")))
	if len(text) > longestVariable && len(start.Env) > 0 {
		start.Env = nil
		return encodeStart(start)
	}
	return text
}

func decodeStart(text string) (start process.Start, err error) {
	data, _ := base64.RawURLEncoding.DecodeString(text)
	fields := strings.Split(string(data), "\x00")
	count, _ := strconv.Atoi(fields[0])
	if count < 1 || count > len(fields)-2 {
		return start, errors.New("terminal wrap is for the shell hooks")
	}
	return process.Start{Program: fields[1], Args: fields[2 : 2+count], Env: fields[2+count:]}, nil
}

// wrap has replaced the shell, so whatever goes wrong, it must leave the user one.
func wrap(dirs config.Dirs, dirsErr error, file Filer) (int, error) {
	start, err := decodeStart(os.Getenv(startVariable))
	if err = errors.Join(err, os.Unsetenv(startVariable)); err != nil {
		return 0, err
	}
	if len(start.Env) == 0 {
		start.Env = os.Environ()
	}
	start.Env = slices.DeleteFunc(start.Env, func(variable string) bool { return strings.HasPrefix(variable, wrapperVariable+"=") })
	start.Env = append(start.Env, fmt.Sprint(wrapperVariable, "=", os.Getpid()))
	if dirsErr == nil {
		if status, err := recordShell(dirs, start, file); err == nil {
			return status, nil
		}
	}
	return 0, errors.Join(unix.Dup2(1, 0), syscall.Exec(start.Program, start.Args, start.Env))
}

func recordShell(dirs config.Dirs, start process.Start, file Filer) (int, error) {
	t, err := openInner()
	if err != nil {
		return 0, err
	}
	r, err := newRecorder(dirs, newToken(), t.slave.Name())
	if err != nil {
		return 0, err
	}
	cmd := &exec.Cmd{Path: start.Program, Args: start.Args, Env: start.Env}
	if err := t.start(cmd); err != nil {
		return 0, err
	}
	dir, _ := os.Getwd()
	r.look, r.courier = t.look, startCourier(dirs.Root, file)
	r.begin(cmd.Process.Pid, Words(start.Args), dir)
	// An interactive shell ignores every polite signal but a hang-up.
	return t.serve(cmd, r, func(os.Signal) os.Signal { return syscall.SIGHUP }), nil
}
