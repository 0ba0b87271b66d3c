package picker

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"nacre/internal/visible"
)

// style uses only what the user's theme defines, and no colour that is hard to read on white or black.
type style uint8

const (
	bold style = 1 << iota
	faint
	underline
	reverse
	red
	green
	magenta

	plain   style = 0
	colours       = red | green | magenta
	matched       = bold | underline | magenta
)

func (s style) sequence() string {
	codes := []byte("\x1b[0")
	for bit, code := range [...]string{";1", ";2", ";4", ";7", ";31", ";32", ";35"} {
		if s&(1<<bit) != 0 {
			codes = append(codes, code...)
		}
	}
	return string(codes) + "m"
}

// cell is a character that is safe to print, and its width in columns.
type cell struct {
	text  string
	width uint8
	style style
}

type line []cell

// characters yields text's grapheme clusters.
func characters(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			char := rest[:1]
			if rest[0] >= utf8.RuneSelf || len(rest) > 1 && rest[1] >= utf8.RuneSelf && rest[0] >= ' ' {
				char, _ = ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			}
			if rest = rest[len(char):]; !yield(char) {
				return
			}
		}
	}
}

// add appends one character. All text reaches the screen through here.
func (l line) add(char string, s style) line {
	if len(char) == 1 && ' ' <= char[0] && char[0] <= '~' {
		return append(l, cell{char, 1, s})
	}
	shown := visible.Line(char)
	if char == "\n" {
		shown = "↵"
	}
	if shown != char {
		s = s&^colours | magenta
	}
	for part := range characters(shown) {
		l = append(l, cell{part, uint8(ansi.StringWidth(part)), s})
	}
	return l
}

// with appends text.
func (l line) with(text string, s style) line {
	for char := range characters(text) {
		l = l.add(char, s)
	}
	return l
}

func styled(text string, s style) line { return make(line, 0, len(text)).with(text, s) }

func (l line) width() (width int) {
	for _, c := range l {
		width += int(c.width)
	}
	return width
}

// fitting counts the cells that fit in a width.
func (l line) fitting(width int) int {
	for i, c := range l {
		if width -= int(c.width); width < 0 {
			return i
		}
	}
	return len(l)
}

// cut ends a line that is too wide with an ellipsis.
func (l line) cut(width int) line {
	if l.fitting(width) == len(l) {
		return l
	}
	if width < 1 {
		return nil
	}
	return slices.Clip(l[:l.fitting(width-1)]).with("…", faint)
}

// tail is cut from the other end.
func (l line) tail(width int) line {
	backwards := slices.Clone(l)
	slices.Reverse(backwards)
	backwards = backwards.cut(width)
	slices.Reverse(backwards)
	return backwards
}

func spaces(count int) line { return slices.Repeat(line{{" ", 1, plain}}, max(count, 0)) }

// padded is exactly so wide. Like append, it may write to the same array.
func (l line) padded(width int) line {
	l = l.cut(width)
	for range width - l.width() {
		l = l.add(" ", plain)
	}
	return l
}

func (l line) rightAligned(width int) line { return slices.Concat(spaces(width-l.width()), l) }

// reversed drops colours, which would become backgrounds.
func (l line) reversed() line {
	for i := range l {
		l[i].style = l[i].style&^(colours|faint) | reverse
	}
	return l
}

func (l line) render(colour bool) string {
	var out strings.Builder
	current := plain
	for _, c := range l {
		if !colour {
			c.style &^= colours
		}
		if c.style != current {
			current = c.style
			out.WriteString(current.sequence())
		}
		out.WriteString(c.text)
	}
	if current != plain {
		out.WriteString(plain.sequence())
	}
	return out.String()
}

// highlighted yields a command's characters, each with its style. Positions count runes.
func highlighted(command string, positions []int) iter.Seq2[string, style] {
	return func(yield func(string, style) bool) {
		runes, ahead := 0, positions
		for char := range characters(command) {
			s := plain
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
func excerpt(command string, positions []int, width int) line {
	const lead, mostRead = 8, 4096 // characters before the match; and in all
	l := make(line, 0, min(len(command), mostRead))
	first, read := -1, 0
	for char, s := range highlighted(command, positions) {
		if s == matched && first < 0 {
			first = len(l)
		}
		l = l.add(char, s)
		if read++; read > mostRead || (first >= 0 || len(positions) == 0) && len(l) > max(first, 0)+2*width {
			break
		}
	}
	if head := l.fitting(width / 3); l.fitting(width) < len(l) && first >= l.fitting(width-lead) && first-lead > head {
		l = slices.Concat(l[:head], styled("…", faint), l[first-min(lead, width/6):])
	}
	return l.cut(width)
}

// wrap lays text out on at most so many rows, and marks the last if there is more.
func wrap(text string, positions []int, width, most int) (rows []line) {
	var row line
	for char, s := range highlighted(text, positions) {
		if len(rows) >= most {
			break
		}
		switch char {
		case "\n":
			rows, row = append(rows, row), nil
			continue
		case "\t":
			row = row.with("    ", s)
		default:
			row = row.add(char, s)
		}
		for fit := max(row.fitting(width), 1); fit < len(row); fit = max(row.fitting(width), 1) {
			rows, row = append(rows, slices.Clip(row[:fit])), row[fit:]
		}
	}
	if rows = append(rows, row); len(rows) > most && most > 0 {
		rows[most-1] = rows[most-1].with(" …", faint).cut(width)
	}
	return rows[:min(len(rows), most)]
}
