package index

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"nacre/internal/timeline"
)

// segment is the index file's content: arrays in this machine's byte order, used
// where they are mapped. Commands are in the order of their last run, newest first.
type segment struct {
	last      []int64  // for each command, the place of its latest run
	textStart []uint64 // for each command and one more, an offset into text
	runStart  []uint32 // likewise into runs
	position  []uint32 // for each text id, one more than its command's number; zero if it is none
	runs      []Run
	ids       []timeline.ID // of every run, sorted
	idRows    []uint32      // the row of each of those
	printed   []Run         // the runs whose output is stored
	contexts  []packedContext
	nameStart []uint64 // for each name and one more, an offset into text
	bits      []uint64 // for each signature bit, which commands have it
	text      []byte

	mapping mmap.MMap
}

// packedContext is a Context with numbers in place of its names.
type packedContext struct {
	dir, project, host, author uint32
	exit                       int32
	exited, dated, agent       bool
}

// formatName changes whenever the layout or the signatures do.
const formatName = "commands-2-"

// column lets the arrays be saved and mapped by one loop.
type column struct {
	bytes func() []byte
	adopt func([]byte)
}

func columnOf[T any](array *[]T) column {
	size := int(unsafe.Sizeof(*new(T)))
	return column{
		bytes: func() []byte {
			return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*array))), len(*array)*size)
		},
		adopt: func(data []byte) { *array = unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/size) },
	}
}

func (s *segment) columns() []column {
	return []column{
		columnOf(&s.last), columnOf(&s.textStart), columnOf(&s.runStart), columnOf(&s.position), columnOf(&s.runs),
		columnOf(&s.ids), columnOf(&s.idRows), columnOf(&s.printed),
		columnOf(&s.contexts), columnOf(&s.nameStart), columnOf(&s.bits), columnOf(&s.text),
	}
}

// save writes each column as its length, its bytes and padding to 8, and then a checksum of it all.
func (s *segment) save(file io.Writer) error {
	sum := crc32.NewIEEE()
	for _, column := range s.columns() {
		data := column.bytes()
		for _, part := range [][]byte{binary.NativeEndian.AppendUint64(nil, uint64(len(data))), data, make([]byte, -len(data)&7)} {
			if _, err := io.MultiWriter(file, sum).Write(part); err != nil {
				return err
			}
		}
	}
	_, err := file.Write(binary.NativeEndian.AppendUint64(nil, uint64(sum.Sum32())))
	return err
}

var errDamaged = errors.New("the index file is damaged")

func openSegment(path string) (*segment, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s := &segment{}
	if s.mapping, err = mmap.Map(file, mmap.RDONLY, 0); err != nil {
		return nil, err
	}
	rest := []byte(s.mapping)
	for _, column := range s.columns() {
		if len(rest) < 16 || binary.NativeEndian.Uint64(rest) > uint64(len(rest)-16)&^7 {
			s.close()
			return nil, errDamaged
		}
		size := int(binary.NativeEndian.Uint64(rest))
		column.adopt(rest[8 : 8+size])
		rest = rest[8+size+(-size&7):]
	}
	return s, nil
}

// sound reads every byte, which is too slow for a search to do.
func (s *segment) sound() bool {
	body := len(s.mapping) - 8
	return uint64(crc32.ChecksumIEEE(s.mapping[:body])) == binary.NativeEndian.Uint64(s.mapping[body:])
}

func (s *segment) close() {
	if s.mapping != nil {
		_ = s.mapping.Unmap()
	}
}

func (s *segment) textAt(starts []uint64, i uint32) string {
	text := s.text[starts[i]:starts[i+1]]
	return unsafe.String(unsafe.SliceData(text), len(text))
}

func (s *segment) load(command *Command, i uint32) {
	command.Text, command.Last = s.textAt(s.textStart, i), s.last[i]
	command.Runs[0] = s.runs[s.runStart[i]:s.runStart[i+1]]
}

func (s *segment) context(i uint32) Context {
	packed := &s.contexts[i]
	return Context{
		Dir: s.textAt(s.nameStart, packed.dir), Project: s.textAt(s.nameStart, packed.project),
		Host: s.textAt(s.nameStart, packed.host), Author: s.textAt(s.nameStart, packed.author),
		Exit: packed.exit, Exited: packed.exited, Dated: packed.dated, Agent: packed.agent,
	}
}
