package ptyshell

import (
	"os"
	"os/exec"
	"testing"
)

// Find gives a program's path. A missing one skips the test, or fails it in CI.
func Find(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}

// Session is a [Terminal] whose errors end the test.
type Session struct {
	*Terminal
	t testing.TB
}

// Open is [Start] for a test, which closes the terminal when it ends.
func Open(t testing.TB, cmd *exec.Cmd) Session {
	t.Helper()
	terminal, err := Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(terminal.Close)
	return Session{terminal, t}
}

// Send is [Terminal.Send].
func (s Session) Send(keys string) {
	s.t.Helper()
	s.must("", s.Terminal.Send(keys))
}

// WaitFor is [Terminal.WaitFor].
func (s Session) WaitFor(text string) string {
	s.t.Helper()
	return s.must(s.Terminal.WaitFor(text))
}

// Prompt is [Terminal.Prompt].
func (s Session) Prompt() string {
	s.t.Helper()
	return s.must(s.Terminal.Prompt())
}

// Run is [Terminal.Run].
func (s Session) Run(line string) string {
	s.t.Helper()
	return s.must(s.Terminal.Run(line))
}

func (s Session) must(output string, err error) string {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
	return output
}
