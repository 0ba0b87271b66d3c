package picker

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"nacre/internal/match"
	"nacre/internal/timeline"
	"nacre/internal/tui"
	"nacre/internal/wordlist"
)

// binding is one row of the key table, from which the help and the hints are also drawn.
type binding struct {
	keys   string // separated by spaces
	normal string // more keys, for vi's normal mode and for pages
	hint   string // a word for the top row, if it deserves one
	help   string
	onPage bool // it also works on a page
	act    func(*picker)
}

func bindings() []binding {
	return []binding{
		{"enter", "", "", "choose", true, func(p *picker) { p.choose(true) }},
		{"tab", "", "", "put it on the prompt, never run it", true, func(p *picker) { p.choose(false) }},
		{"esc", "q", "", "go back", true, (*picker).back},
		{"ctrl+c ctrl+g ctrl+d alt+esc", "", "", "leave the line as it was", true, func(p *picker) { p.done = true }},
		{"up ctrl+p ctrl+k", "k", "", "move up", true, func(p *picker) { p.move(1) }},
		{"down ctrl+n ctrl+j", "j", "", "move down", true, (*picker).down},
		{"pgup", "ctrl+b ctrl+u", "", "a page up", true, func(p *picker) { p.move(p.pageStep()) }},
		{"pgdown", "ctrl+f ctrl+d", "", "a page down", true, func(p *picker) { p.move(-p.pageStep()) }},
		{"f1 ctrl+_ ctrl+/", "?", "keys", "show these keys", true, (*picker).toggleHelp},
		{"ctrl+r", "", "scope", "global, host, workspace, directory or session", false, func(p *picker) { p.results.nextScope() }},
		{"ctrl+t", "", "failed", "only commands that failed", false, func(p *picker) { p.results.request.Failed = !p.results.request.Failed }},
		{"ctrl+q alt+a", "", "agents", "show agents' commands too", false, func(p *picker) { toggle(&p.results.request.Author, timeline.User) }},
		{"ctrl+o", "", "inspect", "its other runs and its session", true, (*picker).toggleInspector},
		{"ctrl+s alt+o", "", "output", "search what commands printed", false, func(p *picker) { p.results.toggleOutput() }},
		{"ctrl+x shift+delete", "", "forget", "forget every run of it", true, (*picker).askToForget},
		{"ctrl+v alt+v", "", "view", "what it printed", true, (*picker).toggleOutputPage},
		{"alt+m", "", "meaning", "rank by meaning and keywords together", false, func(p *picker) { toggle(&p.results.request.Mode, "hybrid") }},
		{"alt+s", "o", "", "sort by best match or by time", false, func(p *picker) { toggle(&p.results.request.Order, "newest") }},
		{"ctrl+y", "y", "", "copy it to the clipboard", true, (*picker).copy},
		{"ctrl+l", "", "", "draw the screen again", true, func(p *picker) { p.terminal.Spoil() }},
	}
}

// press offers a key to a question, then to the query, then to the table. So Ctrl-K,
// Ctrl-D and Ctrl-Y edit when there is something to edit, and otherwise act on the list.
func (p *picker) press(k tui.Key) {
	p.message = ""
	if p.doomed != nil {
		p.answer(k)
		return
	}
	if p.page == nil && p.editor.Press(k) {
		if p.editor.Refused {
			p.message = fmt.Sprintf("not taken: a query can have %d KB", match.MaxQueryBytes>>10)
		}
		return
	}
	digit, alt := strings.CutPrefix(k.Name, "alt+")
	switch b, bound := p.bound(k.Name); {
	case p.page == nil && alt && len(digit) == 1 && "1" <= digit && digit <= "9":
		p.chooseAbove(int(digit[0] - '0'))
	case p.page == nil && p.editor.Vi && k.AfterEscape != nil: // typed too fast to tell from Alt
		p.editor.Press(tui.Key{Name: "esc"})
		p.press(*k.AfterEscape)
	case bound:
		b.act(p)
	}
}

func (p *picker) bound(name string) (found binding, ok bool) {
	for _, b := range bindings() {
		switch {
		case p.page != nil && !b.onPage:
		case (p.page != nil || p.editor.Normal) && wordlist.Has(b.normal, name):
			return b, true
		case wordlist.Has(b.keys, name):
			found, ok = b, true
		}
	}
	return found, ok
}

func (p *picker) choose(entered bool) {
	if hit, ok := p.selected(); ok {
		p.choice, p.done = Choice{Command: hit.Command, Entered: entered}, true
	} else if p.page == nil {
		if p.done = true; p.editor.Text() != p.firstQuery {
			p.choice.Unmatched = p.editor.Text()
		}
	}
}

func (p *picker) chooseAbove(rows int) {
	if p.settle(); p.results.cursor+rows < len(p.results.Hits) {
		p.move(rows)
		p.choose(true)
	}
}

func (p *picker) back() { p.done, p.page = p.page == nil, nil }

func (p *picker) pageStep() int { return max(1, p.terminal.Height/2) }

func (p *picker) move(up int) {
	if p.page != nil {
		p.page.move(-up)
		return
	}
	p.settle()
	p.results.cursor = max(0, p.results.cursor+up)
	p.settle()
}

func (p *picker) down() {
	p.settle()
	p.done = p.fromUpArrow && p.page == nil && p.results.cursor == 0
	p.move(-1)
}

func (p *picker) copy() {
	if hit, ok := p.selected(); ok {
		p.terminal.Write(ansi.SetSystemClipboard(hit.Command))
		p.message = "copied, if this terminal lets programs set the clipboard"
	}
}
