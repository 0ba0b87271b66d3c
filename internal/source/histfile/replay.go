package histfile

import (
	"slices"
	"strings"
)

// savesSession is true of a command that writes the session out early, after
// which the shell writes all of it again when it exits.
func savesSession(command string) bool {
	_, inSubshell, _ := strings.Cut(command, "(")
	return strings.Contains(inSubshell, "exit") || strings.Contains(command, "history -w") ||
		strings.Contains(command, "fc -W") || strings.Contains(command, "fc -A")
}

// dropReplays removes the second copy of a session that was saved twice.
func (h *History) dropReplays() {
	if h.entries == 0 {
		return
	}
	const mostTried = 8
	entries := h.Parts[0].Entries
	earlier := map[string][]int{}
	replayed := make([]bool, len(entries))
	for i, entry := range entries {
		if !savesSession(entry.Command) {
			continue
		}
		h.NeedsWhole = true
		places := earlier[entry.Command]
		for _, first := range places[max(0, len(places)-mostTried):] {
			for back := range replayLength(entries, first, i) {
				replayed[i-back] = true
			}
		}
		earlier[entry.Command] = append(places, i)
	}
	i := -1
	h.Parts[0].Entries = slices.DeleteFunc(entries, func(Entry) bool { i++; return replayed[i] })
	h.entries = len(h.Parts[0].Entries)
}

// replayLength counts the entries up to second that repeat those up to first.
func replayLength(entries []Entry, first, second int) (length int) {
	for length <= first && length < second-first {
		a, b := entries[first-length], entries[second-length]
		if a.Start != b.Start || a.Command != b.Command {
			break
		}
		length++
	}
	// One entry alone may really have run twice. Without times, only a copy that directly follows is sure.
	if length < 2 || !entries[second].Start.Known && length < second-first {
		return 0
	}
	return length
}
