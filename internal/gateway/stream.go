package gateway

import (
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/llm"
)

const (
	// frame is the least time between writes. Text that comes faster is sent in
	// batches, which nobody can see, and which saves most of a chat's CPU time.
	frame = time.Second / 25
	// writeTimeout is how long a client may leave a write unread.
	writeTimeout = 30 * time.Second
)

// stream sends server-sent events. It holds its headers until the first event or
// heartbeat, so that a failure before then can still be an HTTP error.
type stream struct {
	writer    http.ResponseWriter
	heartbeat time.Duration

	mutex   sync.Mutex
	timer   *time.Timer // for the next batch, or else the next heartbeat
	pending []byte
	written time.Time // zero while the headers are held
	ended   bool
	err     error
}

func newStream(writer http.ResponseWriter, heartbeat time.Duration) *stream {
	s := &stream{writer: writer, heartbeat: heartbeat}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.timer = time.AfterFunc(heartbeat, s.tick)
	return s
}

func (s *stream) tick() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ended {
		return
	}
	if s.written.IsZero() {
		s.pending = appendEvent(s.pending, "status", status{"processing"})
	} else if len(s.pending) == 0 {
		s.pending = append(s.pending, ": keep-alive\n\n"...)
	}
	s.flush()
}

type status struct {
	State string `json:"state"`
}

type text struct {
	Content string `json:"content"`
}

// appendEvent escapes U+2028 and U+2029, at which some readers split lines.
func appendEvent(to []byte, name string, data any) []byte {
	encoded, _ := json.Marshal(data, jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true)) // the types are our own
	to = append(append(append(to, "event: "...), name...), "\ndata: "...)
	return append(append(to, encoded...), "\n\n"...)
}

// appendText is appendEvent for a delta, without the cost of reflection.
func appendText(to []byte, content string) []byte {
	if strings.Contains(content, "\u2028") || strings.Contains(content, "\u2029") {
		return appendEvent(to, "text", text{content})
	}
	to, _ = jsontext.AppendQuote(append(to, "event: text\ndata: {\"content\":"...), content) // bad UTF-8 is replaced
	return append(to, "}\n\n"...)
}

// send passes a delta on now if it is urgent, and else within a frame. It fails once the client has gone.
func (s *stream) send(delta llm.Delta, urgent bool) error {
	const mostPending = 32 << 10
	s.mutex.Lock()
	defer s.mutex.Unlock()
	first := len(s.pending) == 0
	if delta.Text == "" {
		s.pending = appendEvent(s.pending, "status", status{"thinking"})
	} else {
		s.pending = appendText(s.pending, delta.Text)
	}
	if wait := frame - time.Since(s.written); urgent || wait <= 0 || len(s.pending) > mostPending {
		s.flush()
	} else if first {
		s.timer.Reset(wait)
	}
	return s.err
}

func (s *stream) flush() {
	if s.write(); s.err == nil {
		s.err = http.NewResponseController(s.writer).Flush()
	}
	s.timer.Reset(s.heartbeat)
}

func (s *stream) write() {
	if s.written.IsZero() {
		header := s.writer.Header()
		header.Set("Content-Type", "text/event-stream")
		header.Set("Cache-Control", "no-cache")
		header.Set("X-Accel-Buffering", "no")
	}
	s.written = time.Now()
	if s.err == nil {
		_ = http.NewResponseController(s.writer).SetWriteDeadline(s.written.Add(writeTimeout)) // a write that follows says what is wrong
		_, s.err = s.writer.Write(s.pending)
	}
	s.pending = s.pending[:0]
}

// add keeps an event for the next write.
func (s *stream) add(name string, data any) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.pending = appendEvent(s.pending, name, data)
}

// stop ends the heartbeat, and reports whether the headers have gone.
func (s *stream) stop() (begun bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.ended = true
	s.timer.Stop()
	return !s.written.IsZero()
}

// end sends the last event.
func (s *stream) end(name string, data any) {
	s.stop()
	s.add(name, data)
	s.write()
}
