package histfile

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"nacre/internal/safefile"
	"nacre/internal/timeline"
)

// lines splits a text file. A run of NULs, which a crash leaves, is a line break.
type lines struct {
	text   string
	base   int64 // the file offset of text
	pos    int
	number int    // of the line that next gave last
	first  string // the file's first line, even when text starts later
	crlf   bool
	lineAt int // the next newline at or after pos, kept so that NULs do not make the search quadratic
}

func newLines(head, text string, base int64) *lines {
	if !strings.Contains(head, "\n") && strings.Count(head, "\r") > 1 { // lines that end in CR alone
		head, text = strings.ReplaceAll(head, "\r", "\n"), strings.ReplaceAll(text, "\r", "\n")
	}
	first, _, _ := strings.Cut(strings.TrimLeft(head, "\x00"), "\n")
	first, crlf := strings.CutSuffix(first, "\r")
	return &lines{text: text, base: base, first: first, crlf: crlf, lineAt: -1}
}

// next gives a line, its offset, and whether a newline rather than damage or the end of the file ended it.
func (l *lines) next() (line string, offset int64, whole, ok bool) {
	for l.pos < len(l.text) && l.text[l.pos] == 0 {
		l.pos++
	}
	if l.pos >= len(l.text) {
		return "", 0, false, false
	}
	if l.lineAt < l.pos {
		l.lineAt = len(l.text)
		if i := strings.IndexByte(l.text[l.pos:], '\n'); i >= 0 {
			l.lineAt = l.pos + i
		}
	}
	line, _, damaged := strings.Cut(l.text[l.pos:l.lineAt], "\x00")
	offset = l.base + int64(l.pos)
	l.pos += len(line) + 1
	l.number++
	if l.crlf {
		line = strings.TrimSuffix(line, "\r")
	}
	return line, offset, !damaged && l.lineAt < len(l.text), true
}

// joined gives the next entry of a format in which a line that ends in mark goes on.
func (l *lines) joined(mark string) (entry string, offset int64, ok bool) {
	line, offset, whole, ok := l.next()
	var parts []string
	for whole && strings.HasSuffix(line, mark) && l.pos < len(l.text) && l.text[l.pos] != 0 {
		parts = append(parts, strings.TrimSuffix(line, mark))
		line, _, whole, _ = l.next()
	}
	if parts != nil {
		line = strings.Join(append(parts, line), "\n")
	}
	return line, offset, ok
}

// seconds reads a count of seconds as milliseconds.
func seconds(digits string) timeline.Optional {
	value, err := strconv.ParseUint(digits, 10, 48)
	if err != nil {
		return timeline.Optional{}
	}
	return timeline.Some(int64(value) * 1000)
}

const headBytes = 64 << 10

// ReadText parses the bytes of a text file from one offset up to another.
func (f *File) ReadText(from, to int64) (*History, error) {
	if to-from > MaxTextBytes {
		return nil, fmt.Errorf("it has %d MB, and the limit is %d MB; split it, and import the parts", f.Size>>20, MaxTextBytes>>20)
	}
	var reader io.Reader = io.NewSectionReader(f.content, from, to-from)
	if from == 0 {
		reader = safefile.Text(reader)
	}
	var text strings.Builder
	text.Grow(int(to - from))
	if _, err := io.Copy(&text, reader); err != nil {
		return nil, err
	}
	history := &History{End: to}
	// Counting back from the end allows for a byte order mark.
	source := newLines(f.head, text.String(), to-int64(text.Len()))
	breaks := strings.Count(source.text, "\n")
	if breaks > 3*MaxEntries {
		return nil, errTooMany
	}
	history.expected = min(breaks+1, MaxEntries)
	f.Format.parse(source, history)
	if history.entries > MaxEntries {
		return nil, errTooMany
	}
	return history, nil
}

var errTooMany = fmt.Errorf("it has more than %d entries; split it, and import the parts", MaxEntries)

// checkText refuses a binary file. NULs do not count, since a crash leaves them in text.
func checkText(head string) error {
	controls, others := 0, 0
	for _, b := range []byte(head) {
		switch {
		case b == 0:
		case b < ' ' && !strings.ContainsRune("\t\n\r\x1b", rune(b)):
			controls++
		default:
			others++
		}
	}
	media := http.DetectContentType([]byte(head[:min(len(head), 512)]))
	known := !strings.HasPrefix(media, "text/") && media != "application/octet-stream"
	if controls >= 16 && controls*20 > others || controls > 0 && known {
		return errors.New("it is a binary file, not a history; if it is compressed, unpack it first")
	}
	return nil
}
