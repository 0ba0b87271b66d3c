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
	inKey := false
	flush := func() {
		for len(parts) > 1 && strings.TrimSpace(parts[len(parts)-1]) == "" {
			parts = parts[:len(parts)-1]
		}
		if parts != nil {
			entry.Command = strings.Trim(strings.Join(parts, "\n"), "\n")
			history.typed("bash", entry)
		}
		entry, parts, inKey = Entry{}, nil, false
	}
	for end := source.base; ; end = source.base + int64(source.pos) {
		line, offset, whole, ok := source.next()
		// A pasted private key stays one entry, so that the scrubber sees its lines together.
		inKey = inKey && len(parts) < 200 && isKeyLine(line)
		stamp := bashStamp(line)
		if !ok || stamp.Known || parts != nil && (offset != end || !multiline && !inKey) {
			flush()
		}
		if !ok {
			return
		}
		if parts == nil && !entry.Start.Known {
			entry.Offset = offset
		}
		if stamp.Known {
			entry.Start = stamp
			continue
		}
		parts = append(parts, line)
		if strings.Contains(line, "PRIVATE KEY") {
			inKey = strings.Contains(line, "-----BEGIN") && !strings.Contains(line, "-----END")
		}
		if !whole {
			flush()
		}
	}
}

// isKeyLine is true of the body, the headers and the last line of a PEM block.
func isKeyLine(line string) bool {
	line = strings.TrimSpace(line)
	base64 := len(line)%2 == 0 && (len(line) >= 4 || line == "") && !strings.Contains(line, " ")
	return base64 || strings.HasPrefix(line, "-----END") || strings.HasPrefix(line, "Proc-Type:") || strings.HasPrefix(line, "DEK-Info:")
}
