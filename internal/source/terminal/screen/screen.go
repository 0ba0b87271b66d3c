// Package screen turns the bytes that a command sends to a terminal into the
// lines that a person saw: progress bars in their final state, wrapped lines
// joined, and no colours.
//
// A row that scrolls away or is cleared is final and goes to a [Sink]. The rest
// are in [Screen.Rest]. Memory depends only on the terminal's size.
package screen

import (
	"slices"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// A Sink takes each final row. A line that was wrapped comes as several, and ends with the last.
type Sink func(text []byte, endsLine bool)

type point struct{ x, y int }

// A grid is the main screen or the alternate one. Its cursor's x is the width
// when the next character will wrap.
type grid struct {
	rows []*row
	point
	saved       point
	top, bottom int // the rows that scroll
}

// Screen is a terminal that only shows. It starts blank, with the cursor at the top.
type Screen struct {
	*grid
	main, alternate grid
	width           int
	noWrap          bool
	homed           bool // the cursor was last sent to the top left corner
	inName          bool // after ESC k, which names a window of screen or tmux
	last            rune // printed, for REP

	// WasFullScreen is set once a program has used the alternate screen.
	WasFullScreen bool

	sink    Sink
	parser  *ansi.Parser
	partial []byte // the start of a UTF-8 character
	scratch []byte
}

// New makes a screen. A size of zero is unknown.
func New(width, height int, sink Sink) *Screen {
	s := &Screen{sink: sink, parser: new(ansi.Parser)}
	s.parser.SetParamsSize(32)
	s.parser.SetDataSize(1) // no string's content matters
	s.parser.SetHandler(ansi.Handler{Execute: s.control, HandleCsi: s.csi, HandleEsc: s.escape})
	s.grid = &s.main
	s.Resize(width, height)
	return s
}

// Resize changes the size. Rows keep their text, since wrapped ones are joined anyway.
func (s *Screen) Resize(width, height int) {
	if width <= 0 || height <= 0 {
		width, height = 80, 24
	}
	s.width, height = min(max(width, 2), 2000), min(height, 1000)
	for _, g := range []*grid{&s.main, &s.alternate} {
		if len(g.rows) != height {
			g.top, g.bottom = 0, height-1
		}
		for len(g.rows) < height {
			g.rows = append(g.rows, &row{})
		}
		for ; g.y >= height; g.y-- {
			if g == &s.main {
				s.emit(g.rows[0])
			}
			g.rows = g.rows[1:]
		}
		g.rows, g.x = g.rows[:height], min(g.x, s.width)
	}
}

// FullScreen reports whether a full-screen program is showing.
func (s *Screen) FullScreen() bool { return s.grid == &s.alternate }

// AtLineStart reports whether the cursor is in the first column.
func (s *Screen) AtLineStart() bool { return s.x == 0 }

// Rest gives the lines that are not final yet, of which the first may go on from
// the last row that the sink took, and the index of the one that holds the cursor.
// That is len(lines) if the cursor waits below them.
func (s *Screen) Rest() (lines []string, cursor int) {
	g := &s.main
	used := max(g.used(), g.y)
	var text []byte
	for y, r := range g.rows[:used] {
		if y == g.y {
			cursor = len(lines)
		}
		if text = r.appendTo(text); !r.wrapped || y == used-1 {
			lines, text = append(lines, string(text)), text[:0]
		}
	}
	if g.y >= used {
		if cursor = len(lines); used > 0 && g.rows[used-1].wrapped {
			cursor--
		}
	}
	return lines, cursor
}

// Picture gives the rows of a full-screen program. Such a program may wrap text
// by moving the cursor, so a word that runs from one edge to the other is joined.
func (s *Screen) Picture() []string {
	g := &s.alternate
	var lines []string
	var text []byte
	for y, r := range g.rows[:g.used()] {
		text = r.appendTo(text)
		if y+1 == g.used() || !r.wrapped && !s.runsOn(r, g.rows[y+1]) {
			lines, text = append(lines, string(text)), text[:0]
		}
	}
	return lines
}

func (s *Screen) runsOn(r, next *row) bool {
	inWord := func(cell rune) bool { return cell > ' ' && cell < '|' }
	return len(r.cells) >= s.width && len(next.cells) > 0 && inWord(r.cells[len(r.cells)-1]) && inWord(next.cells[0])
}

// used is the number of rows down to the last with any text.
func (g *grid) used() int {
	n := len(g.rows)
	for n > 0 && g.rows[n-1].blank() {
		n--
	}
	return n
}

// Flush makes all of the main screen final, and starts again at the top.
func (s *Screen) Flush() {
	g := &s.main
	g.rows[g.y].wrapped = g.rows[g.y].wrapped && g.y+1 < g.used()
	s.flush(max(g.used(), g.y))
	g.point = point{}
}

func (s *Screen) flush(rows int) {
	for y, r := range s.main.rows {
		if y < rows {
			r.wrapped = r.wrapped && y+1 < rows
			s.emit(r)
		}
		r.clear()
	}
}

func (s *Screen) emit(r *row) {
	s.scratch = r.appendTo(s.scratch[:0])
	s.sink(s.scratch, !r.wrapped)
}

func (s *Screen) lineFeed() {
	if s.y == s.bottom {
		s.scrollUp(s.top, 1, true)
	} else if s.y < len(s.rows)-1 {
		s.y++
	}
}

// scrollUp drops n rows at top. Those that scroll off the main screen are kept.
func (s *Screen) scrollUp(top, n int, keep bool) {
	region := s.rows[top : s.bottom+1]
	for range min(n, len(region)) {
		first := region[0]
		if keep && !s.FullScreen() {
			s.emit(first)
		}
		first.clear()
		copy(region, region[1:])
		region[len(region)-1] = first
	}
}

func (s *Screen) scrollDown(top, n int) {
	region := s.rows[top : s.bottom+1]
	slices.Reverse(region)
	s.scrollUp(top, n, false)
	slices.Reverse(region)
}

// makeRoom wraps if width more cells do not fit in the row.
func (s *Screen) makeRoom(width int) {
	s.homed = false
	if s.x+width <= s.width {
		return
	}
	if s.noWrap {
		s.x = s.width - width
		return
	}
	s.rows[s.y].wrapped = true
	s.x = 0
	s.lineFeed()
}

func (s *Screen) printASCII(text []byte) {
	s.last = rune(text[len(text)-1])
	for len(text) > 0 {
		s.makeRoom(1)
		n := min(len(text), s.width-s.x)
		cells := s.rows[s.y].span(s.x, s.x+n)
		for i, char := range text[:n] {
			cells[i] = rune(char)
		}
		s.x, text = s.x+n, text[n:]
	}
}

func (s *Screen) print(char rune) {
	if char >= 0x80 && char < 0xa0 {
		return
	}
	width := cellWidth(char)
	if width == 0 {
		s.rows[s.y].combine(s.x, char)
		return
	}
	s.makeRoom(width)
	s.rows[s.y].put(s.x, char, width)
	s.x, s.last = s.x+width, char
}

// tab keeps the character where it draws over nothing, so that tables and Makefiles stay as printed.
func (s *Screen) tab() {
	stop := min(s.x/8*8+8, s.width-1)
	if r := s.rows[s.y]; s.x >= len(r.cells) && !s.FullScreen() {
		s.makeRoom(1)
		stop = max(min(s.x/8*8+8, s.width-1), s.x+1)
		s.rows[s.y].put(s.x, '\t', stop-s.x)
	}
	s.x = max(s.x, stop)
}

// Unprint takes back about n bytes of text before the cursor, but none of an earlier line.
func (s *Screen) Unprint(n int) {
	for !s.FullScreen() {
		r := s.rows[s.y]
		for s.x = min(s.x, len(r.cells)); s.x > 0 && n > 0; s.x-- {
			n -= max(utf8.RuneLen(r.cells[s.x-1]), 0)
		}
		s.eraseLine(0)
		if s.x > 0 || s.y == 0 || !s.rows[s.y-1].wrapped {
			return
		}
		s.point = point{s.width, s.y - 1}
	}
}
