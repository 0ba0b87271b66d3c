package llm

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

const (
	maxEvent      = 4 << 20
	byteOrderMark = "\uFEFF"
)

// errDone is how a handler says that it has seen a stream's last event.
var errDone = errors.New("the stream is complete")

// handler takes the name and data of one event.
type handler func(name string, data []byte) error

// readEvents calls handle for each server-sent event. A
// body that is plain JSON, from a server that does not stream, is one event.
func (c *Client) readEvents(body io.Reader, handle handler) error {
	var name string
	var data []byte
	dispatch := func() (err error) {
		if len(bytes.TrimSpace(data)) > 0 {
			err = handle(name, bytes.TrimSpace(data))
		}
		name, data = "", data[:0]
		return err
	}
	lines := bufio.NewScanner(body)
	lines.Buffer(make([]byte, 1<<10), maxEvent)
	for begun, plain := false, false; lines.Scan() && len(data) <= maxEvent; {
		line := lines.Bytes()
		if !begun {
			line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))
			begun, plain = len(line) > 0, bytes.HasPrefix(line, []byte("{"))
		}
		switch field, value, _ := bytes.Cut(line, []byte(":")); {
		case plain:
			data = append(data, line...)
		case len(line) == 0:
			if err := dispatch(); err != nil {
				return err
			}
		case string(field) == "event":
			name = string(bytes.TrimSpace(value))
		case string(field) == "data":
			data = append(append(data, value...), '\n')
		case string(field) == "error": // older llama.cpp
			return c.reported(value)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) || len(data) > maxEvent {
		return c.garbled("sent an event of over 4 MB", checkServer)
	} else if lines.Err() != nil {
		return lines.Err()
	}
	return dispatch()
}
