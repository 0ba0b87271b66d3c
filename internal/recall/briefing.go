package recall

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"nacre/internal/index"
	"nacre/internal/notes"
	"nacre/internal/project"
	"nacre/internal/source/terminal/pane"
	"nacre/internal/store/bulk"
	"nacre/internal/task"
	"nacre/internal/timeline"
)

// BriefingRequest asks where a project stands.
type BriefingRequest struct {
	Dir    string
	Since  string // only what others did after this
	Caller Caller
}

// Briefing is the answer. Its lists are newest first, or most used first.
type Briefing struct {
	Project, Branch, Commit string
	Since                   timeline.Optional // Unix milliseconds

	Running  []pane.Pane
	Commands []Usual
	Failures []OpenFailure
	Flaky    []Flaky
	Threads  []Thread
	Todos    []notes.Todo
	// With Since, the other commands that did more than look around, and the commits.
	Ran     []timeline.Run
	Commits []Commit

	MoreFailures, MoreRan bool
	Notes                 []string
}

// Usual is a command that builds, tests, lints or starts the project, with its last run.
type Usual struct {
	Role   task.Role
	Last   timeline.Run // with a commit from git's log, if its source named none
	Result Result
	// Changed are the files modified since then, newest first. It may lack some unless Checked.
	Changed []string
	Checked bool
	// FailedLater is another command in this role that has failed since this one passed.
	FailedLater *timeline.Run
}

// OpenFailure is the last run of some work that has not passed since.
type OpenFailure struct {
	timeline.Run
	Error []string
}

// Flaky is work that has passed and failed in turn with nothing done in between.
type Flaky struct {
	Failure        timeline.Run // the latest
	Runs, Failures int          // of its last few
}

// briefer makes one briefing.
type briefer struct {
	*tracer
	Briefing
	criteria *threadCriteria
	session  string     // the caller's
	lastRuns []*attempt // of Commands
}

// Brief tells what someone needs on arriving in a project.
func (m *Memory) Brief(request BriefingRequest) (found Briefing, err error) {
	c, err := ThreadFilter{Scope: "workspace", Dir: request.Dir, Since: request.Since, Caller: request.Caller}.resolve()
	if err != nil {
		return found, err
	}
	dir := c.here.names[0]
	// This worktree is read while the record is.
	deadline := time.Now().Add(briefingTreeTime)
	home := readTree(project.Find(dir), deadline)
	panes, paneErr := Panes(m.ingester.Dirs)
	remarks, err := m.lookAtOutput(true, func(v *view) error {
		return v.trace(func(t *tracer) error {
			t.treeDeadline, t.trees[project.Find(dir).Worktree] = deadline, home
			b := &briefer{tracer: t, criteria: c}
			b.locate(dir)
			b.addThreads()
			works := b.works()
			if info, err := os.Stat(dir); len(works) == 0 && (errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir()) {
				return badArgument("dir %q is not a directory; give a project's, or leave it out", clip(request.Dir))
			}
			b.addCommands(works)
			b.addFailures(works)
			b.addNews(works, dir)
			b.addPanes(panes, paneErr)
			b.addTodos(dir)
			b.addSourcesThatAreOff()
			// These wait for the worktree.
			b.addChanges()
			b.addFlaky(works)
			found = b.Briefing
			return nil
		})
	})
	found.Notes = append(found.Notes, remarks...)
	return found, err
}

func (b *briefer) locate(dir string) {
	here := project.Find(dir)
	branch, commit := here.Head()
	b.Project, b.Branch, b.Commit = b.ingester.Scrubber.Name(here.Worktree).String(), b.ingester.Scrubber.Name(branch).String(), commit
	if b.criteria.needsTime() {
		b.Since = timeline.Some(b.criteria.since / 1000)
	}
}

// isNews is true of every run, unless the question is what others did since some time.
func (b *briefer) isNews(a *attempt) bool {
	return !b.Since.Known || a.Start.Known && a.At >= b.criteria.since && (!a.Agent || b.session == "" || b.text(a.Session) != b.session)
}

