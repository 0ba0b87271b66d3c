package index

import (
	"path"
	"strings"
)

// ProgramOf is a quick guess that suits a chart; parsing every command would take a second.
func ProgramOf(command string) string {
	for word := range strings.FieldsSeq(command) {
		if word != "sudo" && word != "time" && word != "env" && !strings.Contains(word, "=") {
			return path.Base(word)
		}
	}
	return command
}

func (s *segment) numberPrograms() {
	numbers := map[string]uint32{}
	for i := range s.texts.Len() {
		name := ProgramOf(s.texts.At(i))
		if _, known := numbers[name]; !known {
			numbers[name] = uint32(len(numbers))
			s.programs.Append(name)
		}
		s.program = append(s.program, numbers[name])
	}
}

// Programs gives a function that numbers commands by their [ProgramOf], from zero, and is valid until the next Refresh.
func (ix *Index) Programs() func(*Command) int {
	recent, inFile := map[string]int{}, ix.base.programs.Len()
	for i, command := range ix.recent {
		recent[ProgramOf(command.Text)] = inFile + i
	}
	for i := range inFile {
		if _, shared := recent[ix.base.programs.At(i)]; shared {
			recent[ix.base.programs.At(i)] = i
		}
	}
	return func(command *Command) int {
		if command.Recent {
			return recent[ProgramOf(command.Text)]
		}
		return int(ix.base.program[command.Number])
	}
}
