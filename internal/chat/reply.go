package chat

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"nacre/internal/tui"
)

// growingRows are the last of a line that is arriving, between which a word may yet move.
const growingRows = 2

// reply lays out a model's text as it arrives, with the little Markdown that suits a terminal.
type reply struct {
	line    string // the last one, which may grow
	width   int    // stays the same for a line, so that its rows do
	printed int    // of its rows
	inCode  bool
	begun   bool
	blank   bool // a blank line is owed, if more text comes
}

func (c *chat) hear(text string) {
	r := &c.reply
	for part := range strings.Lines(strings.ReplaceAll(text, "\r", "")) {
		if r.line == "" {
			r.width = c.textWidth()
		}
		part, ended := strings.CutSuffix(part, "\n")
		if r.line += part; ended {
			c.settleReply(0)
			r.inCode = r.inCode != isFence(r.line)
			r.blank = r.blank || r.begun && strings.TrimSpace(r.line) == ""
			r.line, r.printed = "", 0
		}
	}
}

// settleReply prints all but so many rows of the line.
func (c *chat) settleReply(kept int) {
	r := &c.reply
	if rows := r.unsettled(); len(rows) > kept {
		if r.blank {
			c.settled = append(c.settled, nil)
		}
		c.settled = append(c.settled, rows[:len(rows)-kept]...)
		r.printed, r.begun, r.blank = r.printed+len(rows)-kept, true, false
	}
}

func (c *chat) endReply() {
	c.settleReply(0)
	c.reply = reply{}
}

func (r *reply) unsettled() []tui.Line {
	if isFence(r.line) || strings.TrimSpace(r.line) == "" {
		return nil
	}
	text := strings.ReplaceAll(r.line, "\t", "    ")
	line := tui.Styled(text, tui.Magenta)
	if !r.inCode {
		line = emphasised(text)
	}
	rows := behind(nil, line.Fold(r.width))
	return rows[min(r.printed, len(rows)):]
}

func isFence(line string) bool {
	info, fenced := strings.CutPrefix(strings.TrimSpace(line), "```")
	return fenced && !strings.Contains(strings.TrimLeft(info, "`"), "`")
}

// emphasised turns `code` and **bold** into styles. It never looks far ahead, so a row that is full stays as it is.
func emphasised(text string) (line tui.Line) {
	style := tui.Plain
	for {
		at := strings.IndexAny(text, "`*")
		if at < 0 {
			return line.With(text, style)
		}
		line, text = line.With(text[:at], style), text[at:]
		next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text, "**"))
		switch {
		case text[0] == '`':
			style, text = style^tui.Magenta, text[1:]
		case style&tui.Magenta == 0 && strings.HasPrefix(text, "**") && (style&tui.Bold != 0 || unicode.IsLetter(next) || next == '`'):
			style, text = style^tui.Bold, text[2:]
		default:
			line, text = line.With("*", style), text[1:]
		}
	}
}
