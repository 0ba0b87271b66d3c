package ptyshell

import (
	"bytes"
	"strings"
)

// replies are those of a plain dark xterm. Programs take the reply to the first
// as the sign that their other queries will get none.
var replies = [...]struct{ query, reply string }{
	{"\x1b[c", "\x1b[?62;22c"},
	{"\x1b[0c", "\x1b[?62;22c"},
	{"\x1b[5n", "\x1b[0n"},
	{"\x1b[6n", "\x1b[1;1R"},
	{"\x1b]10;?", "\x1b]10;rgb:ffff/ffff/ffff\x1b\\"},
	{"\x1b]11;?", "\x1b]11;rgb:0000/0000/0000\x1b\\"},
}

// responder finds queries in output, also those split between two reads.
type responder struct{ unfinished []byte }

func (r *responder) answer(output []byte) string {
	if len(r.unfinished) > 0 {
		output, r.unfinished = append(r.unfinished, output...), nil
	}
	var answers strings.Builder
	for {
		escape := bytes.IndexByte(output, 0x1b)
		if escape < 0 {
			return answers.String()
		}
		output = output[escape:]
		for _, known := range replies {
			n := min(len(output), len(known.query))
			switch {
			case string(output[:n]) != known.query[:n]:
			case n == len(known.query):
				answers.WriteString(known.reply)
			default:
				r.unfinished = bytes.Clone(output)
			}
		}
		output = output[1:]
	}
}
