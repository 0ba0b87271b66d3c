package picker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nacre/internal/timeline"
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
func (p *picker) frame(width, height int) frame {
	if p.page != nil {
		return p.pageFrame(width, height)
	}
	var above, between, below []line
	if height >= 12 {
		above, below = []line{hints(width)}, p.preview(width, min(height/5+1, 8))
	}
	if height >= 4 {
		between = append(p.notes(width, height/4), p.rule(width))
	}
	prompt, column := p.prompt(width)
	list := p.list(width, height-len(above)-len(between)-len(below)-1)
	return frame{slices.Concat(above, list, between, []line{prompt}, below), true, height - len(below) - 1, column}
}

func hints(width int) line {
	l := spaces(margin)
	for _, b := range bindings() {
		if b.hint == "" {
			continue
		}
		name := strings.ToUpper(strings.Replace(strings.Fields(b.keys)[0], "ctrl+", "^", 1))
		if longer := l.with(name, bold).with(" "+b.hint, faint); longer.width() <= width {
			l = longer.with("  ", plain)
		}
	}
	return l[:l.fitting(width)]
}

func (p *picker) list(width, height int) []line {
	r := &p.results
	rows := make([]line, height)
	r.scroll(max(height, 1))
	shown := r.Hits[min(r.lowest, len(r.Hits)):min(r.lowest+height, len(r.Hits))]
	var runs []timeline.Run
	for _, hit := range shown {
		runs = append(runs, hit.Run)
	}
	columns := chooseColumns(runs, width)
	for i, run := range runs {
		above := r.lowest + i - r.cursor
		gutter := spaces(margin)
		if above >= 1 && above <= 9 {
			gutter = styled(fmt.Sprint(above, " "), faint) // for Alt and a digit
		}
		rows[height-1-i] = marked(gutter, columns.row(run, r.query.Positions(run.Command)), above == 0, width)
	}
	if len(shown) == 0 && height > 0 && r.err == nil {
		rows[height-1] = spaces(margin).with("no matches", faint)
	}
	return rows
}

// marked puts a gutter before a row, or the cursor's mark.
func marked(gutter, row line, current bool, width int) line {
	if current {
		return append(styled("> ", bold), row...).padded(width).reversed()
	}
	return slices.Concat(gutter, row)
}

func (p *picker) notes(width, most int) (rows []line) {
	notes := p.results.Notes
	if p.results.err != nil {
		notes = []string{p.results.err.Error()}
	}
	if p.message != "" {
		notes = []string{p.message}
	}
	for _, note := range notes {
		gutter := styled("! ", bold|red)
		for _, row := range wrap(note, nil, width-margin, most-len(rows)) {
			rows, gutter = append(rows, slices.Concat(gutter, row)), spaces(margin)
		}
	}
	return rows
}

// rule names the filters that are in force, and the cursor's place.
func (p *picker) rule(width int) line {
	r := &p.results
	l := styled("─ ", faint)
	add := func(on bool, text string, s style) {
		if on {
			l = l.with(text, s).with(" ", plain)
		}
	}
	below := r.request.Scope == "" && r.request.Dir != ""
	add(below, "in "+visible.Path(r.request.Dir), bold)
	add(!below, cmp.Or(r.request.Scope, "global"), bold)
	add(r.inOutput, "in output", bold|magenta)
	add(r.request.Mode == "hybrid" && !r.inOutput, "by meaning", bold|magenta)
	add(r.request.Failed, "failed", bold|red)
	add(r.request.Author != timeline.User, cmp.Or(r.request.Author, "+agents"), bold|magenta)
	add(r.request.Order == "newest", "by time", bold)
	count := fmt.Sprintf(" %d/%d", min(r.cursor+1, len(r.Hits)), len(r.Hits))
	if r.More {
		count += "+"
	}
	if gap := width - l.width() - len(count); gap >= 0 {
		return l.with(strings.Repeat("─", gap)+count, faint)
	}
	return l[:len(l)-1]
}

// prompt scrolls a long query to keep the cursor in view, and gives the cursor's column.
func (p *picker) prompt(width int) (line, int) {
	if p.doomed != nil {
		question := styled(p.question(), bold|red)
		return question, min(question.width()+1, width-1)
	}
	e := &p.editor
	sign := styled("> ", bold)
	if e.normal {
		sign = styled(":", bold|reverse).with(" ", plain)
	}
	before := slices.Concat(sign, styled(strings.Join(e.chars[:e.cursor], ""), plain).tail(width-margin-2))
	return before.with(strings.Join(e.chars[e.cursor:], ""), plain), before.width()
}

// preview is of a fixed height, so that nothing jumps as the cursor moves.
func (p *picker) preview(width, height int) []line {
	rows := make([]line, height)
	if hit, ok := p.results.selected(); ok {
		text := wrap(hit.Command, p.results.query.Positions(hit.Command), width-margin, height-1)
		text = append(text, p.results.outputPreview(hit, width-margin, height-1-len(text))...)
		for i, row := range append([]line{summary(hit)}, text...) {
			rows[i] = slices.Concat(spaces(margin), row)
		}
	}
	return rows
}
