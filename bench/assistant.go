package main

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"nacre/internal/testkit/ptyshell"
)

// measureAssistant times the ? key, with a TERMINAL.md whose commands take seconds. No question is sent.
func measureAssistant(b *bench) []*table {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	t := &table{title: "The ? assistant, with slow substitutions, ms"}
	for _, sh := range b.shells {
		log.Printf("%s: pressing ?", sh.name)
		trials := map[string]trial{}
		for _, c := range b.those(func(c *contender) bool { return c.assistantFiles != nil }) {
			h, err := b.assistantHome(*c, sh, server.URL)
			trials[c.name] = func(int) (time.Duration, error) { return picker{h, sh, err}.timeQuestionMark() }
		}
		t.addSummary("from ? to a typed character on screen, in "+sh.name, takeTurns(15, trials), median)
	}
	return []*table{t}
}

func (b *bench) assistantHome(c contender, sh shell, server string) (*home, error) {
	// Both programs take this for the user's own file, which needs no approval.
	c.files = map[string]string{".atuin/TERMINAL.md": "One: !`sleep 3`\n\nTwo: !`sleep 4`\n\n```!\nsleep 2\nls\n```\n"}
	for name, content := range c.assistantFiles {
		c.files[name] = fmt.Sprintf(content, server)
	}
	h, err := b.newHome(&c)
	if err == nil {
		err = h.configure(sh)
	}
	return h, err
}

// timeQuestionMark types as soon as the input line is drawn, since one that does not answer is of no use yet.
func (p picker) timeQuestionMark() (time.Duration, error) {
	return p.atPrompt("", func(terminal *ptyshell.Terminal) (time.Duration, error) {
		drawn, err := timeKey(terminal, "?", p.assistantReady)
		if err != nil {
			return 0, err
		}
		start := time.Now()
		if err = terminal.Send("§"); err == nil {
			_, err = terminal.WaitFor("§")
		}
		return drawn + time.Since(start), err
	})
}
