package picker

import (
	"fmt"
	"slices"
	"strings"

	"nacre/internal/match"
	"nacre/internal/recall"
	"nacre/internal/timeline"
	"nacre/internal/tools"
	"nacre/internal/tui"
	"nacre/internal/visible"
)

const outputTitle = "output"

// toggleOutput switches between searching commands and searching what they printed.
func (r *results) toggleOutput() {
	r.inOutput, r.cursor, r.lowest = !r.inOutput, 0, 0
	r.search(max(len(r.Hits), 1), true)
}

// termsOf splits a query at spaces, but for those between double quotes.
func termsOf(query string) (terms []string) {
	for i, part := range strings.Split(query, `"`) {
		if i%2 == 0 {
			terms = append(terms, strings.Fields(part)...)
		} else if strings.TrimSpace(part) != "" {
			terms = append(terms, part)
		}
	}
	return terms
}

// searchOutput fills the list with the runs that printed the terms.
func (r *results) searchOutput(terms []string, request recall.HistoryRequest) {
	found, err := r.memory.SearchOutput(recall.OutputSearch{Terms: terms, Filter: request.Filter, Limit: request.Limit, Stale: request.Stale})
	r.HistoryPage, r.err, r.query = recall.HistoryPage{More: found.More, Pending: found.Pending, Notes: found.Notes}, err, match.Plain("")
	for _, hit := range found.Hits {
		if hit.Failed() {
			hit.Failures = 1
		}
		r.Hits, r.previews[hit.Row] = append(r.Hits, hit.Hit), hit.Lines
	}
}

// outputPreview gives the lines that matched, or else the end of what a hit printed.
func (r *results) outputPreview(hit recall.Hit, width, height int) (rows []tui.Line) {
	const mostLines = 8
	if hit.Output != timeline.Kept || height < 1 {
		return nil
	}
	lines, known := r.previews[hit.Row]
	if !known {
		page, _ := r.memory.Output(recall.OutputRequest{ID: hit.ID.String(), Ranges: []recall.Range{{First: -mostLines, Last: -1}}, Stale: true})
		lines, r.previews[hit.Row] = page.Lines, page.Lines // opening it says what is wrong
	}
	if len(lines) > height && !lines[0].Match {
		lines = lines[len(lines)-height:]
	}
	for _, each := range lines[:min(height, len(lines))] {
		rows = append(rows, outputRow(each, width))
	}
	return rows
}

func outputRow(each recall.Line, width int) tui.Line {
	row, s := tui.Styled(fmt.Sprintf("%4d │ ", each.Number), tui.Faint), tui.Plain
	if each.Match {
		s = tui.Bold
	}
	start := tools.Window(each, max(width-row.Width(), 0))
	if start > 0 {
		row = row.With("…", tui.Faint)
	}
	return row.With(strings.ReplaceAll(visible.Cut(each.Text[start:], 4*max(width, 0)), "\t", "    "), s).Cut(width)
}

// toggleOutputPage shows a hit's output: around its first match, or else its end.
func (p *picker) toggleOutputPage() {
	if p.closes(outputTitle) {
		return
	}
	hit, ok := p.selected()
	if !ok {
		return
	}
	shown, at := recall.Range{First: -mostRowsShown, Last: -1}, recall.Line{}
	if lines := p.results.previews[hit.Row]; len(lines) > 0 && lines[0].Match {
		at = lines[0]
		shown = recall.Range{First: max(1, at.Number-mostRowsShown/2), Last: at.Number + mostRowsShown/2}
	}
	output, err := p.memory.Output(recall.OutputRequest{ID: hit.ID.String(), Ranges: []recall.Range{shown}, Stale: true})
	if err != nil {
		p.message = err.Error()
		return
	}
	cursor := slices.IndexFunc(output.Lines, func(each recall.Line) bool { return each.Number == at.Number })
	if cursor >= 0 {
		output.Lines[cursor] = at
	} else {
		cursor = len(output.Lines)
	}
	summary := tools.Summary(output)
	if len(output.Lines) < output.Total-output.Missing.Count() {
		summary += " For all of it, run: nacre output show " + hit.ID.String()
	}
	p.open(outputTitle, func(width int) (entries []entry) {
		for _, each := range output.Lines {
			entries = append(entries, entry{outputRow(each, width-margin), &hit.Run})
		}
		for _, row := range wrapMatches(summary, nil, width-margin, mostRowsShown) {
			entries = append(entries, entry{row, &hit.Run})
		}
		return entries
	})
	p.page.cursor, p.page.top = cursor, cursor-p.terminal.Height/2
}
