package assistant

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"nacre/internal/privacy"
	"nacre/internal/visible"
)

// The limits of substitutions: how many one document may have, and the time and output of each.
const (
	mostSubstitutions = 50
	substitutionTime  = 5 * time.Second
	longestOutput     = 64 << 10
)

const notApproved = "[not run: the user has not approved this command]"

var errTooMuch = errors.New("it printed too much")

type shell struct{ name, path string }

// findShell falls back on the login shell, and then on sh.
func findShell(name string) shell {
	login := os.Getenv("SHELL")
	if name == "" || name == filepath.Base(login) {
		name = login
	}
	path, err := exec.LookPath(name)
	if err != nil || slices.Contains([]string{"nologin", "false"}, filepath.Base(path)) {
		return shell{"sh", "sh"}
	}
	return shell{strings.TrimSuffix(filepath.Base(path), ".exe"), path}
}

// expand runs a document's commands, all at once. Their output is not searched for more.
func (s *Session) expand(ctx context.Context, u use) (text string, failures []string) {
	d := u.document
	texts, errs := make([]string, len(d.pieces)), make([]error, len(d.pieces))
	var all sync.WaitGroup
	started := 0
	for i, p := range d.pieces {
		switch {
		case !p.isCommand && filepath.Base(d.Path) == skillFile:
			texts[i] = strings.ReplaceAll(p.text, placeholder, s.scrubber.Command(u.arguments).String())
		case !p.isCommand:
			texts[i] = p.text
		case !d.Approved:
			texts[i] = notApproved
		case privacy.PrintsSecret(p.text):
			errs[i] = errors.New("not run, since it would print a secret")
		case started == mostSubstitutions:
			errs[i] = fmt.Errorf("not run, since a file may have only %d commands", mostSubstitutions)
		default:
			started++
			all.Go(func() { texts[i], errs[i] = s.substitute(ctx, p.text, u.arguments) })
		}
	}
	all.Wait()
	const mostFailuresTold = 3
	for i, err := range errs {
		if err == nil {
			continue
		}
		if texts[i] = strings.TrimSpace(texts[i] + "\n[error: " + err.Error() + "]"); len(failures) < mostFailuresTold {
			command, _, _ := strings.Cut(s.scrubber.Command(d.pieces[i].text).String(), "\n")
			failures = append(failures, fmt.Sprintf("%s: `%s`: %v", visible.Path(d.Path), visible.Cut(command, 60), err))
		}
	}
	return strings.Join(texts, ""), failures
}

// substitute runs one command with no terminal and no input, and leaves none of its processes behind.
func (s *Session) substitute(ctx context.Context, command, arguments string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, substitutionTime, fmt.Errorf("timed out after %s, and was killed", substitutionTime))
	defer cancel()
	ctx, overflow := context.WithCancelCause(ctx)
	defer overflow(nil)
	stdout, stderr := &capped{full: func() { overflow(errTooMuch) }}, &capped{full: func() {}}
	cmd := exec.CommandContext(ctx, s.shell.path, "-c", withArgumentsAsText(command))
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.dir, stdout, stderr, 200*time.Millisecond
	cmd.Env = append(cmd.Environ(), placeholder[1:]+"="+arguments)
	err := runAlone(cmd)

	switch output := s.cleaned(stdout); {
	case stdout.cut:
		return output, fmt.Errorf("output cut at %d KB", longestOutput>>10)
	case cmd.ProcessState != nil && cmd.ProcessState.Success():
		return output, nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case cmd.ProcessState == nil:
		return "", err
	default:
		const longestComplaint = 200
		complaint := visible.Cut(strings.Join(strings.Fields(cmp.Or(s.cleaned(stderr), output)), " "), longestComplaint)
		return "", errors.New(strings.TrimSuffix(cmd.ProcessState.String()+": "+complaint, ": "))
	}
}

func (s *Session) cleaned(output *capped) string {
	text := output.kept.String()
	if output.cut {
		text = wholeWords(text)
	}
	return strings.TrimSpace(visible.Text(s.scrubber.Output(strings.ReplaceAll(ansi.Strip(text), "\r\n", "\n")).String()))
}

// capped keeps the start of an output, and says when there is more.
type capped struct {
	kept bytes.Buffer
	cut  bool
	full func()
}

func (c *capped) Write(data []byte) (int, error) {
	room := longestOutput - c.kept.Len()
	if c.kept.Write(data[:min(len(data), room)]); len(data) > room {
		c.cut = true
		c.full()
	}
	return len(data), nil
}
