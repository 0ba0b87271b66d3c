package tui

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"nacre/internal/visible"
)

// Style uses only what the user's theme defines, and no colour that is hard to read on white or black.
type Style uint8

// The styles, which combine.
const (
	Bold Style = 1 << iota
	Faint
	Underline
	Reverse
	Red
	Green
	Magenta

	Plain   Style = 0
	colours       = Red | Green | Magenta
)

func (s Style) sequence() string {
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
	Style Style
}

// Line is one row's characters.
type Line []cell

// Characters yields text's grapheme clusters.
func Characters(text string) iter.Seq[string] {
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

// Add appends one character. All text reaches the screen through here.
func (l Line) Add(char string, s Style) Line {
	if len(char) == 1 && ' ' <= char[0] && char[0] <= '~' {
		return append(l, cell{char, 1, s})
	}
	shown := visible.Line(char)
	if char == "\n" {
		shown = "↵"
	}
	if shown != char {
		s = s&^colours | Magenta
	}
	for part := range Characters(shown) {
		l = append(l, cell{part, uint8(ansi.StringWidth(part)), s})
	}
	return l
}

// With appends text.
func (l Line) With(text string, s Style) Line {
	for char := range Characters(text) {
		l = l.Add(char, s)
	}
	return l
}

// Styled is a line of text in one style.
func Styled(text string, s Style) Line { return make(Line, 0, len(text)).With(text, s) }

// Width counts columns.
func (l Line) Width() (width int) {
	for _, c := range l {
		width += int(c.width)
	}
	return width
}

// Fitting counts the cells that fit in a width.
func (l Line) Fitting(width int) int {
	for i, c := range l {
		if width -= int(c.width); width < 0 {
			return i
		}
	}
	return len(l)
}

// Cut ends a line that is too wide with an ellipsis.
func (l Line) Cut(width int) Line {
	if l.Fitting(width) == len(l) {
		return l
	}
	if width < 1 {
		return nil
	}
	return slices.Clip(l[:l.Fitting(width-1)]).With("…", Faint)
}

// Tail is cut from the other end.
func (l Line) Tail(width int) Line {
	backwards := slices.Clone(l)
	slices.Reverse(backwards)
	backwards = backwards.Cut(width)
	slices.Reverse(backwards)
	return backwards
}

// Spaces is a blank line of a width.
func Spaces(count int) Line { return slices.Repeat(Line{{" ", 1, Plain}}, max(count, 0)) }

// Padded is exactly so wide. Like append, it may write to the same array.
func (l Line) Padded(width int) Line {
	l = l.Cut(width)
	for range width - l.Width() {
		l = l.Add(" ", Plain)
	}
	return l
}

// RightAligned pads on the left.
func (l Line) RightAligned(width int) Line { return slices.Concat(Spaces(width-l.Width()), l) }

// Reversed drops colours, which would become backgrounds.
func (l Line) Reversed() Line {
	for i := range l {
		l[i].Style = l[i].Style&^(colours|Faint) | Reverse
	}
	return l
}

// String gives the characters alone.
func (l Line) String() string {
	var text strings.Builder
	for _, c := range l {
		text.WriteString(c.text)
	}
	return text.String()
}

// Render gives the bytes for a terminal.
func (l Line) Render(colour bool) string {
	var out strings.Builder
	current := Plain
	for _, c := range l {
		if !colour {
			c.Style &^= colours
		}
		if c.Style != current {
			current = c.Style
			out.WriteString(current.sequence())
		}
		out.WriteString(c.text)
	}
	if current != Plain {
		out.WriteString(Plain.sequence())
	}
	return out.String()
}

// Wrap lays text out on at most so many rows, and marks the last if there is more.
func Wrap(text iter.Seq2[string, Style], width, most int) (rows []Line) {
	var row Line
	for char, s := range text {
		if len(rows) >= most {
			break
		}
		switch char {
		case "\n":
			rows, row = append(rows, row), nil
			continue
		case "\t":
			row = row.With("    ", s)
		default:
			row = row.Add(char, s)
		}
		for fit := max(row.Fitting(width), 1); fit < len(row); fit = max(row.Fitting(width), 1) {
			rows, row = append(rows, slices.Clip(row[:fit])), row[fit:]
		}
	}
	if rows = append(rows, row); len(rows) > most && most > 0 {
		rows[most-1] = rows[most-1].With(" …", Faint).Cut(width)
	}
	return rows[:min(len(rows), most)]
}

// Uniform yields text's characters in one style.
func Uniform(text string, s Style) iter.Seq2[string, Style] {
	return func(yield func(string, Style) bool) {
		for char := range Characters(text) {
			if !yield(char, s) {
				return
			}
		}
	}
}

// Fold breaks a line into rows of a width, after a space where it can.
func (l Line) Fold(width int) (rows []Line) {
	for {
		fit := max(l.Fitting(width), 1)
		if fit >= len(l) {
			return append(rows, l)
		}
		for i := fit; i > fit/2; i-- {
			if l[i-1].text == " " {
				fit = i
				break
			}
		}
		rows, l = append(rows, slices.Clip(l[:fit])), l[fit:]
	}
}
