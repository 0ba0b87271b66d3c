// Package timeline defines the plain values that every layer shares: a run, its
// id, and the kinds of source that can see one.
package timeline

import (
	"time"
	"unicode/utf8"
)

// Optional is a number that may be unknown, as its zero value is.
type Optional struct {
	Value int64
	Known bool
}

// Some is a known value.
func Some(value int64) Optional { return Optional{value, true} }

// Or gives o if it is known, and otherwise other.
func (o Optional) Or(other Optional) Optional {
	if o.Known {
		return o
	}
	return other
}

// Details are the names attached to a run, as raw, scrubbed or stored text. Empty is unknown.
type Details[T any] struct {
	Dir, Project, Branch, Commit, Host, Shell, Session, Author, Intent T
}

// DetailCount is the number of fields in Details.
const DetailCount = 9

// Fields lets a caller treat all the details alike.
func (d *Details[T]) Fields() [DetailCount]*T {
	return [...]*T{&d.Dir, &d.Project, &d.Branch, &d.Commit, &d.Host, &d.Shell, &d.Session, &d.Author, &d.Intent}
}

// MapDetails converts each field.
func MapDetails[From, To any](from *Details[From], convert func(From) To) (to Details[To]) {
	targets := to.Fields()
	for i, field := range from.Fields() {
		*targets[i] = convert(*field)
	}
	return to
}

// Outcome is when a run began and how it ended.
type Outcome struct {
	Start    Optional // Unix milliseconds
	Duration Optional // milliseconds
	Exit     Optional
}

// Started gives the start as a time; it means nothing unless Start is known.
func (o Outcome) Started() time.Time { return time.UnixMilli(o.Start.Value) }

// Timed is false for the zero that zsh writes when it saves a command before running it.
func (o Outcome) Timed() bool { return o.Duration.Value > 0 || o.Duration.Known && o.Exit.Known }

// Failed is false for an unknown status.
func (o Outcome) Failed() bool { return o.Exit.Known && o.Exit.Value != 0 }

// User is the author of a command that a person typed, where the source gives no name.
const User = "user"

// Run is one execution of a command.
type Run struct {
	ID      ID
	Command string
	Outcome
	Details[string]
	Agent  bool // the author is a coding agent
	Output Output

	InThread bool // an agent's transcript has it
	Thread   ID   // with Message, where in that conversation; zero if that is unknown
	Message  int
}

// ValidText keeps text that is not UTF-8, with one U+FFFD for each bad byte.
func ValidText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}
