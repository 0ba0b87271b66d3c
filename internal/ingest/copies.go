package ingest

import (
	"cmp"
	"slices"
	"strings"

	"nacre/internal/store"
	"nacre/internal/timeline"
)

// Atuin and terminal-history-mcp copy shells' files, and not faithfully: they
// invent times, split or trim commands, and double a file that is imported
// twice. So a copy adds a run only where the shell's own file has none for it.

// originals are the runs and tombstones that shells' files gave.
type originals struct {
	dated     []original // by time
	byText    map[string][]original
	undated   map[string]int64
	forgotten map[timeline.Shape]int64 // undated tombstones
}

type original struct {
	row, start int64
	shape      timeline.Shape
	text       string // empty for a tombstone
}

// essence drops what the copiers are known to change: white space and backslashes.
func essence(command string) string {
	return strings.Map(func(char rune) rune {
		if char <= ' ' || char == '\\' {
			return -1
		}
		return char
	}, strings.ReplaceAll(command, `\n`, ""))
}

func loadOriginals(tx *store.Tx) *originals {
	all := &originals{byText: map[string][]original{}, undated: map[string]int64{}, forgotten: map[timeline.Shape]int64{}}
	texts := map[store.TextID][2]string{}
	for record := range tx.SeenBy(timeline.ShellFile) {
		text, known := texts[record.Command]
		if !known {
			text[0] = tx.Text(record.Command)
			text[1] = essence(text[0])
			texts[record.Command] = text
		}
		one := original{record.Row, record.Start.Value, record.Shape, text[0]}
		if record.Start.Known {
			all.dated = append(all.dated, one)
			all.byText[text[1]] = append(all.byText[text[1]], one)
		}
		if record.Kinds.Has(timeline.UndatedFile) && record.Command == 0 {
			all.forgotten[record.Shape] = record.Row
		} else if record.Kinds.Has(timeline.UndatedFile) {
			all.undated[text[1]] = record.Row
		}
	}
	return all
}

// between gives the first few of some originals, in time order, that start in a span of milliseconds.
func between(sorted []original, from, to int64) []original {
	at := func(start int64) int {
		i, _ := slices.BinarySearchFunc(sorted, start, func(o original, start int64) int { return cmp.Compare(o.start, start) })
		return i
	}
	first := at(from)
	return sorted[first:max(first, min(at(to+1), first+256))]
}

// find gives the row of the run that a copy repeats, or zero.
func (all *originals) find(text string, shape timeline.Shape, start timeline.Optional) int64 {
	key := essence(text)
	alike := all.byText[key]
	if !start.Known {
		if len(alike) > 0 {
			return cmp.Or(all.undated[key], alike[0].row)
		}
		return cmp.Or(all.undated[key], all.forgotten[shape])
	}
	// A fraction of a second is Atuin's own: a later line of a command, or in old versions 1 ms for each entry before.
	second, shifted := start.Value/1000*1000, start.Value%1000 != 0
	for _, span := range [][2]int64{{second, second + 999}, {second - 2000, second + 2999}} {
		if near := between(alike, span[0], span[1]); len(near) > 0 {
			return near[0].row
		}
	}
	for _, near := range between(all.dated, second-1000, second+1999) {
		isLine := shifted && (near.text == "" || strings.Contains(near.text, "\n")) || strings.HasPrefix(near.text, text+"\n")
		if isLine || near.shape == shape && (near.text == "" || store.Resembles(near.text, text)) {
			return near.row
		}
	}
	const longestDrift = 20 * 60 * 1000
	if earlier := between(alike, second-longestDrift, second); shifted && len(earlier) > 0 {
		return earlier[len(earlier)-1].row
	}
	return cmp.Or(all.undated[key], all.forgotten[shape])
}

func (j *job) findOriginals(tx *store.Tx, p *plan) {
	all := loadOriginals(tx)
	for i := range p.Entries {
		command := j.cleaner.command(p.Entries[i].Command)
		p.steps[i].row = all.find(command.text.String(), command.shape, p.Entries[i].Start)
	}
}

// absorbCopies gives the same result when the copies came in before the file.
func (j *job) absorbCopies() error {
	var pairs [][2]int64
	err := j.Store.Read(func(tx *store.Tx) error {
		if !slices.ContainsFunc(tx.Sources(), func(source store.Source) bool { return source.Kind.Has(timeline.Copies) }) {
			return nil
		}
		all := loadOriginals(tx)
		for record := range tx.SeenOnlyBy(timeline.Copies) {
			if row := all.find(tx.Text(record.Command), record.Shape, record.Start); row != 0 {
				pairs = append(pairs, [2]int64{record.Row, row})
			}
		}
		return nil
	})
	for batch := range slices.Chunk(pairs, firstBatch) {
		err = cmp.Or(err, j.write(func(tx *store.Tx) {
			for _, pair := range batch {
				tx.Absorb(pair[0], pair[1])
			}
		}))
	}
	return err
}
