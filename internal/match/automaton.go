package match

import (
	"encoding/binary"
	"regexp/syntax"
	"unicode/utf8"
)

// automaton is a deterministic form of a program, whose states are worked out when a text first reaches them.
type automaton struct {
	program *syntax.Prog
	// searches makes it start anywhere and stop at the match that Perl would choose.
	// Otherwise it starts where it is put, and goes on while any match is possible.
	searches bool
	states   []state
	known    map[state]move
	moves    []move           // a row for each state, and in it a column for each ASCII character and the edge
	wide     map[[2]rune]move // for other characters
	starts   map[rune]move
	first    move               // of a search
	classOf  [utf8.RuneSelf]int // the same for characters that the program cannot tell apart

	threadBytes int
	full        bool
}

// state is what is under way between two characters.
type state struct {
	threads string // the instructions that come next, four bytes each, the preferred first
	before  rune   // stands for the last character, as far as assertions can tell
	seeking bool   // a match may yet begin
}

// A move is the offset of a state's row, with flags in the bits above.
type move uint32

const (
	unknown move = 1 << (28 + iota)
	matched      // just before the character
	dead         // no further match is possible

	rowMask    = unknown - 1
	edge       = -1 // of the text, in place of a character
	edgeColumn = utf8.RuneSelf
	rowLength  = edgeColumn + 1
	// These keep an automaton within a few megabytes.
	mostStates, mostThreadBytes, mostWide = 4096, 4 << 20, 1 << 16
)

func newAutomaton(program *syntax.Prog, searches bool) *automaton {
	a := &automaton{program: program, searches: searches, known: map[state]move{}, wide: map[[2]rune]move{}, starts: map[rune]move{}}
	for _, before := range []rune{edge, '\n', 'a', ' '} {
		a.starts[before] = a.moveTo(state{string(binary.LittleEndian.AppendUint32(nil, uint32(program.Start))), before, searches})
	}
	a.first, a.classOf = a.starts[edge], classes(program)
	return a
}

func classes(program *syntax.Prog) (classOf [utf8.RuneSelf]int) {
	numbers := map[string]int{}
	for char := range rune(utf8.RuneSelf) {
		takers := []byte{byte(kindOf(char))}
		for i := range program.Inst {
			if takes(&program.Inst[i], char) {
				takers = binary.LittleEndian.AppendUint32(takers, uint32(i))
			}
		}
		if _, known := numbers[string(takers)]; !known {
			numbers[string(takers)] = len(numbers)
		}
		classOf[char] = numbers[string(takers)]
	}
	return classOf
}

func takes(inst *syntax.Inst, char rune) bool {
	return char != edge && len(inst.Rune) > 0 && inst.MatchRune(char)
}

// kindOf gives a character that every assertion takes as it does this one.
func kindOf(char rune) rune {
	switch {
	case char == edge || char == '\n':
		return char
	case syntax.IsWordChar(char):
		return 'a'
	}
	return ' '
}

// moveTo gives unknown if there is no room for a new state.
func (a *automaton) moveTo(s state) move {
	to, known := a.known[s]
	if known {
		return to
	} else if a.full {
		return unknown
	}
	to, a.threadBytes = move(len(a.moves)), a.threadBytes+len(s.threads)
	a.states, a.known[s] = append(a.states, s), to
	a.full = len(a.states) == mostStates || a.threadBytes > mostThreadBytes
	for range rowLength {
		a.moves = append(a.moves, unknown)
	}
	return to
}

// step gives unknown if the automaton has no room to work the move out.
func (a *automaton) step(from move, char rune) move {
	from &= rowMask
	if char >= utf8.RuneSelf {
		key := [2]rune{rune(from), char}
		to, known := a.wide[key]
		if !known {
			if to = a.workOut(a.states[from/rowLength], char); len(a.wide) < mostWide {
				a.wide[key] = to
			}
		}
		return to
	}
	at := from + min(move(char), edgeColumn)
	if a.moves[at] != unknown || a.full {
		return a.moves[at]
	}
	to := a.workOut(a.states[from/rowLength], char)
	a.moves[at] = to
	for other, class := range a.classOf {
		if char != edge && class == a.classOf[char] {
			a.moves[from+move(other)] = to
		}
	}
	return to
}

func (a *automaton) workOut(from state, char rune) (flags move) {
	if a.full {
		return unknown
	}
	var next []byte
	holds, seen := syntax.EmptyOpContext(from.before, char), make([]bool, len(a.program.Inst))
	var follow func(number uint32)
	follow = func(number uint32) {
		if seen[number] || a.searches && flags == matched {
			return
		}
		seen[number] = true
		switch inst := &a.program.Inst[number]; inst.Op {
		case syntax.InstMatch:
			flags = matched
		case syntax.InstAlt, syntax.InstAltMatch:
			follow(inst.Out)
			follow(inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			follow(inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				follow(inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if takes(inst, char) {
				next = binary.LittleEndian.AppendUint32(next, inst.Out)
			}
		}
	}
	for rest := []byte(from.threads); len(rest) > 0; rest = rest[4:] {
		follow(binary.LittleEndian.Uint32(rest))
	}
	seeking := from.seeking && flags != matched && char != edge && a.program.StartCond()&syntax.EmptyBeginText == 0
	if seeking {
		next = binary.LittleEndian.AppendUint32(next, uint32(a.program.Start))
	}
	if len(next) == 0 {
		return flags | dead
	}
	if to := a.moveTo(state{string(next), kindOf(char), seeking}); to != unknown {
		return to | flags
	}
	return unknown
}

// endOfMatch gives -1 if there is none. It is not ok if the automaton ran out of room.
func (a *automaton) endOfMatch(text string) (end int, ok bool) {
	end, at := -1, a.first
	for i := 0; ; {
		// Nearly every byte goes this way.
		for moves := a.moves; i < len(text) && text[i] < utf8.RuneSelf; i++ {
			to := moves[at+move(text[i])]
			if to > rowMask {
				break
			}
			at = to
		}
		char, size := utf8.DecodeRuneInString(text[i:])
		if size == 0 {
			char = edge
		}
		if at = a.step(at, char); at&matched != 0 {
			end = i
		}
		if at&(dead|unknown) != 0 {
			return end, at != unknown
		}
		at, i = at&rowMask, i+size
	}
}

// startOfMatch reads backwards, for the longest match that has this end.
func (a *automaton) startOfMatch(text string, end int) (start int, ok bool) {
	at := a.first
	if end < len(text) {
		at = a.starts[kindOf(rune(text[end]))]
	}
	for i := end; ; {
		char, size := utf8.DecodeLastRuneInString(text[:i])
		if size == 0 {
			char = edge
		}
		if at = a.step(at, char); at&matched != 0 {
			start = i
		}
		if i -= size; at&(dead|unknown) != 0 {
			return start, at != unknown
		}
	}
}
