package screen

import (
	"slices"
	"unicode/utf8"
)

// covered is a cell that the wide character or tab to its left takes up.
const covered rune = -1

// mostCombining bounds the bytes that may pile up on one cell.
const mostCombining = 32

// A row holds the cells written so far; those after them are blank.
type row struct {
	cells     []rune
	combining map[int]string // by column, what follows the cell's own character
	wide      bool           // some cell is covered
	wrapped   bool           // the line goes on in the next row
}

func (r *row) clear() { *r = row{cells: r.cells[:0]} }

// span readies the cells from x up to end for writing, and gives them.
func (r *row) span(x, end int) []rune {
	if r.wide {
		r.split(x)
		r.split(end)
	}
	for column := range r.combining {
		if x <= column && column < end {
			delete(r.combining, column)
		}
	}
	for len(r.cells) < x {
		r.cells = append(r.cells, ' ')
	}
	if end > len(r.cells) {
		r.cells = slices.Grow(r.cells, end-len(r.cells))[:end]
	}
	return r.cells[x:end]
}

// split blanks a wide character or tab that straddles the start of column x.
func (r *row) split(x int) {
	if x >= len(r.cells) || r.cells[x] != covered {
		return
	}
	for x > 0 && r.cells[x] == covered {
		x--
	}
	r.cells[x] = ' '
	for x++; x < len(r.cells) && r.cells[x] == covered; x++ {
		r.cells[x] = ' '
	}
}

func (r *row) put(x int, char rune, width int) {
	cells := r.span(x, x+width)
	cells[0] = char
	for i := 1; i < width; i++ {
		cells[i], r.wide = covered, true
	}
}

// combine adds a character of no width to the one before column x.
func (r *row) combine(x int, char rune) {
	for x = min(x, len(r.cells)) - 1; x > 0 && r.cells[x] == covered; {
		x--
	}
	if x < 0 || len(r.combining[x]) >= mostCombining {
		return
	}
	if r.combining == nil {
		r.combining = map[int]string{}
	}
	r.combining[x] += string(char)
}

func (r *row) erase(x, end int) {
	if end = min(end, len(r.cells)); x >= end {
		return
	}
	cells := r.span(x, end)
	if end == len(r.cells) {
		r.cells = r.cells[:x]
		return
	}
	for i := range cells {
		cells[i] = ' '
	}
}

// shift moves the cells from x on by n columns, to the left if n is negative.
func (r *row) shift(x, n, width int) {
	if x >= len(r.cells) {
		return
	}
	r.split(x)
	r.combining = nil
	if n < 0 {
		end := min(x-n, len(r.cells))
		r.split(end)
		r.cells = slices.Delete(r.cells, x, end)
		return
	}
	r.cells = slices.Insert(r.cells, x, slices.Repeat([]rune{' '}, n)...)
	r.erase(width, len(r.cells))
}

func (r *row) blank() bool {
	return !slices.ContainsFunc(r.cells, func(cell rune) bool { return cell > ' ' })
}

func (r *row) appendTo(text []byte) []byte {
	for x, cell := range r.cells {
		if uint32(cell) < utf8.RuneSelf {
			text = append(text, byte(cell))
		} else if cell != covered {
			text = utf8.AppendRune(text, cell)
		}
		if r.combining != nil {
			text = append(text, r.combining[x]...)
		}
	}
	return text
}
