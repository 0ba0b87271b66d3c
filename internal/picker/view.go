package picker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nacre/internal/timeline"
	"nacre/internal/tui"
	"nacre/internal/visible"
)

// margin is the columns left of every row's text.
const margin = 2

// frame lays out the screen. As it gets shorter, the hints and the preview go first, then the rule.
//
//	hints
//	hits, the best lowest
//	notes
//	── filters ──
//	> query
//	preview
func (p *picker) frame(width, height int) tui.Frame {
	if p.page != nil {
		return p.pageFrame(width, height)
	}
	var above, between, below []tui.Line
	if height >= 12 {
		above, below = []tui.Line{hints(width)}, p.preview(width, min(height/5+1, 8))
	}
	if height >= 4 {
		between = append(p.notes(width, height/4), p.rule(width))
	}
	prompt, column := p.prompt(width)
	list := p.list(width, height-len(above)-len(between)-len(below)-1)
	return tui.Frame{Rows: slices.Concat(above, list, between, []tui.Line{prompt}, below), Cursor: true, Row: height - len(below) - 1, Column: column}
}

func hints(width int) tui.Line {
	l := tui.Spaces(margin)
	for _, b := range bindings() {
		if b.hint == "" {
			continue
		}
		name := strings.ToUpper(strings.Replace(strings.Fields(b.keys)[0], "ctrl+", "^", 1))
		if longer := l.With(name, tui.Bold).With(" "+b.hint, tui.Faint); longer.Width() <= width {
			l = longer.With("  ", tui.Plain)
		}
	}
	return l[:l.Fitting(width)]
}

func (p *picker) list(width, height int) []tui.Line {
	r := &p.results
	rows := make([]tui.Line, height)
	r.scroll(max(height, 1))
	shown := r.Hits[min(r.lowest, len(r.Hits)):min(r.lowest+height, len(r.Hits))]
	var runs []timeline.Run
	for _, hit := range shown {
		runs = append(runs, hit.Run)
	}
	columns := chooseColumns(runs, width)
	for i, run := range runs {
		above := r.lowest + i - r.cursor
		gutter := tui.Spaces(margin)
		if above >= 1 && above <= 9 {
			gutter = tui.Styled(fmt.Sprint(above, " "), tui.Faint) // for Alt and a digit
		}
		rows[height-1-i] = marked(gutter, columns.row(run, r.query.Positions(run.Command)), above == 0, width)
	}
	if len(shown) == 0 && height > 0 && r.err == nil {
		rows[height-1] = tui.Spaces(margin).With("no matches", tui.Faint)
	}
	return rows
}

// marked puts a gutter before a row, or the cursor's mark. Like append, it may write to the same array.
func marked(gutter, row tui.Line, current bool, width int) tui.Line {
	if current {
		return append(tui.Styled("> ", tui.Bold), row...).Padded(width).Reversed()
	}
	return slices.Insert(row, 0, gutter...)
}

func (p *picker) notes(width, most int) (rows []tui.Line) {
	notes := p.results.Notes
	if p.results.err != nil {
		notes = []string{p.results.err.Error()}
	}
	if p.message != "" {
		notes = []string{p.message}
	}
	for _, note := range notes {
		gutter := tui.Styled("! ", tui.Bold|tui.Red)
		for _, row := range wrapMatches(note, nil, width-margin, most-len(rows)) {
			rows, gutter = append(rows, slices.Concat(gutter, row)), tui.Spaces(margin)
		}
	}
	return rows
}

// rule names the filters that are in force, and the cursor's place.
func (p *picker) rule(width int) tui.Line {
	r := &p.results
	l := tui.Styled("─ ", tui.Faint)
	add := func(on bool, text string, s tui.Style) {
		if on {
			l = l.With(text, s).With(" ", tui.Plain)
		}
	}
	below := r.request.Scope == "" && r.request.Dir != ""
	add(below, "in "+visible.Path(r.request.Dir), tui.Bold)
	add(!below, cmp.Or(r.request.Scope, "global"), tui.Bold)
	add(r.inOutput, "in output", tui.Bold|tui.Magenta)
	add(r.request.Mode == "hybrid" && !r.inOutput, "by meaning", tui.Bold|tui.Magenta)
	add(r.request.Failed, "failed", tui.Bold|tui.Red)
	add(r.request.Author != timeline.User, cmp.Or(r.request.Author, "+agents"), tui.Bold|tui.Magenta)
	add(r.request.Order == "newest", "by time", tui.Bold)
	count := fmt.Sprintf(" %d/%d", min(r.cursor+1, len(r.Hits)), len(r.Hits))
	if r.More {
		count += "+"
	}
	if gap := width - l.Width() - len(count); gap >= 0 {
		return l.With(strings.Repeat("─", gap)+count, tui.Faint)
	}
	return l[:len(l)-1]
}

// prompt scrolls a long query to keep the cursor in view, and gives the cursor's column.
func (p *picker) prompt(width int) (tui.Line, int) {
	if p.doomed != nil {
		question := tui.Styled(p.question(), tui.Bold|tui.Red)
		return question, min(question.Width()+1, width-1)
	}
	e := &p.editor
	sign := tui.Styled("> ", tui.Bold)
	if e.Normal {
		sign = tui.Styled(":", tui.Bold|tui.Reverse).With(" ", tui.Plain)
	}
	left, right := e.Halves()
	before := slices.Concat(sign, tui.Styled(left, tui.Plain).Tail(width-margin-2))
	return before.With(right, tui.Plain), before.Width()
}

// preview is of a fixed height, so that nothing jumps as the cursor moves.
func (p *picker) preview(width, height int) []tui.Line {
	rows := make([]tui.Line, height)
	if hit, ok := p.results.selected(); ok {
		text := wrapMatches(hit.Command, p.results.query.Positions(hit.Command), width-margin, height-1)
		text = append(text, p.results.outputPreview(hit, width-margin, height-1-len(text))...)
		for i, row := range append([]tui.Line{summary(hit)}, text...) {
			rows[i] = slices.Concat(tui.Spaces(margin), row)
		}
	}
	return rows
}
