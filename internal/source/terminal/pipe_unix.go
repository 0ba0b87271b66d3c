//go:build unix

package terminal

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"nacre/internal/config"
	"nacre/internal/source/terminal/process"
	"nacre/internal/source/terminal/tmux"
	"nacre/internal/timeline"
)

// attachTmux has tmux pipe the shell's pane to a recorder, which leaves tmux seeing
// the real programs. A pane has one pipe, and the user's own comes first.
func attachTmux(dirs config.Dirs, pid int) (token string, inTmux bool) {
	server, ok := tmux.Current()
	if !ok {
		return "", false
	}
	panes, err := server.Panes()
	for _, pane := range panes {
		if !isDevice(0, pane.TTY) {
			continue
		}
		self, err := os.Executable()
		if pane.Piped || err != nil {
			return "", true
		}
		// The pipe gets the server's environment, which may lead to another store.
		command := []string{"exec", "env"}
		for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", config.RootVariable} {
			command = append(command, name+"="+os.Getenv(name))
		}
		token = newToken()
		if server.Pipe(pane.ID, Words(append(command, self, "terminal", "pipe", dirs.Root, token, pane.TTY, strconv.Itoa(pid)))) != nil {
			return "", true
		}
		return token, true
	}
	// The variable is also inherited by terminals that were opened from tmux.
	return "", err != nil && strings.HasPrefix(os.Getenv("TERM_PROGRAM"), "tmux")
}

// pipe records the pane on the terminal tty, whose output is our standard input.
func pipe(dirs config.Dirs, token, tty string, pid int) error {
	if err := dirs.ActAsOwner(); err != nil {
		return err
	}
	r, err := newRecorder(dirs, token, tty)
	if err != nil {
		return err
	}
	r.typist.guessing = true
	// Holding the terminal open would keep it from closing.
	r.look = func() (size, modes) {
		fd, err := unix.Open(tty, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err != nil {
			return size{}, modes{}
		}
		defer unix.Close(fd)
		return lookAt(fd)
	}
	r.begin(pid, Words(process.StartOf(pid).Args), "")
	marks := newSplitter(token)
	var before modes
	<-startRelay(os.Stdin, func(data []byte) error {
		// tmux does not pass keys on, but a line typed ahead shows as input that waits to be read.
		var now modes
		if len(data) < 1<<10 {
			_, now = r.look()
		}
		typed, earlier := now.unread-before.unread, 0
		isTyped := before.lines && now.lines && now.echo && typed > 0 && bytes.HasSuffix(data, []byte("\r\n"))
		if before = now; isTyped {
			data, earlier = cutUnread(data, typed)
		}
		if marks.split(data, r.output, r.mark); isTyped {
			r.queue.put(event{unprint: earlier + 1})
		}
		return nil
	}).done
	r.end(timeline.Optional{})
	return nil
}
