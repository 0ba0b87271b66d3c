package assistant

import (
	"regexp"
	"strings"
	"sync"
)

type blockKind int

const (
	prose    blockKind = iota
	fenced             // code between two fences
	verbatim           // blank lines, indented code, a comment, or a fence that never closes
)

// block is some whole lines of Markdown.
type block struct {
	kind       blockKind
	source     string
	info, code string // of a fenced one
}

var (
	fencePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^([ \t>]*(?:(?:[-*+]|\\d+[.)])[ \t]+)?)(?:(`{3,})([^`]*)|(~{3,})(.*\n?))$")
	})
	itemPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ \t>]*(?:[-*+]|\d+[.)])[ \t]`) })
)

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
func isIndented(line string) bool {
	return strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
}
func isHeading(line string) bool { return strings.HasPrefix(line, "#") }
func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "<!--") }

// blocks knows as much of CommonMark as it takes to tell code from prose. The sources add up to the text.
func blocks(text string) (found []block) {
	inList := false
	for lines := strings.SplitAfter(text, "\n"); len(lines) > 0; {
		line, b, count := lines[0], block{kind: verbatim}, 1
		if !isBlank(line) && !isIndented(line) {
			inList = itemPattern().MatchString(line) || inList && line[0] == ' '
		}
		switch fence := fencePattern().FindStringSubmatch(line); {
		case isBlank(line), isIndented(line) && !inList:
		case fence != nil:
			b, count = fencedBlock(fence[1], fence[2]+fence[4], fence[3]+fence[5], lines)
		case isComment(line):
			for count < len(lines) && !strings.Contains(lines[count-1], "-->") {
				count++
			}
		default:
			for b.kind = prose; count < len(lines) && !isHeading(line) && !endsParagraph(lines[count]); {
				count++
			}
		}
		b.source = strings.Join(lines[:count], "")
		found, lines = append(found, b), lines[count:]
	}
	return found
}

func endsParagraph(line string) bool {
	return isBlank(line) || isHeading(line) || isComment(line) || itemPattern().MatchString(line) || fencePattern().MatchString(line)
}

// fencedBlock reads from an opening fence, which has a margin before it, and says how many lines it took.
func fencedBlock(margin, fence, info string, lines []string) (b block, count int) {
	marginChars := " \t"
	if strings.Contains(margin, ">") {
		marginChars += ">"
	}
	var code strings.Builder
	for i, line := range lines[1:] {
		bare := strings.TrimLeft(line, marginChars)
		indent := len(line) - len(bare)
		if indent < len(margin)+4 && strings.HasPrefix(bare, fence) && isBlank(strings.TrimLeft(bare, fence[:1])) {
			return block{kind: fenced, info: strings.TrimSpace(info), code: strings.TrimSpace(code.String())}, i + 2
		}
		code.WriteString(line[min(indent, len(margin)):])
	}
	return block{kind: verbatim}, len(lines)
}

// span is inline code in a paragraph. It starts at the ! before it, if it has one.
type span struct {
	start, end int
	code       string
	bang       bool
}

func spans(text string) (found []span) {
	unclosed := map[int]bool{} // lengths of backtick runs; searching again for each would take quadratic time
	hasComments := strings.Contains(text, "-->")
	for i := 0; i < len(text); i++ {
		s := span{start: i, bang: strings.HasPrefix(text[i:], "!`")}
		if s.bang {
			i++
		}
		switch {
		case text[i] == '\\':
			i++
		case hasComments && strings.HasPrefix(text[i:], "<!--"):
			length := strings.Index(text[i:], "-->")
			i, hasComments = i+max(length, 0), length >= 0
		case text[i] == '`':
			ticks := ticksAt(text, i)
			opened := i + ticks
			closer := len(text)
			if !unclosed[ticks] {
				closer = findTicks(text, opened, ticks)
			}
			if unclosed[ticks] = closer == len(text); unclosed[ticks] {
				i = opened - 1
				continue
			}
			s.end, s.code = closer+ticks, strings.TrimSpace(strings.ReplaceAll(text[opened:closer], "\n", " "))
			found, i = append(found, s), s.end-1
		}
	}
	return found
}

func ticksAt(text string, i int) int { return len(text[i:]) - len(strings.TrimLeft(text[i:], "`")) }

// findTicks gives the place of the next run of exactly so many backticks, or the end of the text.
func findTicks(text string, from, ticks int) int {
	for from < len(text) {
		run := ticksAt(text, from)
		if run == ticks {
			break
		}
		from += max(run, 1)
	}
	return from
}

// piece is some text of a file, or a command whose output takes its place.
type piece struct {
	text      string
	isCommand bool
}

// pieces finds the substitutions: !`command`, and a fenced block whose info string is !.
func pieces(text string) (found []piece) {
	offset, copied := 0, 0
	command := func(start, end int, code string) {
		if code != "" {
			found, copied = append(found, piece{text: text[copied : offset+start]}, piece{code, true}), offset+end
		}
	}
	for _, b := range blocks(text) {
		switch {
		case b.kind == fenced && b.info == "!":
			command(strings.IndexAny(b.source, "`~"), len(strings.TrimSuffix(b.source, "\n")), b.code)
		case b.kind == prose:
			for _, s := range spans(b.source) {
				if s.bang {
					command(s.start, s.end, s.code)
				}
			}
		}
		offset += len(b.source)
	}
	return append(found, piece{text: text[copied:]})
}
