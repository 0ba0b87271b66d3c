package gateway

import (
	"bytes"
	"strings"

	"nacre/internal/scrub"
)

// scrubEntries scrubs the commands in Atuin's history entries by the rules for
// commands, which find more than those for prose. An entry looks like this:
//
//	## #1. (History ID: 01a2…):
//	`make test`
//	[2026-03-03 10:42:07] (in `/srv/app`, exit 2), 193ms
func scrubEntries(scrubber *scrub.Scrubber, text string) string {
	const start, end = "History ID: ", "`\n["
	var scrubbed strings.Builder
	for piece := range strings.SplitAfterSeq(text, start) {
		from, to := strings.IndexByte(piece, '`')+1, strings.LastIndex(piece, end)
		if from > 0 && to > from {
			piece = piece[:from] + scrubber.Command(piece[from:to]).String() + piece[to:]
		}
		scrubbed.WriteString(piece)
	}
	return scrubbed.String()
}

// namesScript reports whether the arguments of read_file name a file of commands.
func namesScript(arguments []byte) bool {
	for ending := range strings.FieldsSeq(".sh .bash .zsh .fish .ps1 shrc profile .zshenv .envrc _history _aliases Makefile Dockerfile") {
		if bytes.Contains(arguments, []byte(ending+`"`)) {
			return true
		}
	}
	return false
}
