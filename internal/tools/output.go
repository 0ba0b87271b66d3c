package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"nacre/internal/recall"
	"nacre/internal/visible"
)

func readOutputTool() Tool {
	return Tool{
		Name: "read_output", Title: "Read a command's output", Effect: Reads,
		Description: "Read what a command printed, even while it runs. Use it for: why did that fail, what changed since it passed. " +
			"Without ranges, a long output gives its start, errors and end.",
		New: func() Call { return &ReadOutput{} },
	}
}

// ReadOutput is a call of read_output.
type ReadOutput struct {
	recall.OutputRequest
	Offset int
}

// Params lists the arguments.
func (call *ReadOutput) Params() []Param {
	return []Param{
		{Name: "id", Value: Text{&call.ID}, Help: "A run's id. Default last: the latest to finish in any terminal, failed or not."},
		{Name: "ranges", Value: Ranges{&call.Ranges}, Help: "[[first, last]] lines, from 1; negative counts from the end."},
		{Name: "offset", Value: Number{&call.Offset}, Help: "Bytes of the first line to skip."},
	}
}

// DigestBytes is what a result has room for, besides its heading.
const DigestBytes = Budget - 1700

// Ask gives the answer as values.
func (call *ReadOutput) Ask(memory *recall.Memory) (recall.OutputPage, error) {
	call.ID = cmp.Or(call.ID, "last")
	return memory.Output(call.OutputRequest)
}

// Run gives the answer as text.
func (call *ReadOutput) Run(_ context.Context, env *Env) (string, error) {
	if call.Offset < 0 || call.Offset > 0 && len(call.Ranges) == 0 {
		return "", errors.New("offset goes with ranges, and cannot be negative")
	}
	const longestCommand = 400
	call.Digest, call.MostLines, call.Compare = DigestBytes, MaxResult/len("| 1:\n"), ComparisonBytes
	page, err := call.Ask(env.Memory)
	if err != nil {
		return "", err
	}
	head := noteLines(page.Notes) + dataNotice() + "\n" + heading(page.Run) + "\n" + commandText(page.Run, longestCommand) + Summary(page) + "\n"
	if page.Digest {
		return head + digestText(page) + forModels().Comparison(page), nil
	}
	return head + call.linesText(page, MaxResult-len(head)) + forModels().Comparison(page), nil
}

// Summary says in a sentence or two what there is of an output, or why there is nothing.
func Summary(page recall.OutputPage) string {
	lines := visible.Count(page.Total, "line")
	var text string
	switch page.State() {
	case "withheld":
		return "Its output was withheld, because " + visible.Line(page.Withheld) + "."
	case "expired":
		return "Its output has expired; output.max_age_days and output.max_total_mb say how much is kept."
	case "not_captured":
		return "Its output was not captured: it ran before output was turned on, or where nacre was not capturing."
	case "running":
		text = "Still running, with " + lines + " of output so far."
	case "captured":
		text = "Output: " + lines + "."
	default:
		if !page.FullScreen && !page.Interrupted {
			return "It printed nothing."
		}
		text = "No lines were kept."
	}
	if page.Missing.Count() > 0 {
		text += fmt.Sprintf(" It was too long, so lines %d-%d were not kept.", page.Missing.First, page.Missing.Last)
	}
	if page.FullScreen {
		text += " What a full-screen program drew is left out."
	}
	if page.Interrupted {
		text += " The capture was cut off, so the end may be missing."
	}
	if page.Total > 0 && len(page.Lines) == 0 {
		text += " None of the lines asked for is there."
	}
	return text
}

// Between accounts for the lines that are left out between two, if any are.
func Between(line recall.Line, next int, missing recall.Range) string {
	gap := recall.Range{First: line.Number + 1, Last: next - 1}
	switch gap.Count() {
	case 0:
		return ""
	case line.Folds:
		return fmt.Sprintf("(lines %d-%d: %d more like line %d)\n", gap.First, gap.Last, line.Folds, line.Number)
	}
	if gap.First >= missing.First && gap.Last <= missing.Last {
		return fmt.Sprintf("(lines %d-%d were not kept)\n", gap.First, gap.Last)
	}
	return fmt.Sprintf("(lines %d-%d not shown)\n", gap.First, gap.Last)
}

func digestText(page recall.OutputPage) string {
	var text strings.Builder
	var previous recall.Line
	for _, line := range page.Lines {
		text.WriteString(Between(previous, line.Number, page.Missing) + clippedLine(line, recall.DigestLine))
		previous = line
	}
	fmt.Fprintf(&text, "That is a digest: the start, the errors and the end. For other lines, call read_output with id=%q and ranges=[[first, last]].\n", page.ID)
	return text.String()
}

// linesText gives whole lines while they fit, and part of a first one that does not.
func (call *ReadOutput) linesText(page recall.OutputPage, room int) string {
	const roomForEnd = 500
	var text strings.Builder
	for i, line := range page.Lines {
		offset, gap := 0, ""
		if i > 0 {
			gap = Between(page.Lines[i-1], line.Number, page.Missing)
		} else {
			offset = len(visible.Cut(line.Text, call.Offset))
		}
		block, used := numbered(line.Number, line.Text[offset:], room-roomForEnd-text.Len()-len(gap))
		whole := offset+used == len(line.Text) && text.Len()+len(gap)+len(block) <= room-roomForEnd
		switch {
		case whole:
			text.WriteString(gap + block)
		case i == 0:
			return block + fmt.Sprintf("(cut: this line has %d more bytes; call again with id=%q, ranges=%s and offset=%d)\n",
				len(line.Text)-offset-used, page.ID, rangesFrom(line.Number, page.Asked), offset+used)
		default:
			return text.String() + fmt.Sprintf("(cut: for the rest, call again with id=%q and ranges=%s)\n", page.ID, rangesFrom(line.Number, page.Asked))
		}
	}
	return text.String()
}

// rangesFrom writes what is left of some ranges. Past the first few, it joins them.
func rangesFrom(number int, ranges []recall.Range) string {
	const most = 10
	var parts []string
	for _, r := range ranges {
		if r.Last < number {
			continue
		}
		if len(parts) == most-1 {
			r.Last = ranges[len(ranges)-1].Last
		}
		if parts = append(parts, fmt.Sprintf("[%d,%d]", max(r.First, number), r.Last)); len(parts) == most {
			break
		}
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// numbered gives as much of a line as fits in room bytes, and how many of its bytes that is.
func numbered(number int, text string, room int) (block string, used int) {
	label := fmt.Sprintf("%d: ", number)
	block, used = quoted(text, room-len(label))
	return margin + label + block[len(margin):], used
}

// Window gives where to start showing a long line, so that its match is among the next room bytes.
func Window(line recall.Line, room int) (start int) {
	if len(line.Text) <= room || line.At < room/2 {
		return 0
	}
	for start = line.At - room/4; start > 0 && !utf8.RuneStart(line.Text[start]); {
		start--
	}
	return start
}

func clippedLine(line recall.Line, room int) string {
	const roomForLabel = 16
	start := Window(line, room)
	block, used := numbered(line.Number, line.Text[start:], room+roomForLabel)
	if used < len(line.Text) {
		block += fmt.Sprintf("(cut: that is %d of the %d bytes of line %d, from offset %d)\n", used, len(line.Text), line.Number, start)
	}
	return block
}
