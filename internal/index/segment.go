package index

import (
	"slices"

	"nacre/internal/index/mapped"
)

// segment is the index file's content: arrays in this machine's byte order, used
// where they are mapped. Commands are in the order of their last run, newest first.
type segment struct {
	last     []int64 // for each command, the place of its latest run
	texts    mapped.Strings
	program  []uint32 // for each command, its place in programs
	programs mapped.Strings
	runStart []uint32 // for each command and one more, an offset into runs
	position []uint32 // for each text id, one more than its command's number; zero if it is none
	runs     []Run
	rowsByID []uint32 // every run's row, in the order of their ids
	printed  []Run    // the runs whose output is stored
	contexts []packedContext
	names    mapped.Strings
	bits     []uint64 // for each signature bit, which commands have it
	blocks   blocks

	file     mapped.File
	checksum uint32 // when it was opened
}

// packedContext is a Context with numbers in place of its names.
type packedContext struct {
	dir, project, host, author uint32
	exit                       int32
	exited, dated, agent       bool
}

// formatName changes whenever the layout or the signatures do.
const formatName = "commands-4-"

func (s *segment) columns() []mapped.Column {
	return slices.Concat([]mapped.Column{
		mapped.Of(&s.last), mapped.Of(&s.program), mapped.Of(&s.runStart), mapped.Of(&s.position), mapped.Of(&s.runs),
		mapped.Of(&s.rowsByID), mapped.Of(&s.printed), mapped.Of(&s.contexts), mapped.Of(&s.bits),
	}, s.blocks.columns(), s.programs.Columns(), s.names.Columns(), s.texts.Columns())
}

func openSegment(path string) (s *segment, err error) {
	s = &segment{}
	if s.file, err = mapped.Open(path, s.columns()); err == nil {
		s.checksum = s.file.Checksum()
	}
	return s, err
}

// damaged reads every byte of the file, if there is one.
func (s *segment) damaged() bool {
	return s.file.Bytes != nil && mapped.Guard(ErrDamaged, func() error {
		if s.file.Checksum() != s.checksum || !s.file.Sound() {
			return ErrDamaged
		}
		return nil
	}) != nil
}

func (s *segment) load(command *Command, i uint32) {
	command.Text, command.Last, command.Number = s.texts.At(int(i)), s.last[i], int(i)
	command.Runs[0] = s.runs[s.runStart[i]:s.runStart[i+1]]
}

func (s *segment) context(i uint32) Context {
	packed := &s.contexts[i]
	return Context{
		Dir: s.names.At(int(packed.dir)), Project: s.names.At(int(packed.project)),
		Host: s.names.At(int(packed.host)), Author: s.names.At(int(packed.author)),
		Exit: packed.exit, Exited: packed.exited, Dated: packed.dated, Agent: packed.agent,
	}
}
