//go:build unix

package terminal

import (
	"errors"
	"io"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// IsStop reports whether a shell's exit status means that the command was suspended.
func IsStop(status int64) bool {
	switch syscall.Signal(status - 128) {
	case syscall.SIGTSTP, syscall.SIGSTOP, syscall.SIGTTIN, syscall.SIGTTOU:
		return true
	default:
		return false
	}
}

func atTerminal() bool {
	return term.IsTerminal(0) && term.IsTerminal(1) && term.IsTerminal(2) && inForeground()
}

// inForeground reports whether the keyboard's signals reach this process's group.
func inForeground() bool {
	tty, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer unix.Close(tty)
	group, err := unix.IoctlGetInt(tty, unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

func lookAt(fd int) (s size, m modes) {
	if window, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ); err == nil {
		s = size{int(window.Col), int(window.Row)}
	}
	if settings, err := unix.IoctlGetTermios(fd, getModes); err == nil {
		m = modes{lines: settings.Lflag&unix.ICANON != 0, echo: settings.Lflag&unix.ECHO != 0}
	}
	m.unread, _ = unix.IoctlGetInt(fd, countUnread)
	return s, m
}

// isDevice reports whether the descriptor is open on the terminal at path.
func isDevice(fd int, path string) bool {
	var open, named unix.Stat_t
	return unix.Fstat(fd, &open) == nil && unix.Stat(path, &named) == nil && open.Rdev == named.Rdev && open.Rdev != 0
}

// blocking is a terminal that another program may have left in non-blocking mode.
type blocking int

func (fd blocking) Read(buffer []byte) (int, error) {
	for {
		n, err := unix.Read(int(fd), buffer)
		if n == 0 && err == nil {
			return 0, io.EOF
		} else if !fd.retry(err, unix.POLLIN) {
			return max(n, 0), err
		}
	}
}

func (fd blocking) write(data []byte) error {
	for len(data) > 0 {
		n, err := unix.Write(int(fd), data)
		if err != nil && !fd.retry(err, unix.POLLOUT) {
			return err
		}
		data = data[max(n, 0):]
	}
	return nil
}

func (fd blocking) retry(err error, until int16) bool {
	if errors.Is(err, unix.EAGAIN) {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: until}}, -1) // the next try reports any fault
		return true
	}
	return errors.Is(err, unix.EINTR)
}
