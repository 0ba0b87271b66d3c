package index

import (
	"unsafe"

	"nacre/internal/index/mapped"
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

	file mapped.File
}

// packedContext is a Context with numbers in place of its names.
type packedContext struct {
	dir, project, host, author uint32
	exit                       int32
	exited, dated, agent       bool
}

// formatName changes whenever the layout or the signatures do.
const formatName = "commands-3-"

func (s *segment) columns() []mapped.Column {
	return []mapped.Column{
		mapped.Of(&s.last), mapped.Of(&s.textStart), mapped.Of(&s.runStart), mapped.Of(&s.position), mapped.Of(&s.runs),
		mapped.Of(&s.ids), mapped.Of(&s.idRows), mapped.Of(&s.printed),
		mapped.Of(&s.contexts), mapped.Of(&s.nameStart), mapped.Of(&s.bits), mapped.Of(&s.text),
	}
}

func openSegment(path string) (s *segment, err error) {
	s = &segment{}
	s.file, err = mapped.Open(path, s.columns())
	return s, err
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
