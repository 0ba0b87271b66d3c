package screen

import (
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
	"github.com/mattn/go-runewidth"
)

func cellWidth(char rune) int {
	return (&runewidth.Condition{StrictEmojiNeutral: true}).RuneWidth(char)
}

// Write shows bytes, which may be cut anywhere. The parser sees only ASCII: it would
// end a title at a byte inside a character, and let a broken character swallow a newline.
func (s *Screen) Write(data []byte) {
	for i := 0; i < len(data); i++ {
		b := data[i]
		if len(s.partial) > 0 && utf8.RuneStart(b) {
			s.partial = s.partial[:0]
			s.print(utf8.RuneError)
		}
		switch ground := s.parser.State() == parser.GroundState; {
		case !ground:
			if b < utf8.RuneSelf {
				s.parser.Advance(b)
			}
		case s.inName && b >= ' ':
		case s.inName:
			s.inName = false
			i--
		case b >= utf8.RuneSelf:
			if s.partial = append(s.partial, b); utf8.FullRune(s.partial) {
				char, _ := utf8.DecodeRune(s.partial)
				s.partial = s.partial[:0]
				s.print(char)
			}
		case b == ansi.ESC:
			if n := colourLength(data[i:]); n > 0 {
				i += n - 1
			} else {
				s.parser.Advance(b)
			}
		case b < ' ' || b == ansi.DEL:
			s.control(b)
		default:
			end := i + 1
			for end < len(data) && data[end]-' ' < ansi.DEL-' ' {
				end++
			}
			s.printASCII(data[i:end])
			i = end - 1
		}
	}
}

// colourLength measures the colour code that data starts with, if any: by far the commonest sequence.
func colourLength(data []byte) int {
	if len(data) < 3 || data[1] != '[' {
		return 0
	}
	for i := 2; i < len(data); i++ {
		if data[i] == 'm' {
			return i + 1
		} else if data[i] < '0' || data[i] > ';' {
			break
		}
	}
	return 0
}

func (s *Screen) control(b byte) {
	switch b {
	case '\n', '\v', '\f':
		s.lineFeed()
	case '\r':
		s.x = 0
	case '\b':
		s.x = max(s.x-1, 0)
	case '\t':
		s.tab()
	}
}

func (s *Screen) escape(cmd ansi.Cmd) {
	switch cmd {
	case '7':
		s.saved = s.point
	case '8':
		s.moveTo(s.saved.x, s.saved.y)
	case 'D':
		s.lineFeed()
	case 'E':
		s.x = 0
		s.lineFeed()
	case 'M':
		if s.y == s.top {
			s.scrollDown(s.top, 1)
		} else {
			s.moveTo(s.x, s.y-1)
		}
	case 'c':
		s.grid, s.noWrap = &s.main, false
		s.top, s.bottom = 0, len(s.rows)-1
		s.Flush()
	case 'k':
		s.inName = true
	}
}

func (s *Screen) moveTo(x, y int) {
	s.x, s.y = min(max(x, 0), s.width-1), min(max(y, 0), len(s.rows)-1)
}

func (s *Screen) csi(cmd ansi.Cmd, params ansi.Params) {
	first, _, _ := params.Param(0, 0)
	second, _, _ := params.Param(1, 0)
	n := min(max(first, 1), 2000)
	if cmd.Prefix() == '?' && (cmd.Final() == 'h' || cmd.Final() == 'l') {
		params.ForEach(0, func(_, mode int, _ bool) { s.setMode(mode, cmd.Final() == 'h') })
	}
	if s.move(cmd, n, second) {
		return
	}
	r, inRegion := s.rows[s.y], s.top <= s.y && s.y <= s.bottom
	switch cmd {
	case 'J':
		s.eraseDisplay(first)
	case 'K':
		s.eraseLine(first)
	case 'X':
		r.erase(s.x, s.x+n)
	case 'P':
		r.shift(s.x, -n, s.width)
	case '@':
		r.shift(s.x, n, s.width)
	case 'L':
		if inRegion {
			s.scrollDown(s.y, n)
		}
	case 'M':
		if inRegion {
			s.scrollUp(s.y, n, false)
		}
	case 'S':
		s.scrollUp(s.top, n, true)
	case 'T':
		s.scrollDown(s.top, n)
	case 'b':
		for i := 0; i < n && s.last != 0; i++ {
			s.print(s.last)
		}
	case 'r':
		if second <= 0 || second > len(s.rows) {
			second = len(s.rows)
		}
		if n < second {
			s.top, s.bottom, s.point = n-1, second-1, point{}
		}
	}
}

// move obeys cmd if it moves the cursor.
func (s *Screen) move(cmd ansi.Cmd, n, second int) bool {
	switch cmd {
	case 'A':
		s.moveTo(s.x, s.y-n)
	case 'B', 'e':
		s.moveTo(s.x, s.y+n)
	case 'C', 'a':
		s.moveTo(s.x+n, s.y)
	case 'D':
		s.moveTo(s.x-n, s.y)
	case 'E':
		s.moveTo(0, s.y+n)
	case 'F':
		s.moveTo(0, s.y-n)
	case 'G', '`':
		s.moveTo(n-1, s.y)
	case 'd':
		s.moveTo(s.x, n-1)
	case 'H', 'f':
		s.moveTo(second-1, n-1)
		s.homed = s.point == point{}
	case 's':
		s.saved = s.point
	case 'u':
		s.moveTo(s.saved.x, s.saved.y)
	default:
		return false
	}
	return true
}

func (s *Screen) setMode(mode int, on bool) {
	switch mode {
	case 7:
		s.noWrap = !on
	case 47, 1047, 1049:
		if s.grid = &s.main; on {
			s.grid, s.WasFullScreen = &s.alternate, true
			s.top, s.bottom, s.point = 0, len(s.rows)-1, point{}
			s.eraseDisplay(2)
		}
	}
}

func (s *Screen) eraseLine(part int) {
	r := s.rows[s.y]
	switch part {
	case 0:
		r.erase(s.x, len(r.cells))
		r.wrapped = false
	case 1:
		r.erase(0, s.x+1)
	case 2:
		r.clear()
	}
}

func (s *Screen) eraseDisplay(part int) {
	var rows []*row
	switch {
	case !s.FullScreen() && (part == 2 || part == 0 && s.homed && s.point == point{}):
		s.flush(s.used()) // clearing the screen does not unprint anything
	case part == 0:
		rows = s.rows[s.y+1:]
	case part == 1:
		rows = s.rows[:s.y]
	case part == 2:
		rows = s.rows
	}
	s.eraseLine(part)
	for _, r := range rows {
		r.clear()
	}
}
