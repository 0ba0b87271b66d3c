package chat

import (
	"context"
	"fmt"
	"time"

	"nacre/internal/assistant"
	"nacre/internal/tui"
)

// work is a line that the session is answering. It is the session's [assistant.User]: its
// methods run in the session's goroutine, and send what is to be done to the chat's.
type work struct {
	chat      *chat
	news      chan func()
	stop      context.CancelFunc
	started   time.Time
	awaited   string
	cancelled bool
}

// request is a question of the session's. It has its own editor, so that a follow-up
// which the user was typing when it came up cannot answer it.
type request struct {
	editor tui.Editor
	answer chan bool
}

// say turns a panic into an error, since one in this goroutine would leave the terminal raw.
func (w *work) say(ctx context.Context, line string) (answer assistant.Answer, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("nacre has a bug: %v", fault)
		}
	}()
	return w.chat.session.Say(ctx, line, w)
}

func (w *work) Hear(text string) { w.news <- func() { w.chat.hear(text) } }

func (w *work) Await(what string) { w.news <- func() { w.awaited = what } }

func (w *work) Trace(what string) {
	w.news <- func() {
		c := w.chat
		c.endReply()
		c.settled = append(c.settled, tui.Styled("· "+what, tui.Faint).Cut(c.terminal.Width))
	}
}

func (w *work) Warn(what string) {
	w.news <- func() {
		w.chat.endReply()
		w.chat.print(warningSign(), what, tui.Plain)
	}
}

func (w *work) Agree(ctx context.Context, question string, commands []string) bool {
	r := &request{answer: make(chan bool, 1)}
	w.news <- func() {
		c := w.chat
		c.endReply()
		c.print(warningSign(), question, tui.Bold)
		height := 0
		for _, command := range commands {
			height += c.printCommand(tui.Styled("$ ", tui.Bold), command, tui.Plain)
		}
		if !c.fitsScreen(height) {
			c.print(warningSign(), tooTall, tui.Red)
		}
		c.request = r
	}
	select {
	case agreed := <-r.answer:
		return agreed
	case <-ctx.Done():
		return false
	}
}

// follow takes the news that is waiting, but not so much that keys would have to.
func (c *chat) follow() {
	for end := time.Now().Add(tick); c.work != nil && time.Now().Before(end); {
		select {
		case do := <-c.work.news:
			do()
		default:
			return
		}
	}
}

// cancel returns once the session is idle.
func (c *chat) cancel() {
	for c.work != nil {
		c.work.cancelled = true
		c.work.stop()
		(<-c.work.news)()
	}
}