func (b *briefer) addThreads() {
	const most, mostRead = 3, 2000
	if b.session = b.criteria.ThreadFilter.Caller.Session; b.long == nil {
		return
	}
	v, read := b.withThreads(b.long), 0
	if b.criteria.own = v.threadOf(b.criteria); b.criteria.own != 0 {
		b.session = v.thread(b.criteria.own).Session
	}
	pastReach := false
	stopsAt := func(outline bulk.Thread) bool {
		read++
		pastReach = read > mostRead || outline.Updated.Value*1000 < b.criteria.since
		return pastReach || b.criteria.keeps(outline)
	}
	for stored := range b.long.ThreadsWhere(stopsAt) {
		if pastReach {
			break
		} else if b.Threads = append(b.Threads, v.summary(stored)); len(b.Threads) == most {
			break
		}
	}
}

func (b *briefer) addPanes(panes []pane.Pane, err error) {
	if err != nil {
		b.Notes = append(b.Notes, fmt.Sprintf("what is running is left out: %v", err))
	}
	for _, p := range panes {
		busy := p.Status == pane.Working || p.Status == pane.Running || p.Status == pane.Dormant && len(p.Ports) > 0
		isNew := !b.Since.Known || p.Since.IsZero() || p.Since.UnixMilli() >= b.Since.Value
		if busy && isNew && !runsNacre(p.Command) && b.criteria.here.inProject(&index.Context{Dir: p.Dir, Project: p.Project}) {
			b.Running = append(b.Running, p)
		}
	}
	slices.SortStableFunc(b.Running, func(a, b pane.Pane) int { return min(len(b.Ports), 1) - min(len(a.Ports), 1) })
}

func (b *briefer) addTodos(dir string) {
	var todos []notes.Todo
	book, err := notes.Open(dir, b.ingester.Scrubber)
	if err == nil {
		todos, err = book.Todos()
	}
	if err != nil {
		b.Notes = append(b.Notes, fmt.Sprintf("TODOs are left out: %s", b.ingester.Scrubber.Output(err.Error())))
	}
	b.Todos = slices.DeleteFunc(todos, func(todo notes.Todo) bool {
		return todo.Status == notes.StatusDone || b.Since.Known && !todo.Created.IsZero() && todo.Created.Before(time.UnixMilli(b.Since.Value).Truncate(time.Second))
	})
}

func (b *briefer) addSourcesThatAreOff() {
	if !b.ingester.Config.Output.Enabled {
		b.Notes = append(b.Notes, "the user's error lines are left out, since "+errOutputOff.Error())
	}
	if !b.ingester.Config.Threads.Enabled {
		b.Notes = append(b.Notes, errThreadsOff.Error())
	}
}

// addNews lists what else was done since the time asked for.
func (b *briefer) addNews(works []*work, dir string) {
	const most, mostCommits = 8, 5
	if !b.Since.Known {
		return
	}
	for _, w := range works {
		if w.runs[0].At() < b.criteria.since {
			break
		} else if w.Idle {
			continue
		}
		for _, run := range w.runs {
			last := b.attemptAt(int64(run.Row))
			if !b.isNews(last) || last.Command == 0 {
				continue
			}
			if b.MoreRan = len(b.Ran) == most; !b.MoreRan && !b.mentions(last.ID) {
				b.Ran = append(b.Ran, b.runOf(last))
			}
			break
		}
		if b.MoreRan {
			break
		}
	}
	b.Commits, _ = b.shownMoves(b.reflog(dir).Between(project.Moment{Second: b.Since.Value / 1000}, project.Moment{Second: time.Now().Unix()}), mostCommits)
	slices.Reverse(b.Commits)
}

func (b *Briefing) mentions(id timeline.ID) bool {
	return slices.ContainsFunc(b.Commands, func(u Usual) bool { return u.Last.ID == id }) ||
		slices.ContainsFunc(b.Failures, func(f OpenFailure) bool { return f.ID == id })
}
