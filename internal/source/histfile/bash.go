package histfile

import (
	"strings"

	"nacre/internal/config"
	"nacre/internal/timeline"
)

// macOS Terminal's ~/.bash_sessions is left out: it repeats the main file.
func bashPaths() []string { return []string{config.Home(".bash_history")} }

// bashStamp is stricter than bash, which would take a typed "#42" for a time.
func bashStamp(line string) timeline.Optional {
	if line = strings.TrimRight(line, " \t"); len(line) < 10 || len(line) > 12 || line[0] != '#' {
		return timeline.Optional{}
	}
	return seconds(line[1:])
}

// parseBash follows bash: if the file starts with a stamp, an entry runs to the
// next stamp; otherwise each line is one.
func parseBash(source *lines, history *History) {
	multiline := bashStamp(source.first).Known
	var entry Entry
	var parts []string
	var commandEnd int64 // of the lines that were typed as one command
	hidden := false      // that command was led by a space
	flush := func() {
		for len(parts) > 1 && strings.TrimSpace(parts[len(parts)-1]) == "" {
			parts = parts[:len(parts)-1]
		}
		if parts != nil {
			entry.Command = strings.Trim(strings.Join(parts, "\n"), "\n")
			history.typed("bash", entry)
		}
		entry, parts = Entry{}, nil
	}
	for end := source.base; ; end = source.base + int64(source.pos) {
		line, offset, whole, ok := source.next()
		stamp := bashStamp(line)
		if !ok || stamp.Known || parts != nil && (offset != end || !multiline) {
			flush()
		}
		if !ok {
			break
		}
		if parts == nil && !entry.Start.Known {
			entry.Offset = offset
		}
		if stamp.Known {
			entry.Start = stamp
			continue
		}
		if !multiline {
			if entry.Continues = offset < commandEnd; !entry.Continues {
				entry.Whole, commandEnd = wholeCommand(line, *source)
				hidden = strings.HasPrefix(line, " ")
			} else if hidden {
				continue
			}
		}
		parts = append(parts, line)
		if !whole {
			flush()
		}
	}
	history.dropReplays()
}
