package chat

import (
	"slices"
	"strings"

	"nacre/internal/assistant"
	"nacre/internal/tui"
)

// offer is a command on the screen.
type offer struct {
	*assistant.Proposal
	state offerState
}

type offerState int

const (
	shown           offerState = iota
	confirmationDue            // Enter was pressed, and the warning is not drawn yet
	confirming
)

func (c *chat) press(key tui.Key) {
	if key.Name == "ctrl+j" || key.Name == "ctrl+m" { // Enter, if it was typed before the terminal was raw
		key.Name = "enter"
	}
	line := strings.TrimSpace(c.editor.Text())
	c.editor.Refused = false
	confirmation := c.offer != nil && c.offer.state != shown
	if confirmation && key.Name != "enter" {
		c.offer.state = shown
	}
	switch {
	case key.Name == "ctrl+c", key.Name == "ctrl+g", key.Name == "alt+esc":
		c.done = true
	case key.Name == "esc":
		c.escape(key, confirmation)
	case c.request != nil:
		c.answer(key)
	case key.Name == "enter":
		c.enter(line)
	case key.Name == "tab" && c.offer != nil:
		c.choice.Command, c.done = c.offer.Command, true
	case c.editor.Text() == "" && (key.Name == "ctrl+d" || key.Name == "backspace" && c.untouched()):
		c.done = true
	case c.editor.Text() == "" && key.Text == "?" && c.untouched() && c.InShell:
		c.choice.Command, c.done = "?", true
	case key.Name == "up", key.Name == "ctrl+p":
		c.recall(1)
	case key.Name == "down", key.Name == "ctrl+n":
		c.recall(-1)
	case !c.editor.Press(key) && c.Vi && key.AfterEscape != nil: // typed too fast to tell from Alt
		c.editor.Press(tui.Key{Name: "esc"})
		c.editor.Press(*key.AfterEscape)
	}
}

// untouched is true until the user has sent anything.
func (c *chat) untouched() bool { return !c.choice.Printed && len(c.settled) == 0 }

// escape takes back one thing at a time.
func (c *chat) escape(key tui.Key, confirmation bool) {
	switch {
	case c.work != nil:
		c.cancel()
	case confirmation:
	case c.editor.Text() == "" || !c.editor.Press(key):
		c.done = true
	}
}

func (c *chat) enter(line string) {
	switch {
	case line != "" && c.work != nil:
		c.editor, c.queued = c.newEditor(), append(c.queued, line)
	case line != "":
		c.editor = c.newEditor()
		c.send(line)
	case c.retry != "":
		c.send(c.retry)
	case c.offer == nil:
	case c.InShell && c.offer.NeedsEditing != "":
		c.choice.Command, c.done = c.offer.Command, true
	case len(c.offer.Concerns) > 0 && c.offer.state != confirming:
		c.offer.state = confirmationDue
	default:
		c.choice.Command, c.choice.Run, c.done = c.offer.Command, true, true
	}
}

// answer takes only a typed yes for one.
func (c *chat) answer(key tui.Key) {
	if key.Name != "enter" {
		c.request.editor.Press(key)
		return
	}
	agreed, outcome := slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(c.request.editor.Text()))), "not allowed"
	if agreed {
		outcome = "allowed"
	}
	c.print(nil, outcome, tui.Faint)
	c.request.answer <- agreed
	c.request = nil
}

// recall steps through the earlier lines. It leaves a new one that is being typed alone.
func (c *chat) recall(back int) {
	if c.recalled == 0 && c.editor.Text() != "" {
		return
	}
	c.recalled, c.editor = max(0, min(c.recalled+back, len(c.lines))), c.newEditor()
	if c.recalled > 0 {
		c.editor.Insert(c.lines[len(c.lines)-c.recalled])
	}
}
