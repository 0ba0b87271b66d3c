package tui

import (
	"bufio"
	"io"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// resizeCheck bounds a wait, since a console sends no signal when it is resized.
const resizeCheck = 200 * time.Millisecond

type keyboard struct {
	bytes   chan byte
	release func()
}

func openKeyboard(in, out *os.File) (*keyboard, error) {
	console := windows.Handle(out.Fd())
	var mode uint32
	if err := windows.GetConsoleMode(console, &mode); err != nil {
		return nil, err
	}
	if err := windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING); err != nil {
		return nil, err
	}
	k := &keyboard{make(chan byte, 4096), func() { _ = windows.SetConsoleMode(console, mode) }}
	go func() {
		defer close(k.bytes)
		reader := bufio.NewReader(in)
		for b, err := reader.ReadByte(); err == nil; b, err = reader.ReadByte() {
			k.bytes <- b
		}
	}()
	return k, nil
}

// next gives no byte if the wait ends.
func (k *keyboard) next(wait time.Duration) (byte, bool, error) {
	select {
	case b, open := <-k.bytes:
		if !open {
			return 0, false, io.EOF
		}
		return b, true, nil
	case <-time.After(min(wait, resizeCheck)):
		return 0, false, nil
	}
}
