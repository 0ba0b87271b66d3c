// Package ptyshell runs a real shell, or any program, on a pseudo-terminal, for
// tests and benchmarks.
//
// [Start] gives a [Terminal] to type at, which answers the queries that programs
// wait on. A shell whose rc file holds [PromptCode] can be driven a line at a time
// with [Terminal.Run]. Output is raw bytes: there is no model of the screen.
package ptyshell

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
)

// Terminal is a running program and all that it has printed. One goroutine drives it.
type Terminal struct {
	// Timeout bounds each wait.
	Timeout time.Duration

	cmd    *exec.Cmd
	master *os.File
	grew   chan struct{}
	closed chan struct{} // no process has the terminal open any more
	exited chan struct{}

	mutex  sync.Mutex
	output []byte

	consumed int    // output before this offset has been returned by a wait
	prompt   []byte // the latest one
}

// Start runs cmd on a new terminal of 40 rows and 200 columns. The caller gives
// the whole environment; TERM is added if it is missing.
func Start(cmd *exec.Cmd) (*Terminal, error) {
	if !slices.ContainsFunc(cmd.Env, func(entry string) bool { return strings.HasPrefix(entry, "TERM=") }) {
		cmd.Env = append(slices.Clip(cmd.Env), "TERM=xterm-256color")
	}
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 200})
	if err != nil {
		return nil, err
	}
	t := &Terminal{
		Timeout: 30 * time.Second, cmd: cmd, master: master,
		grew: make(chan struct{}, 1), closed: make(chan struct{}), exited: make(chan struct{}),
	}
	go t.read()
	go func() {
		_ = cmd.Wait() // Wait reads the status from ProcessState
		close(t.exited)
	}()
	return t, nil
}

func (t *Terminal) read() {
	defer close(t.closed)
	var queries responder
	buffer := make([]byte, 64<<10)
	for {
		n, err := t.master.Read(buffer)
		if err != nil {
			return
		}
		if replies := queries.answer(buffer[:n]); replies != "" {
			_ = t.Send(replies) // the next read reports a closed terminal
		}
		t.mutex.Lock()
		t.output = append(t.output, buffer[:n]...)
		t.mutex.Unlock()
		select {
		case t.grew <- struct{}{}:
		default:
		}
	}
}

// Pid is the program's process id.
func (t *Terminal) Pid() int { return t.cmd.Process.Pid }

// Send types keys. Enter is "\r".
func (t *Terminal) Send(keys string) error {
	_, err := t.master.WriteString(keys)
	return err
}

// Resize changes the terminal's size, which signals the program.
func (t *Terminal) Resize(rows, columns uint16) error {
	return pty.Setsize(t.master, &pty.Winsize{Rows: rows, Cols: columns})
}

// Output is all that has been printed so far.
func (t *Terminal) Output() string { return string(t.snapshot()) }

// snapshot is safe to read unlocked, since output is only appended to.
func (t *Terminal) snapshot() []byte {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.output
}

// WaitFor waits until text is printed, and gives the output from the end of the
// last wait to the end of text.
func (t *Terminal) WaitFor(text string) (string, error) {
	searched := 0
	return t.wait(fmt.Sprintf("%q", text), func(fresh []byte) int {
		if at := bytes.Index(fresh[searched:], []byte(text)); at >= 0 {
			return searched + at + len(text)
		}
		searched = max(0, len(fresh)-len(text))
		return -1
	})
}

// wait calls find on the unconsumed output until it gives the end of a match.
func (t *Terminal) wait(what string, find func(fresh []byte) int) (string, error) {
	timeout := time.NewTimer(t.Timeout)
	defer timeout.Stop()
	for reason := ""; ; {
		fresh := t.snapshot()[t.consumed:]
		if end := find(fresh); end >= 0 {
			t.consumed += end
			return string(fresh[:end]), nil
		}
		if reason != "" {
			return "", fmt.Errorf("%s while waiting for %s; last output: %q", reason, what, fresh[max(0, len(fresh)-2000):])
		}
		select {
		case <-t.grew:
		case <-t.closed:
			reason = "the terminal closed"
		case <-timeout.C:
			reason = "time ran out"
		}
	}
}

// Wait gives the program's exit status, once nothing holds the terminal open.
func (t *Terminal) Wait() (int, error) {
	timeout := time.After(t.Timeout)
	for _, done := range []chan struct{}{t.exited, t.closed} {
		select {
		case <-done:
		case <-timeout:
			return 0, fmt.Errorf("the terminal is still open; output: %q", t.snapshot()[t.consumed:])
		}
	}
	return t.cmd.ProcessState.ExitCode(), nil
}

// Close hangs up, as closing a window does, and kills a program that stays.
func (t *Terminal) Close() {
	_ = t.cmd.Process.Signal(syscall.SIGHUP)
	select {
	case <-t.exited:
	case <-time.After(2 * time.Second):
		_ = t.cmd.Process.Kill()
		<-t.exited
	}
	_ = t.master.Close()
}
