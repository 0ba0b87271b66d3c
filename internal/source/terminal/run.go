package terminal

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"nacre/internal/config"
	"nacre/internal/timeline"
)

// Run runs one command in a pane of its own, as the run with that session and number,
// and gives its exit status. The only error is that it could not be started. Once
// it has been, and this process has given up any borrowed privilege, started is called.
func Run(dirs config.Dirs, args []string, session, number string, started func()) (int, error) {
	cmd := exec.Command(args[0], args[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the user's PATH asks for it
	}
	record := func(tty string, look func() (size, modes)) *recorder {
		if dirs.WriteAsOwner() != nil {
			return nil
		}
		started()
		r, err := newRecorder(dirs, newToken(), tty)
		if err != nil {
			return nil // the command matters more than its record
		}
		dir, _ := os.Getwd()
		if r.pane.OneRun = true; look != nil {
			r.look = look
		}
		r.mark(mark{"start", session, number, strconv.Itoa(os.Getpid()), dir, Words(args)})
		r.begin(cmd.Process.Pid, "", dir)
		return r
	}
	if atTerminal() {
		return runOnTerminal(cmd, record)
	}
	return runOnPipes(cmd, record)
}

// recordFunc starts the recorder of a command that is running, if it can.
type recordFunc func(tty string, look func() (size, modes)) *recorder

// runOnPipes keeps standard output and standard error apart, unless they were one already.
func runOnPipes(cmd *exec.Cmd, record recordFunc) (int, error) {
	outputs := []*os.File{os.Stdout, os.Stderr}
	out, _ := os.Stdout.Stat()
	if diagnostics, _ := os.Stderr.Stat(); os.SameFile(out, diagnostics) {
		outputs = outputs[:1]
	}
	readers, writers := make([]*os.File, len(outputs)), make([]*os.File, len(outputs))
	for i := range outputs {
		var err error
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			return 0, err
		}
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, writers[0], writers[len(writers)-1]
	signals := catch(syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGPIPE)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			// Ctrl-C and Ctrl-\ have reached the command too, and a closed output soon will.
			if s != syscall.SIGPIPE && (s != syscall.SIGINT && s != syscall.SIGQUIT || !inForeground()) {
				_ = cmd.Process.Signal(s) // it may have just ended
			}
		}
	}()
	r := record("", nil)
	var relays []*relay
	lines := &lineMixer{recorder: r, unfinished: make([][]byte, len(outputs))}
	for i, output := range outputs {
		_ = writers[i].Close() // the command has its own
		relays = append(relays, startRelay(readers[i], func(data []byte) error {
			lines.add(i, data)
			_, err := output.Write(data)
			if err != nil {
				_ = readers[i].Close()
			}
			return err
		}))
	}
	status := wait(cmd)
	for _, each := range relays {
		each.drain()
	}
	if r != nil {
		lines.flush()
		r.end(timeline.Some(int64(status)))
	}
	return status, nil
}

// A lineMixer passes on several streams a line at a time, so that one cannot cut a secret of another in two.
type lineMixer struct {
	mutex      sync.Mutex
	recorder   *recorder
	unfinished [][]byte
}

func (m *lineMixer) add(stream int, data []byte) {
	if m.recorder == nil {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	held := append(m.unfinished[stream], data...) //nolint:gocritic // stored below
	n := len(held)
	if len(m.unfinished) > 1 && n < 16*blockSize {
		n = bytes.LastIndexByte(held, '\n') + 1
	}
	if n > 0 {
		m.recorder.output(bytes.ReplaceAll(held[:n], []byte("\n"), []byte("\r\n")))
	}
	m.unfinished[stream] = held[:copy(held, held[n:])]
}

func (m *lineMixer) flush() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if rest := slices.DeleteFunc(slices.Clone(m.unfinished), func(line []byte) bool { return len(line) == 0 }); len(rest) > 0 {
		m.recorder.output(bytes.Join(rest, []byte("\r\n")))
	}
}

// catch hears the signals, but for any that is ignored: the command must inherit that.
func catch(signals ...os.Signal) <-chan os.Signal {
	caught := make(chan os.Signal, 8)
	signal.Notify(caught, slices.DeleteFunc(signals, signal.Ignored)...)
	return caught
}

// wait gives a command's exit status as a shell would.
func wait(cmd *exec.Cmd) int {
	_ = cmd.Wait() // the status says it all
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}
