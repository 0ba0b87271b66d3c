package picker

import (
	"slices"
	"strings"

	"nacre/internal/recall"
	"nacre/internal/timeline"
	"nacre/internal/tui"
)

// page is a screen of text in place of the list: the inspector, the help or a run's output.
type page struct {
	title  string
	layOut func(width int) []entry

	entries     []entry
	width       int
	cursor, top int
}

// entry is a row of a page. The cursor passes over those with no text.
type entry struct {
	text tui.Line
	run  *timeline.Run // what choosing the row gives
}

const (
	helpTitle      = "keys"
	inspectorTitle = "inspector"
	mostRunsShown  = 100
	mostRowsShown  = 2000 // of one command
)

func (g *page) fit(width int) {
	if width != g.width {
		g.entries, g.width = g.layOut(width), width
		g.move(0)
	}
}

func (g *page) move(down int) {
	last := len(g.entries) - 1
	g.cursor = max(0, min(g.cursor+down, last))
	if g.entries[g.cursor].text == nil && down != 0 && g.cursor > 0 && g.cursor < last {
		g.move(max(-1, min(down, 1)))
	}
}

func (g *page) selected() (recall.Hit, bool) {
	if run := g.entries[g.cursor].run; run != nil {
		return recall.Hit{Run: *run}, true
	}
	return recall.Hit{}, false
}

func (p *picker) pageFrame(width, height int) tui.Frame {
	g := p.page
	g.fit(width)
	footer := append(p.notes(width, min(height/4, len(p.message))), tui.Styled("─ ", tui.Faint).With(g.title, tui.Bold).With("  esc goes back", tui.Faint))
	if p.doomed != nil {
		footer[len(footer)-1], _ = p.prompt(width)
	}
	rows := make([]tui.Line, height-len(footer))
	g.top = max(0, min(g.top, g.cursor, len(g.entries)-len(rows)), g.cursor-len(rows)+1)
	for i := range min(len(rows), len(g.entries)-g.top) {
		rows[i] = marked(tui.Spaces(margin), slices.Clip(g.entries[g.top+i].text), g.top+i == g.cursor, width)
	}
	return tui.Frame{Rows: append(rows, footer...)}
}

// closes closes the page if it has this title.
func (p *picker) closes(title string) bool {
	open := p.page != nil && p.page.title == title
	if open {
		p.page = nil
	}
	return open
}

func (p *picker) open(title string, layOut func(width int) []entry) {
	p.page = &page{title: title, layOut: layOut}
	p.page.fit(p.terminal.Width)
}

func (p *picker) toggleHelp() {
	if p.closes(helpTitle) {
		return
	}
	p.open(helpTitle, func(width int) (entries []entry) {
		add := func(keys, help string) {
			text := tui.Styled(keys, tui.Bold).Padded(min(30, width/3)).With(" "+help, tui.Plain)
			entries = append(entries, entry{text: text})
		}
		for _, b := range bindings() {
			keys := strings.Fields(b.keys)
			if p.editor.Vi { // where Alt is taken for Esc
				keys = slices.DeleteFunc(strings.Fields(b.keys+" "+b.normal), func(key string) bool { return strings.HasPrefix(key, "alt+") })
			}
			add(strings.Join(keys, " "), b.help)
		}
		add("alt+1 to alt+9", "choose the hit with that number")
		add("^start end$ 'exact", "match only so")
		add("!not r/regex/", "leave out; match a pattern")
		return entries
	})
}

func (p *picker) toggleInspector() {
	if p.closes(inspectorTitle) {
		return
	}
	hit, ok := p.selected()
	if !ok {
		return
	}
	found, err := p.memory.Inspect(hit, mostRunsShown)
	if err != nil {
		p.message = err.Error()
		return
	}
	p.open(inspectorTitle, func(width int) []entry { return inspection(hit.Run, found, width) })
}

// inspection is a run's whole command and details, its session, and the command's other runs.
func inspection(run timeline.Run, found recall.Inspection, width int) (entries []entry) {
	add := func(text tui.Line) { entries = append(entries, entry{text, &run}) }
	heading := func(text string) {
		entries = append(entries, entry{run: &run}, entry{tui.Styled(text, tui.Bold), &run})
	}
	for _, row := range wrapMatches(run.Command, nil, width-margin, mostRowsShown) {
		add(row)
	}
	heading("This run")
	if known := facts(run); known != nil {
		add(known)
	}
	for _, detail := range [][2]string{
		{"id", run.ID.String()}, {"host", run.Host}, {"shell", run.Shell}, {"branch", run.Branch}, {"commit", run.Commit}, {"intent", run.Intent},
	} {
		if detail[1] != "" {
			add(tui.Styled(detail[0], tui.Faint).Padded(7).With(detail[1], tui.Plain))
		}
	}
	if session := slices.Concat(found.Session.Before, []timeline.Run{run}, found.Session.After); len(session) > 1 {
		if run.Session == "" {
			heading("Around it")
		} else {
			heading("Its session")
		}
		columns := chooseColumns(session, width)
		for i := range session {
			row := columns.row(session[i], nil)
			for j := 0; j < len(row) && i == len(found.Session.Before); j++ {
				row[j].Style = row[j].Style&^tui.Faint | tui.Bold
			}
			entries = append(entries, entry{row, &session[i]})
		}
	}
	heading(tally(found.Total, found.Failed))
	for _, other := range found.Runs {
		add(facts(other).With(other.ID.String(), tui.Faint))
	}
	return entries
}
