// Package histfile reads shells' history files and other tools' databases.
//
// It only ever reads them, and gives their text unscrubbed. Supporting another
// format is one file and one row of [Formats].
package histfile

import (
	"fmt"
	"slices"
	"strings"

	"nacre/internal/timeline"
)

// Format is one kind of history file.
type Format struct {
	Name string
	// Shell is the shell that writes this format, if one does.
	Shell string

	parse func(*lines, *History) // set if it comes as text
	table *table                 // set if it comes as a database
	usual func() []string        // where it is usually found
}

// Formats lists every format. Shells' files come first, so that on a first
// import their copies in other tools' databases find the originals.
func Formats() []Format {
	return []Format{
		{Name: "zsh", Shell: "zsh", parse: parseZsh, usual: zshPaths},
		{Name: "bash", Shell: "bash", parse: parseBash, usual: bashPaths},
		{Name: "fish", Shell: "fish", parse: parseFish, usual: fishPaths},
		{Name: "nu", Shell: "nu", parse: parseNu, table: &nuTable, usual: nuPaths},
		{Name: "pwsh", Shell: "pwsh", parse: parsePowerShell, usual: powerShellPaths},
		{Name: "atuin", table: &atuinTable, usual: atuinPaths},
		{Name: "thm", table: &thmTable, usual: thmPaths},
		{Name: "jsonl", parse: parseJSONLines},
	}
}

// FormatNames lists what --format takes.
func FormatNames() []string {
	var names []string
	for _, format := range Formats() {
		names = append(names, format.Name)
	}
	return names
}

// FormatNamed finds a format.
func FormatNamed(name string) (Format, error) {
	if i := slices.Index(FormatNames(), name); i >= 0 {
		return Formats()[i], nil
	}
	return Format{}, fmt.Errorf("unknown format %q; it is one of %s", name, strings.Join(FormatNames(), ", "))
}

// Limits on one file.
const (
	MaxCommandBytes = 4 << 20
	MaxTextBytes    = 1 << 30
	MaxEntries      = 5_000_000
)

// Entry is one run, as a source tells it.
type Entry struct {
	Command string
	timeline.Outcome
	*Extra       // never nil, and often shared
	Key    int64 // the source's own key; none in a sequence
	At     int64 // its place on the timeline in microseconds, if the source gives more than Start
	Offset int64 // where it begins in a text file
	// Continues marks what the shell reads back as an entry, but was typed as a later line of the one before.
	Continues bool
	Whole     string // on the first line of such a command, all of it
}

// Extra is what only some sources know.
type Extra struct {
	timeline.Details[string]
	Agent bool
}

// Part is the entries of one kind in a file, in the file's order.
type Part struct {
	Kind    timeline.Kind
	Entries []Entry
}

// Skip counts the entries that were left out for one reason.
type Skip struct {
	Reason string
	Count  int
	Line   int // of the first, where that is known
}

// History is what was read from a file.
type History struct {
	Parts   []Part
	Skipped []Skip
	// End is where reading a text file stopped.
	End int64
	// NeedsWhole means that this part of a file cannot be understood without the rest.
	NeedsWhole bool
	// Resume is where to go on reading a database.
	Resume Resume

	entries  int
	expected int // about how many there will be
	extras   map[Extra]*Extra
	last     *Extra
}

// Len is the number of entries.
func (h *History) Len() int { return h.entries }

func (h *History) skip(reason string, line int) {
	i := slices.IndexFunc(h.Skipped, func(skip Skip) bool { return skip.Reason == reason })
	if i < 0 {
		i, h.Skipped = len(h.Skipped), append(h.Skipped, Skip{Reason: reason, Line: line})
	}
	h.Skipped[i].Count++
}

// add applies the rules that hold for every format.
func (h *History) add(kind timeline.Kind, entry Entry, extra Extra) {
	switch {
	case strings.TrimSpace(entry.Command) == "":
		return
	case entry.Command[0] == ' ':
		h.skip("led by a space", 0)
		return
	case len(entry.Command) > MaxCommandBytes:
		h.skip("longer than 4 MB", 0)
		return
	}
	entry.Command, entry.Whole = timeline.ValidText(entry.Command), timeline.ValidText(entry.Whole)
	const year2200 = 7_258_118_400_000
	if entry.Start.Value <= 0 || entry.Start.Value > year2200 {
		entry.Start = timeline.Optional{}
	}
	if entry.Duration.Value < 0 {
		entry.Duration = timeline.Optional{}
	}
	entry.Extra = h.share(extra)
	i := slices.IndexFunc(h.Parts, func(part Part) bool { return part.Kind == kind })
	if i < 0 {
		i, h.Parts = len(h.Parts), append(h.Parts, Part{kind, make([]Entry, 0, h.expected)})
		h.expected = 0
	}
	h.Parts[i].Entries = append(h.Parts[i].Entries, entry)
	h.entries++
}

func (h *History) share(extra Extra) *Extra {
	if h.last != nil && *h.last == extra {
		return h.last
	}
	if h.extras == nil {
		h.extras = map[Extra]*Extra{}
	}
	if h.last = h.extras[extra]; h.last == nil {
		h.last = &Extra{timeline.MapDetails(&extra.Details, timeline.ValidText), extra.Agent}
		h.extras[extra] = h.last
	}
	return h.last
}

// typed adds an entry of a shell's own file.
func (h *History) typed(shell string, entry Entry) {
	h.add(timeline.ShellFile, entry, Extra{Details: timeline.Details[string]{Shell: shell, Author: timeline.User}})
}
