package recall

import (
	"slices"
	"strings"
)

func isEdit(tool string) bool {
	tool = strings.ToLower(tool)
	return !strings.Contains(tool, "todo") && !strings.Contains(tool, "stdin") &&
		slices.ContainsFunc([]string{"edit", "write", "patch", "replace"}, func(verb string) bool { return strings.Contains(tool, verb) })
}

// editedFile finds the argument that names a file, or a patch's first one.
func editedFile(arguments string) string {
	for line := range strings.Lines(arguments) {
		if name, value, _ := strings.Cut(line, ": "); strings.HasSuffix(strings.ToLower(name), "path") || strings.HasSuffix(name, " File") {
			return strings.TrimSpace(value)
		}
	}
	first, _, _ := strings.Cut(arguments, "\n")
	return first
}

// editedLines gives the first lines that a tool call took out and put in, as a diff would.
func editedLines(arguments string) (change []string) {
	const most = 3
	removed, added := sidesOfEdit(arguments)
	for _, side := range []struct {
		sign         string
		lines, other []string
	}{{"- ", removed, added}, {"+ ", added, removed}} {
		shown := 0
		for _, line := range side.lines {
			if strings.TrimSpace(line) == "" || slices.Contains(side.other, line) {
				continue
			} else if shown++; shown > most {
				change = append(change, side.sign+"…")
				break
			}
			change = append(change, side.sign+line)
		}
	}
	return change
}

// sidesOfEdit reads "name: value" lines, under the names that agents give them. A value may go on for many lines.
func sidesOfEdit(arguments string) (removed, added []string) {
	const mostLines = 1000
	var side *[]string
	inPatch, read := false, 0
	for line := range strings.Lines(arguments) {
		if read++; read > mostLines {
			break
		}
		line = strings.TrimRight(line, "\r\n")
		if name, value, found := strings.Cut(line, ": "); found {
			switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
			case "oldstring", "oldstr", "oldtext":
				side, line = &removed, value
			case "newstring", "newstr", "newtext", "newsource", "filetext":
				side, line = &added, value
			case "content":
				if side == nil {
					side, line = &added, value
				}
			case "filepath", "replaceall", "allowmultiple", "expectedreplacements", "instruction":
				side = nil
			case "path":
				if value == editedFile(arguments) {
					side = nil
				}
			}
		}
		switch {
		case side != nil:
			*side = append(*side, line)
		case strings.HasSuffix(line, "*** Begin Patch"), strings.HasPrefix(line, "@@"):
			inPatch = true
		case inPatch && strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- "):
			removed = append(removed, line[1:])
		case inPatch && strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++ "):
			added = append(added, line[1:])
		}
	}
	return removed, added
}
