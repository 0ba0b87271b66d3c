package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// maxLine is the longest line that is decoded. Longer ones hold pictures or a copy of the whole history.
const maxLine = 32 << 20

// extent is where a line starts and ends.
type extent [2]int64

// lineCursor resumes a file of JSON lines. In place of a parser's state, which
// would be text, it lists the earlier lines that the state came from.
type lineCursor struct {
	Last extent   `json:"last"`
	Held []extent `json:"held,omitempty"`
	Open []int64  `json:"open,omitempty"` // the keys of the calls that wait for a result
	Said int64    `json:"said,omitzero"`
}

// lineParser is one format's state while it reads one file.
type lineParser interface {
	// parse reports whether it understood the line.
	parse(line []byte) bool
}

// lineLog is what a lineParser works with.
type lineLog struct {
	*reading
	path    string
	facts   Thread
	here    extent
	held    map[string][]extent
	waiting []waiter
	open    []int64 // while replaying, the calls that may wait again
	turn    int64   // where the latest prompt ends
	said    int64   // a parser's own count, for messages that have no id
}

// jsonLines reads files that are appended to.
func jsonLines(start func(*lineLog) lineParser) reader {
	return func(path string, r *reading) error {
		err := readLines(path, r, cursorOf[lineCursor](r), start)
		if errors.Is(err, errRewritten) {
			r.batch, r.threads, r.places = Batch{}, nil, nil
			err = readLines(path, r, lineCursor{}, start)
		}
		return err
	}
}

var errRewritten = errors.New("the file no longer fits its cursor")

func readLines(path string, r *reading, cursor lineCursor, start func(*lineLog) lineParser) error {
	file, err := openLines(path)
	if err != nil {
		return err
	}
	defer file.close()
	log := &lineLog{reading: r, path: path, held: map[string][]extent{}}
	parser := start(log)
	if err := log.replay(file, cursor, parser); err != nil {
		return err
	}
	for flushed := file.offset; ; {
		from := file.offset
		line, err := file.next()
		// A last line with no newline counts once it is a whole value.
		if errors.Is(err, io.EOF) && !isWhole(line) {
			break
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		log.here = extent{from, file.offset}
		if len(line) > 0 {
			r.count(parser.parse(line))
		}
		if int(file.offset-flushed) >= batchBytes {
			if flushed = file.offset; !log.flushLines() {
				return nil
			}
		}
	}
	log.flushLines()
	return nil
}

// replay restores the parser's state. That each line is still where it was shows the file to be the same.
func (l *lineLog) replay(file *lineFile, cursor lineCursor, parser lineParser) error {
	if cursor.Last[1] == 0 {
		return nil
	}
	l.replaying, l.open = true, cursor.Open
	defer func() { l.replaying, l.said = false, cursor.Said }()
	lines := cursor.Held
	if !slices.Contains(lines, cursor.Last) {
		lines = append(lines, cursor.Last)
	}
	for i, at := range lines {
		line, fits := file.lineAt(at)
		if !fits {
			return errRewritten
		}
		if l.here = at; i < len(cursor.Held) {
			parser.parse(line)
		}
	}
	return nil
}

func (l *lineLog) flushLines() bool {
	cursor := lineCursor{Last: l.here, Held: l.heldLines(), Said: l.said}
	for _, w := range l.waiting {
		cursor.Held, cursor.Open = append(cursor.Held, w.lines...), append(cursor.Open, w.call.Key)
	}
	slices.SortFunc(cursor.Held, func(a, b extent) int { return slices.Compare(a[:], b[:]) })
	cursor.Held = slices.Compact(cursor.Held)
	l.note(&l.facts)
	return l.flush(encode(cursor))
}

// hold has the current line parsed again by the next read, in place of the last one held under that name.
func (l *lineLog) hold(name string) { l.held[name] = append(l.held[name][:0], l.here) }

func (l *lineLog) heldLines() []extent {
	all := make([]extent, 0, len(l.held)+2)
	for _, lines := range l.held {
		all = append(all, lines...)
	}
	return all
}

// lineFile reads a file, compressed or not, line by line.
type lineFile struct {
	file     *os.File
	unpacked *zstd.Decoder
	buffer   *bufio.Reader
	offset   int64
	long     []byte
}

func openLines(path string) (*lineFile, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	f := &lineFile{file: file}
	var source io.Reader = file
	if strings.HasSuffix(path, ".zst") {
		if f.unpacked, err = zstd.NewReader(file, zstd.WithDecoderConcurrency(1)); err != nil {
			return nil, errors.Join(err, file.Close())
		}
		source = f.unpacked
	}
	f.buffer = bufio.NewReaderSize(source, int(min(size+1, 64<<10)))
	return f, nil
}

func (f *lineFile) close() {
	if f.unpacked != nil {
		f.unpacked.Close()
	}
	_ = f.file.Close() // it was only read
}

// next gives a line without the space around it, valid until the next call. One that is too long is empty.
func (f *lineFile) next() ([]byte, error) {
	start := f.offset
	line, err := f.buffer.ReadSlice('\n')
	f.offset += int64(len(line))
	if errors.Is(err, bufio.ErrBufferFull) {
		f.long = append(f.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = f.buffer.ReadSlice('\n')
			if f.offset += int64(len(line)); f.offset-start <= maxLine {
				f.long = append(f.long, line...)
			} else {
				f.long = f.long[:0]
			}
		}
		line = f.long
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark))), err
}

// lineAt moves forward to a line, and reports whether it starts and ends where it did.
func (f *lineFile) lineAt(at extent) (line []byte, fits bool) {
	if at[0] < f.offset {
		return nil, false
	}
	if at[0] > f.offset {
		if f.skip(at[0]-1-f.offset) != nil {
			return nil, false
		}
		before, err := f.buffer.ReadByte()
		if f.offset = at[0]; err != nil || before != '\n' && before != '}' {
			return nil, false
		}
	}
	line, _ = f.next()
	// The line may have gained its newline since.
	return line, f.offset >= at[1] && f.offset <= at[1]+int64(len("\r\n"))
}

func (f *lineFile) skip(count int64) error {
	if f.unpacked != nil || count <= int64(f.buffer.Buffered()) {
		_, err := io.CopyN(io.Discard, f.buffer, count)
		return err
	}
	_, err := f.file.Seek(f.offset+count, io.SeekStart)
	f.buffer.Reset(f.file)
	return err
}
