package picker

import (
	"iter"
	"slices"
	"unicode/utf8"

	"nacre/internal/tui"
)

const matched = tui.Bold | tui.Underline | tui.Magenta

// highlighted yields a command's characters, each with its style. Positions count runes.
func highlighted(command string, positions []int) iter.Seq2[string, tui.Style] {
	return func(yield func(string, tui.Style) bool) {
		runes, ahead := 0, positions
		for char := range tui.Characters(command) {
			s := tui.Plain
			for runes += utf8.RuneCountInString(char); len(ahead) > 0 && ahead[0] < runes; ahead = ahead[1:] {
				s = matched
			}
			if !yield(char, s) {
				return
			}
		}
	}
}

// excerpt puts a command on one row. If no match would be seen, it gives the start and then the first match.
func excerpt(command string, positions []int, width int) tui.Line {
	const lead, mostRead = 8, 4096 // characters before the match; and in all
	l := make(tui.Line, 0, min(len(command), mostRead))
	first, read := -1, 0
	for char, s := range highlighted(command, positions) {
		if s == matched && first < 0 {
			first = len(l)
		}
		l = l.Add(char, s)
		if read++; read > mostRead || (first >= 0 || len(positions) == 0) && len(l) > max(first, 0)+2*width {
			break
		}
	}
	if head := l.Fitting(width / 3); l.Fitting(width) < len(l) && first >= l.Fitting(width-lead) && first-lead > head {
		l = slices.Concat(l[:head], tui.Styled("…", tui.Faint), l[first-min(lead, width/6):])
	}
	return l.Cut(width)
}

func wrapMatches(text string, positions []int, width, most int) []tui.Line {
	return tui.Wrap(highlighted(text, positions), width, most)
}
