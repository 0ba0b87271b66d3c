// Package chat is the assistant's face: a conversation drawn inline, in place of the shell's prompt.
//
// What is settled is printed once and scrolls away. Below it a few rows are drawn again as
// they change. The session works in a goroutine of its own, so keys are always answered.
package chat

import (
	"context"
	"fmt"
	"strings"
	"time"

	"nacre/internal/assistant"
	"nacre/internal/tui"
)

// Options say how the chat starts.
type Options struct {
	Question string // asked at once, if there is one
	Vi       bool
	// InShell says that a key binding takes the choice, and can run it.
	InShell bool
}

func (o Options) newEditor() tui.Editor {
	return tui.Editor{Vi: o.Vi, Limit: assistant.LongestQuestion}
}

// Choice is what the user left with.
type Choice struct {
	Command string // empty for none
	Run     bool
	Printed bool // the conversation stays on the screen, above the cursor
}

// tick is how often the session's work is looked at.
const tick = 15 * time.Millisecond

type chat struct {
	Options
	session  *assistant.Session
	terminal *tui.Terminal
	editor   tui.Editor
	settled  []tui.Line // still to be printed
	reply    reply

	work     *work    // nil when idle
	request  *request // awaits a yes or a no, if set
	offer    *offer   // the command that Enter and Tab act on, if any
	queued   []string // follow-ups that wait for the work to end
	retry    string   // the line that failed, which Enter sends again
	lines    []string // for the up arrow
	recalled int      // how far back in them the editor is
	model    string   // the session's, which cannot be asked while it works
	resumed  string   // the last question of an earlier visit, until another is asked
	done     bool
	choice   Choice
}

// Run talks until the user leaves.
func Run(session *assistant.Session, options Options) (Choice, error) {
	terminal, err := tui.Open()
	if err != nil {
		return Choice{}, fmt.Errorf("cannot draw on the terminal: %w; use nacre ai --print", err)
	}
	defer terminal.Close()
	c := &chat{Options: options, session: session, terminal: terminal, editor: options.newEditor(), model: session.Model(), lines: session.Questions()}
	if len(c.lines) > 0 {
		c.resumed = c.lines[len(c.lines)-1]
	}
	c.draw()
	session.Prepare()
	if strings.TrimSpace(options.Question) != "" {
		c.send(options.Question)
	}
	c.loop()
	c.cancel()
	c.show(tui.Frame{})
	return c.choice, nil
}

// loop takes every waiting key before any news from the session. So a key that was
// typed before a command or a question appeared is never taken for an answer to it.
func (c *chat) loop() {
	for wait := time.Duration(0); !c.done; {
		key, ok, err := c.terminal.ReadKey(wait)
		if c.done = err != nil; ok {
			c.press(key)
			wait = 0
			continue
		}
		c.follow()
		c.draw()
		if wait = time.Hour; c.work != nil {
			wait = tick
		}
	}
}

func (c *chat) draw() {
	c.terminal.Measure()
	c.settleReply(growingRows)
	c.show(c.frame())
	if c.offer != nil && c.offer.state == confirmationDue {
		c.offer.state = confirming
	}
}

func (c *chat) show(frame tui.Frame) {
	c.terminal.DrawInline(c.settled, frame)
	c.choice.Printed, c.settled = c.choice.Printed || len(c.settled) > 0, nil
}

// send gives a line to the session.
func (c *chat) send(line string) {
	if c.choice.Printed {
		c.settled = append(c.settled, nil)
	}
	c.print(tui.Styled("? ", accent), line, tui.Bold)
	c.lines, c.recalled = append(c.lines, line), 0
	c.offer, c.retry, c.resumed = nil, "", ""

	ctx, stop := context.WithCancel(context.Background())
	w := &work{chat: c, news: make(chan func(), 1024), stop: stop, started: time.Now(), awaited: c.model}
	c.work = w
	go func() {
		defer stop()
		answer, err := w.say(ctx, line)
		w.news <- func() { c.finish(line, answer, err, w.cancelled) }
	}()
}

func (c *chat) finish(line string, answer assistant.Answer, err error, cancelled bool) {
	c.endReply()
	c.model, c.work, c.request = c.session.Model(), nil, nil
	switch {
	case cancelled:
		c.print(nil, "cancelled", tui.Faint)
	case err != nil:
		c.print(tui.Styled("✗ ", tui.Bold|tui.Red), err.Error(), tui.Red)
		if !strings.HasPrefix(line, "/") {
			c.retry = line
		}
	case answer.Report != "":
		c.print(nil, answer.Report, tui.Plain)
	case answer.Proposal != nil:
		c.propose(answer)
	}
	if cancelled || err != nil { // what was to follow can be recalled
		c.lines, c.queued = append(c.lines, c.queued...), nil
	} else if len(c.queued) > 0 {
		c.send(c.queued[0])
		c.queued = c.queued[1:]
	}
}
