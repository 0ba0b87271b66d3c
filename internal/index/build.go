package index

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nacre/internal/config"
	"nacre/internal/index/mapped"
	"nacre/internal/store"
	"nacre/internal/timeline"
)

func directory(dirs config.Dirs) string { return filepath.Join(dirs.Cache, "index") }

// generation names a file by a random id, and vouches for it by its size and
// time, so that one that anything has written to since is not trusted.
func generation(name string, info os.FileInfo) string {
	return fmt.Sprintf("%s %d %d", name, info.Size(), info.ModTime().UnixNano())
}

// currentFile gives the path of the store's index, if it is there and untouched.
func currentFile(dirs config.Dirs, mark store.IndexMark) (string, bool) {
	name, _, _ := strings.Cut(mark.Name, " ")
	if !strings.HasPrefix(name, formatName) {
		return "", false
	}
	path := filepath.Join(directory(dirs), name)
	info, err := os.Stat(path)
	return path, err == nil && generation(name, info) == mark.Name
}

// Lag counts the runs and changes that the index file lacks.
func Lag(dirs config.Dirs, state store.State) int64 {
	if _, ok := currentFile(dirs, state.Index); !ok {
		return state.LastRow + state.LastChange - state.Index.Change
	}
	return state.LastRow - state.Index.Row + state.LastChange - state.Index.Change
}

// DropIfDamaged deletes the index file if its checksum is wrong.
func DropIfDamaged(dirs config.Dirs, state store.State) {
	path, ok := currentFile(dirs, state.Index)
	if !ok {
		return
	}
	base, err := openSegment(path)
	if ok = err == nil; ok {
		ok = !base.damaged()
		base.file.Close()
	}
	if !ok {
		_ = os.Remove(path) // if it stays, the next search finds it out
	}
}

// Rebuild writes a new index file and deletes every other. Callers see to it that only one runs at a time.
func Rebuild(dirs config.Dirs, record *store.Store) error {
	var built *segment
	var mark store.IndexMark
	erasing := false
	err := record.Read(func(tx *store.Tx) error {
		erasing = tx.State().Unerased()
		built, mark = build(tx), store.IndexMark{Row: tx.State().LastRow, Change: tx.State().LastChange}
		return nil
	})
	if err != nil {
		return err
	}
	name := formatName + timeline.NewID().String()
	path := filepath.Join(directory(dirs), name)
	if err := mapped.Save(path, built.columns()); err != nil {
		return fmt.Errorf("cannot write the index: %w", err)
	}
	info, err := os.Stat(path)
	if err == nil {
		mark.Name = generation(name, info)
		err = record.Write(func(tx *store.Tx) error {
			tx.SetIndex(mark)
			return nil
		})
	}
	if err != nil {
		_ = os.Remove(path)
		return err
	}
	entries, err := os.ReadDir(directory(dirs))
	for _, entry := range entries {
		if entry.Name() == name {
			continue
		}
		// Windows keeps a file that another process has mapped, which matters only if it holds forgotten text.
		if stuck := os.Remove(filepath.Join(directory(dirs), entry.Name())); erasing {
			err = cmp.Or(err, stuck)
		}
	}
	return err
}

// contextKey is a Context with text ids in place of its names.
func contextKey(r *store.Record) packedContext {
	return packedContext{
		uint32(r.Dir), uint32(r.Project), uint32(r.Host), uint32(r.Author),
		int32(r.Exit.Value), r.Exit.Known, r.Start.Known, r.Agent,
	}
}

func build(tx *store.Tx) *segment {
	s := &segment{position: make([]uint32, tx.State().LastText+1)}
	runs, commandOf := s.readRuns(tx)
	commands := s.groupRuns(runs, commandOf)

	var all []byte
	spans := make([][2]int, len(s.position))
	for id, text := range tx.Texts() {
		spans[id] = [2]int{len(all), len(all) + len(text)}
		all = append(all, text...)
	}
	text := func(id uint32) string { return string(all[spans[id][0]:spans[id][1]]) }
	for _, id := range commands {
		s.texts.Append(text(id))
	}
	names := map[uint32]uint32{}
	for i := range s.contexts {
		context := &s.contexts[i]
		for _, id := range []*uint32{&context.dir, &context.project, &context.host, &context.author} {
			if _, known := names[*id]; !known {
				names[*id] = uint32(len(names))
				s.names.Append(text(*id))
			}
			*id = names[*id]
		}
	}
	s.numberPrograms()
	s.sign()
	s.sumUpBlocks()
	return s
}

func (s *segment) readRuns(tx *store.Tx) (runs []Run, commandOf []uint32) {
	runs, commandOf = make([]Run, 0, tx.State().LastRow), make([]uint32, 0, tx.State().LastRow)
	contexts := map[packedContext]uint32{}
	names := make([]namedRow, 0, tx.State().LastRow)
	for record := range tx.After(0) {
		key := contextKey(&record)
		context, known := contexts[key]
		if !known {
			context, contexts[key] = uint32(len(s.contexts)), uint32(len(s.contexts))
			s.contexts = append(s.contexts, key)
		}
		runs, commandOf = append(runs, newRun(&record, context)), append(commandOf, uint32(record.Command))
		names = append(names, namedRow{record.ID, uint32(record.Row)})
		if record.Output == timeline.Kept {
			s.printed = append(s.printed, runs[len(runs)-1])
		}
	}
	slices.SortFunc(s.printed, NewestFirst)
	s.setIDs(names)
	return runs, commandOf
}

// groupRuns orders the commands, puts each one's runs together, and gives the commands' text ids.
func (s *segment) groupRuns(runs []Run, commandOf []uint32) (commands []uint32) {
	count, last := make([]uint32, len(s.position)), make([]int64, len(s.position))
	for i, id := range commandOf {
		if count[id]++; count[id] == 1 {
			commands, last[id] = append(commands, id), runs[i].At()
		}
		last[id] = max(last[id], runs[i].At())
	}
	slices.SortFunc(commands, func(a, b uint32) int { return cmp.Compare(last[b], last[a]) })
	s.runStart = []uint32{0}
	for i, id := range commands {
		s.position[id] = uint32(i + 1)
		s.last, s.runStart = append(s.last, last[id]), append(s.runStart, s.runStart[i]+count[id])
	}
	s.runs = make([]Run, len(runs))
	for i, id := range commandOf {
		count[id]--
		s.runs[s.runStart[s.position[id]-1]+count[id]] = runs[i]
	}
	for i := range commands {
		slices.SortFunc(s.runs[s.runStart[i]:s.runStart[i+1]], NewestFirst)
	}
	return commands
}

func (s *segment) sign() {
	words := s.blockCount()
	s.bits = make([]uint64, signatureBits*words)
	for i := range s.last {
		var signature Signature
		signature.AddText(s.texts.At(i))
		for bit := range signature.ones() {
			s.bits[bit*words+i/blockSize] |= 1 << (i % blockSize)
		}
	}
}
