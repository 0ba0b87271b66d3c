package engine

import (
	"strings"

	"nacre/internal/llm"
)

const (
	thoughtStart = "<think>"
	thoughtEnd   = "</think>"
)

// voice passes on the text of a step's replies, without the blank space and the
// reasoning that some servers leave at the start of one.
type voice struct {
	hear     func(llm.Delta) error
	all      strings.Builder
	start    int    // of this reply, in all
	held     string // may yet turn out to be a tag
	thinking bool
}

func (v *voice) delta(delta llm.Delta) error {
	if delta.Text == "" {
		return v.hear(delta)
	}
	if v.all.Len() > v.start {
		return v.say(delta.Text)
	}
	v.held = strings.TrimLeft(v.held+delta.Text, " \t\r\n")
	for v.thinking || strings.HasPrefix(v.held, thoughtStart) {
		_, rest, ended := strings.Cut(v.held, thoughtEnd)
		if v.thinking = !ended; v.thinking {
			v.held = v.held[max(len(v.held)-len(thoughtEnd), 0):]
			return v.hear(llm.Delta{Thinking: true})
		}
		v.held = strings.TrimLeft(rest, " \t\r\n")
	}
	if strings.HasPrefix(thoughtStart, v.held) {
		return nil
	}
	return v.finish()
}

// finish passes on what was held back.
func (v *voice) finish() error {
	text := v.held
	if v.held = ""; text == "" || v.thinking {
		return nil
	}
	if v.start > 0 {
		text = "\n\n" + text
	}
	return v.say(text)
}

func (v *voice) say(text string) error {
	v.all.WriteString(text)
	return v.hear(llm.Delta{Text: text})
}

// next gives the text of the reply that has ended, and gets ready for another.
func (v *voice) next() string {
	said := v.all.String()[v.start:]
	v.start, v.held, v.thinking = v.all.Len(), "", false
	return said
}
