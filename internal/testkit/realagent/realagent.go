//go:build integration && linux

// Package realagent runs real coding agents, found on PATH, against a mock
// model, in a throwaway home and with no network but the loopback interface.
package realagent

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"nacre/internal/testkit"
)

const (
	isolatedVariable = "REALAGENT_ISOLATED"
	patience         = 3 * time.Minute
)

// Isolated runs a top-level test again in network and process namespaces of its
// own, and calls body there. Whatever an agent leaves running ends with them.
func Isolated(t *testing.T, body func()) {
	if os.Getenv(isolatedVariable) != "" {
		raiseLoopback(t)
		body()
		return
	}
	testkit.Binary(t) // building may need the network
	args := []string{"--net", "--pid", "--fork", "--mount-proc", "--kill-child"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	cmd := exec.CommandContext(t.Context(), "unshare", append(args, os.Args[0], "-test.v", "-test.run=^"+regexp.QuoteMeta(t.Name())+"$")...)
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	output, err := cmd.CombinedOutput()
	t.Logf("%s", output)
	if err != nil {
		t.Fatal(err)
	}
}

func raiseLoopback(t *testing.T) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(socket)
	request, _ := unix.NewIfreq("lo") // only a long name fails
	request.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		t.Fatal(err)
	}
}

// Session is a client that has been pointed at a model.
type Session struct {
	Client
	home *testkit.Home
	env  []string
}

// Start writes the client's settings for the model at url. It must be called inside [Isolated].
func (c Client) Start(home *testkit.Home, url string) Session {
	if os.Getenv(isolatedVariable) == "" {
		home.T.Fatal("agents run only inside realagent.Isolated")
	}
	home.Check(os.MkdirAll(home.Path("tmp"), 0o700))
	home.Check(os.MkdirAll(home.Path("project"), 0o700))
	return Session{c, home, slices.Concat(home.Env, []string{"TMPDIR=" + home.Path("tmp")}, c.configure(home, url))}
}

// Prompt has the agent work on one request with no questions asked, and gives what it printed.
func (s Session) Prompt(text string) string { return s.Run(append(slices.Clone(s.headless), text)...) }

// Resume gives one more request to the thread that a command, as a person would type it, continues.
func (s Session) Resume(command, text string) string {
	s.home.T.Helper()
	words := strings.Fields(command)
	if words[0] != s.program {
		s.home.T.Fatalf("%q does not run %s", command, s.program)
	}
	at := len(s.headless)
	if s.headless[at-1] == "-p" { // which may take the prompt as its value
		at--
	}
	return s.Run(slices.Concat(s.headless[:at], words[1:], s.headless[at:], []string{text})...)
}

// Run runs the agent's command in the home's project directory. It must succeed.
func (s Session) Run(args ...string) string {
	s.home.T.Helper()
	ctx, cancel := context.WithTimeout(s.home.T.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.home.Path("project"), s.env, time.Second
	result := s.home.Finish(cmd)
	if result.Status != 0 {
		s.home.T.Fatalf("%s %q: exit status %d\n%s%s", s.program, args, result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout + result.Stderr
}
