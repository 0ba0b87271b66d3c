package histfile

import (
	"path/filepath"
	"strings"

	"nacre/internal/config"
)

func fishPaths() []string { return filesIn(filepath.Join(config.XDGData(), "fish"), "_history") }

// parseFish reads what looks like YAML but is not: nothing is quoted.
func parseFish(source *lines, history *History) {
	const commandKey = "- cmd:"
	unescape := strings.NewReplacer(`\\`, `\`, `\n`, "\n")
	var entry Entry
	for {
		line, offset, _, ok := source.next()
		if !ok || strings.HasPrefix(line, commandKey) {
			history.typed("fish", entry)
		}
		switch {
		case !ok:
			return
		case strings.HasPrefix(line, commandKey):
			for strings.HasPrefix(line, commandKey) { // an old fault doubled it
				line = strings.TrimPrefix(line[len(commandKey):], " ")
			}
			entry = Entry{Command: unescape.Replace(line), Offset: offset}
		case strings.HasPrefix(line, "  when:"):
			entry.Start = seconds(strings.TrimSpace(line[len("  when:"):]))
		case line != "" && line[0] != ' ':
			history.skip("not a fish entry", source.number)
		}
	}
}
