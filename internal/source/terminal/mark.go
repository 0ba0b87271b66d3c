package terminal

import (
	"bytes"
	"strconv"
	"strings"

	"nacre/internal/timeline"
)

// A mark is a hook's word to the recorder. It travels in the output itself, so no
// byte can land on the wrong side of it:
//
//	ESC ] 7717 ; TOKEN ; KIND SESSION NUMBER ... BEL
//
// with the fields parted by the byte 0x1f. The kinds, and their further fields, are
//
//	start   PID DIRECTORY COMMAND EXPANDED NAME=VALUE...   a command starts
//	hide                                                   one starts that is not to be kept
//	stop                                                   its output is over
//	prompt  STATUS DIRECTORY                               the shell has the terminal again
//	record  SHELL EVENT TIME STATUS DIRECTORY HISTORY_FILE COMMAND NAME=VALUE...
//	                                                       see [courier]; it ends no output
//
// Output outside a start and the next mark is never kept. A shell keeps its hook
// across upgrades of the binary, so this format may only be added to.
type mark []string

const (
	introducer = "\x1b]7717;"
	separator  = "\x1f"
	// longestMark bounds one that never ends.
	longestMark = 1 << 20
)

func (m mark) field(i int) string {
	if i < len(m) {
		return m[i]
	}
	return ""
}

func (m mark) kind() string { return m.field(0) }

func (m mark) run() timeline.ID { return RunID(m.field(1), m.field(2)) }

func (m mark) number(i int) timeline.Optional {
	n, err := strconv.ParseInt(m.field(i), 10, 64)
	return timeline.Optional{Value: n, Known: err == nil}
}

// RunID names the run that a shell's hook reports by its session and number.
func RunID(session, number string) timeline.ID { return timeline.DeriveID(session + " " + number) }

// A splitter takes one recorder's marks out of a stream. It holds no other byte back:
// when a read ends in what may be the start of a mark, that passes at once, and
// if a mark does follow, it is completed as an empty one, which terminals ignore.
type splitter struct {
	opening []byte
	passed  int // how much of the opening the last read ended in
	inMark  bool
	body    []byte
}

func newSplitter(token string) *splitter { return &splitter{opening: []byte(introducer + token + ";")} }

func (s *splitter) split(data []byte, text func([]byte), found func(mark)) {
	if rest := s.opening[s.passed:]; s.passed > 0 && bytes.HasPrefix(data, rest) {
		text(append(bytes.Clone(rest), '\a'))
		data, s.inMark = data[len(rest):], true
	} else if s.passed > 0 && bytes.HasPrefix(rest, data) {
		s.passed += len(data)
		text(data)
		return
	}
	for s.passed = 0; len(data) > 0; {
		if s.inMark {
			data = s.readMark(data, found)
			continue
		}
		before, after, opens := bytes.Cut(data, s.opening)
		if len(before) > 0 {
			text(before)
		}
		if data, s.inMark = after, opens; !opens {
			end := before[max(len(before)-len(s.opening), 0):]
			if i := bytes.LastIndexByte(end, s.opening[0]); i >= 0 && bytes.HasPrefix(s.opening, end[i:]) {
				s.passed = len(end) - i
			}
		}
	}
}

func (s *splitter) readMark(data []byte, found func(mark)) (rest []byte) {
	end := bytes.IndexAny(data, "\a\x1b")
	switch {
	case end < 0 && len(s.body) < longestMark:
		s.body = append(s.body, data...)
		return nil
	case end >= 0 && data[end] == '\a':
		body := strings.ReplaceAll(string(s.body)+string(data[:end]), "\r\n", "\n")
		found(strings.Split(body, separator))
		end++
	default: // it was cut short, as Ctrl-C can do
		found(mark{"hide"})
	}
	s.inMark, s.body = false, nil
	return data[max(end, 0):]
}
