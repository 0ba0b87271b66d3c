package recall

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/index"
	"nacre/internal/project"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

// Scopes are the values of Filter.Scope.
func Scopes() []string { return []string{"global", "host", "workspace", "directory", "session"} }

// Filter narrows a question to some runs. Its fields are as the user wrote them; the zero value keeps all.
type Filter struct {
	Scope        string
	Dir          string
	Failed       bool
	Exit         timeline.Optional
	Author       string // user, agent, or one agent's name
	Since, Until string
}

// ArgumentError is a fault in the question rather than in the store.
type ArgumentError struct{ error }

func badArgument(format string, args ...any) error { return ArgumentError{fmt.Errorf(format, args...)} }

// clip keeps an argument that an error repeats from filling the answer.
func clip(text string) string { return visible.Cut(text, 80) }

func checkChoice(name, value string, choices []string) error {
	if value != "" && !slices.Contains(choices, value) {
		return badArgument("%s is one of %s, not %q", name, strings.Join(choices, ", "), clip(value))
	}
	return nil
}

// place is a directory under each of its names, and its project.
type place struct {
	names []string
	tops  []string // of the project's worktrees
}

func findPlace(dir string) place {
	if absolute, err := filepath.Abs(config.ExpandHome(dir)); err == nil {
		dir = absolute
	}
	p := place{names: []string{dir}}
	if physical, err := filepath.EvalSymlinks(dir); err == nil && physical != dir {
		p.names = append(p.names, physical)
	}
	for _, name := range p.names {
		p.tops = append(p.tops, project.Find(name).Worktrees()...)
	}
	return p
}

func within(dir string, tops []string) bool {
	return slices.ContainsFunc(tops, func(top string) bool { return project.Within(dir, top) })
}

func (p place) is(c *index.Context) bool {
	return slices.Contains(p.names, c.Dir) || strings.HasSuffix(c.Dir, "/") && slices.Contains(p.names, strings.TrimSuffix(c.Dir, "/"))
}

// inProject also knows a worktree that has since been removed, by the project that its runs recorded.
func (p place) inProject(c *index.Context) bool {
	return within(c.Dir, p.tops) || c.Project != "" && slices.Contains(p.tops, c.Project)
}

// criteria is a Filter, checked and made ready.
type criteria struct {
	Filter
	here         place
	host         string
	session      string
	since, until int64 // places on the timeline
}

func (f Filter) resolve(now time.Time) (*criteria, error) {
	c := &criteria{Filter: f, here: findPlace(f.Dir), since: math.MinInt64, until: math.MaxInt64}
	if err := checkChoice("scope", f.Scope, Scopes()); err != nil {
		return nil, err
	}
	switch f.Scope {
	case "host":
		c.host, _ = os.Hostname()
	case "session":
		if c.session = cmp.Or(os.Getenv("NACRE_SESSION"), os.Getenv("ATUIN_SESSION")); c.session == "" {
			return nil, errors.New("scope session needs a shell that nacre records, and this process was not started from one; use scope workspace or global, or run nacre setup and open a new terminal")
		}
	}
	if f.Since != "" {
		since, _, err := parseMoment(f.Since, now)
		if err != nil {
			return nil, badArgument("since: %w", err)
		}
		c.since = since.UnixMicro()
	}
	if f.Until != "" {
		start, until, err := parseMoment(f.Until, now)
		if err != nil {
			return nil, badArgument("until: %w", err)
		}
		// A day is included, but to the end of today would be no limit at all.
		if strings.EqualFold(f.Until, "today") && c.since < start.UnixMicro() {
			until = start.Add(-time.Microsecond)
		}
		if until.Nanosecond() == 0 {
			until = until.Add(time.Second - time.Microsecond)
		}
		c.until = until.UnixMicro()
	}
	if c.since > c.until {
		return nil, badArgument("since (%s) is after until (%s); swap them", clip(f.Since), clip(f.Until))
	}
	return c, nil
}

func (c *criteria) needsTime() bool   { return c.Since != "" || c.Until != "" }
func (c *criteria) needsStatus() bool { return c.Failed || c.Exit.Known }

func (c *criteria) needsDir() bool {
	return c.Scope == "workspace" || c.Scope == "directory" || c.Scope == "" && c.Dir != ""
}

// admits judges all of a run but its time and its session.
func (c *criteria) admits(run *index.Context) bool {
	switch {
	case c.needsTime() && !run.Dated,
		c.Failed && (!run.Exited || run.Exit == 0),
		c.Exit.Known && (!run.Exited || int64(run.Exit) != c.Exit.Value),
		!c.admitsAuthor(run):
		return false
	}
	switch c.Scope {
	case "host": // a history file names no host, and is this machine's
		short := func(host string) string { name, _, _ := strings.Cut(host, "."); return name }
		return run.Host == "" || strings.EqualFold(short(run.Host), short(c.host))
	case "workspace":
		return c.here.inProject(run)
	case "directory":
		return c.here.is(run)
	}
	return !c.needsDir() || within(run.Dir, c.here.names)
}

func (c *criteria) admitsAuthor(run *index.Context) bool {
	switch strings.ToLower(c.Author) {
	case "":
		return true
	case timeline.User:
		return !run.Agent
	case "agent":
		return run.Agent
	}
	return strings.EqualFold(run.Author, c.Author) || run.Agent && namesAgent(c.Author, run.Author)
}

// namesAgent takes "claude" and "Claude Code" for claude-code.
func namesAgent(asked, name string) bool {
	return strings.HasPrefix(name+"-", strings.ToLower(strings.ReplaceAll(asked, " ", "-"))+"-")
}
