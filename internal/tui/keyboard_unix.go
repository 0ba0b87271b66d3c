//go:build unix

package tui

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
)

// keyboard waits for the terminal and for signals at once, the latter by way of a pipe.
type keyboard struct {
	tty     *os.File
	woken   *os.File
	signals chan os.Signal
}

func openKeyboard(tty, _ *os.File) (*keyboard, error) {
	woken, wake, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	k := &keyboard{tty, woken, make(chan os.Signal, 8)}
	signal.Notify(k.signals, unix.SIGWINCH, unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM)
	go func() {
		defer wake.Close() // which next reports as the end of input
		for received := range k.signals {
			if received != unix.SIGWINCH {
				return
			}
			_, _ = wake.Write([]byte{0})
		}
	}()
	return k, nil
}

func (k *keyboard) release() {
	signal.Stop(k.signals)
	close(k.signals)
	_ = k.woken.Close()
}

// next gives no byte if the wait ends or the terminal is resized. It uses select,
// as macOS cannot poll /dev/tty.
func (k *keyboard) next(wait time.Duration) (byte, bool, error) {
	tty, woken := int(k.tty.Fd()), int(k.woken.Fd())
	var ready unix.FdSet
	ready.Set(tty)
	ready.Set(woken)
	_, err := unix.Select(max(tty, woken)+1, &ready, nil, nil, new(unix.NsecToTimeval(wait.Nanoseconds())))
	var b [1]byte
	switch {
	case errors.Is(err, unix.EINTR):
		return k.next(wait)
	case err != nil:
	case ready.IsSet(tty):
		_, err = io.ReadFull(k.tty, b[:])
		return b[0], err == nil, err
	case ready.IsSet(woken):
		_, err = k.woken.Read(b[:])
	}
	return 0, false, err
}
