//go:build unix

package terminal

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"nacre/internal/timeline"
)

// An inner terminal is a pseudo-terminal that stands in for the user's own.
type inner struct {
	master, slave *os.File
	fd            int // the master's
	signals       <-chan os.Signal
	restore       func()
}

// The user's terminal is used through standard output alone: in fish, the hook's input is a pipe.
const outer = blocking(1)

// openInner makes a terminal with the modes and size of the user's.
func openInner() (*inner, error) {
	settings, err := unix.IoctlGetTermios(int(outer), getModes)
	if err != nil {
		return nil, err
	}
	t := &inner{}
	if t.master, t.slave, err = pty.Open(); err != nil {
		return nil, err
	}
	t.fd = int(t.master.Fd())
	t.signals = catch(syscall.SIGWINCH, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT)
	t.resize()
	return t, unix.IoctlSetTermios(int(t.slave.Fd()), setModes, settings)
}

func (t *inner) resize() {
	if window, err := unix.IoctlGetWinsize(int(outer), unix.TIOCGWINSZ); err == nil {
		_ = unix.IoctlSetWinsize(t.fd, unix.TIOCSWINSZ, window) // fails only once it has closed
	}
}

func (t *inner) look() (size, modes) { return lookAt(t.fd) }

// start runs cmd on the terminal, and makes the user's raw.
func (t *inner) start(cmd *exec.Cmd) error {
	cmd.Env = cmd.Environ()
	for i, variable := range cmd.Env {
		if name, value, _ := strings.Cut(variable, "="); (name == "GPG_TTY" || name == "SSH_TTY") && isDevice(int(outer), value) {
			cmd.Env[i] = name + "=" + t.slave.Name()
		}
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = t.slave, t.slave, t.slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	before, err := term.MakeRaw(int(outer))
	if err != nil {
		return err
	}
	t.restore = func() { _ = term.Restore(int(outer), before) } // the window may be gone
	if err := errors.Join(cmd.Start(), t.slave.Close()); err != nil {
		t.restore()
		return err
	}
	return nil
}

// serve copies both ways until cmd exits, and gives its status. The recorder may be nil.
// A signal that would end this process reaches cmd as translate gives it.
func (t *inner) serve(cmd *exec.Cmd, r *recorder, translate func(os.Signal) os.Signal) int {
	defer t.restore()
	input := startRelay(outer, func(data []byte) error {
		// What starts with ESC may be the terminal's answer to a query, and a large paste goes to an editor.
		if _, m := t.look(); r != nil && (m.lines || data[0] != 0x1b || len(data) > 16) {
			r.queue.put(event{keys: keysOf(data, m)})
		}
		return blocking(t.fd).write(data)
	})
	output := startRelay(blocking(t.fd), showing(r))
	exited := make(chan int, 1)
	go func() { exited <- wait(cmd) }()

	var giveUp <-chan time.Time
	hangUp := func() {
		_ = cmd.Process.Signal(syscall.SIGHUP) // it may have just ended
		giveUp = time.After(2 * time.Second)
	}
	status := -1
	for closed := input.done; status < 0; {
		select {
		case status = <-exited:
		case <-giveUp: // exiting closes the master, which hangs up whatever is left
			status = 128 + int(syscall.SIGHUP)
		case <-closed:
			closed = nil
			hangUp()
		case s := <-t.signals:
			if s == syscall.SIGWINCH {
				t.resize()
			} else if s = translate(s); s == syscall.SIGHUP {
				hangUp()
			} else {
				_ = cmd.Process.Signal(s)
			}
		}
	}
	output.drain()
	if r != nil {
		r.end(timeline.Some(int64(status)))
	}
	return status
}

// showing gives the function that puts output on the user's screen. It goes on once
// the window has closed, so that the shell is never stuck writing while it saves its history.
func showing(r *recorder) func([]byte) error {
	if r == nil {
		return func(data []byte) error { _ = outer.write(data); return nil }
	}
	marks := newSplitter(r.token)
	text := func(data []byte) {
		_ = outer.write(data)
		r.output(data)
	}
	return func(data []byte) error {
		marks.split(data, text, r.mark)
		return nil
	}
}

func runOnTerminal(cmd *exec.Cmd, record recordFunc) (int, error) {
	t, err := openInner()
	if err != nil {
		return runOnPipes(cmd, record)
	}
	if err := t.start(cmd); err != nil {
		return 0, err
	}
	return t.serve(cmd, record(t.slave.Name(), t.look), func(s os.Signal) os.Signal { return s }), nil
}
