package tools

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"nacre/internal/notes"
	"nacre/internal/project"
	"nacre/internal/recall"
	"nacre/internal/source/terminal/pane"
	"nacre/internal/task"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

func projectBriefingTool() Tool {
	return Tool{
		Name: "project_briefing", Title: "Brief on a project", Effect: Reads,
		Description: "Call first in a project: what is running, how it is really built, tested and started, each one's last result and whether files changed since, open failures, threads, TODOs.",
		New:         func() Call { return &ProjectBriefing{} },
	}
}

// BriefingBytes is the most that a briefing takes.
const BriefingBytes = 3990

// ProjectBriefing is a call of project_briefing.
type ProjectBriefing struct{ recall.BriefingRequest }

// Params lists the arguments.
func (call *ProjectBriefing) Params() []Param {
	return []Param{
		{Name: "dir", Value: Text{&call.Dir}, Help: "Default: this project."},
		{Name: "since", Value: Text{&call.Since}, Help: "Only what the user and other agents did since: 2h, 3d, yesterday."},
	}
}

// SetCaller implements [CallerAware].
func (call *ProjectBriefing) SetCaller(caller recall.Caller) { call.Caller = caller }

// Run gives the answer as text.
func (call *ProjectBriefing) Run(_ context.Context, env *Env) (string, error) {
	found, err := env.Memory.Brief(call.BriefingRequest)
	if err != nil {
		return "", err
	}
	head, tail := dataNotice(), noteLines(found.Notes)
	return head + forModels().Briefing(found, BriefingBytes-len(head)-len(tail)) + tail, nil
}

// Briefing writes one, within a budget.
func (l Layout) Briefing(b recall.Briefing, budget int) string {
	facts := l.Facts
	l.Facts = func(run timeline.Run) string {
		run.Dir, run.Thread = relative(run.Dir, b.Project), 0
		return facts(run)
	}
	return l.fit(budget, func(r *report) {
		r.title("%s", strings.TrimSpace(field("project", b.Project)+field("branch", b.Branch)+field("commit", shortHash(b.Commit))))
		if b.Since.Known {
			r.line("Only what the user and other agents did since %s.", When(b.Since))
		}
		start := r.Len()
		section(r, "Running now:", b.Running, false, "; list_panes has them", func(p pane.Pane) {
			p.Dir, p.Command = relative(p.Dir, b.Project), visible.Cut(p.Command, r.room)
			r.line("%s", paneLine(p))
		})
		r.commands(b)
		section(r, "Failed, and not passed since:", b.Failures, b.MoreFailures, "; search the history for failed runs", func(failed recall.OpenFailure) {
			r.run("", failed.Run)
			r.errorLines("error:", failed.Error)
		})
		section(r, "Flaky, passing and failing with nothing done in between:", b.Flaky, false, "", func(flaky recall.Flaky) {
			r.line("%d of its last %d runs failed, the latest %s", flaky.Failures, flaky.Runs, r.Facts(flaky.Failure))
			r.quote(flaky.Failure.Command)
		})
		section(r, "Also run:", b.Ran, b.MoreRan, "; search the history with since", func(run timeline.Run) { r.run("", run) })
		if len(b.Commits) > 0 {
			r.commits("\n"+r.Title("Commits:"), b.Commits)
		}
		section(r, "Latest threads:", b.Threads, false, "; list_threads has them", func(thread recall.Thread) {
			r.line("[thread:%s] %s agent=%s messages=%d", thread.ID, When(thread.Updated), thread.Agent, thread.Length)
			if r.quote(firstLine(cmp.Or(thread.Title, thread.Goal))); thread.Reply != "" && r.items > 2 {
				r.line("last reply:")
				r.quote(firstLine(thread.Reply))
			}
		})
		section(r, "Open TODOs:", b.Todos, false, "; list_todos has them", func(todo notes.Todo) {
			r.line("%s status=%s", strings.TrimSpace(field("id", todo.ID)), todo.Status)
			r.quote(todo.Text)
		})
		if r.Len() == start && b.Since.Known {
			r.line("Nothing.")
		} else if r.Len() == start {
			r.line("Nothing is running here, and no build, test, failure, thread or TODO is on record.")
		}
	})
}

func section[T any](r *report, title string, items []T, more bool, rest string, write func(T)) {
	if len(items) > 0 {
		r.line("")
		r.title("%s", title)
		each(r, items, more, rest, write)
	}
}

// commands keeps one for each role, however little room there is.
func (r *report) commands(b recall.Briefing) {
	if len(b.Commands) > 0 {
		r.line("")
		r.title("Usual commands, each with its last run:")
	}
	for i, usual := range b.Commands {
		if r.items < 4 && i > 0 && b.Commands[i-1].Role == usual.Role {
			continue
		}
		result := string(usual.Result)
		if slices.ContainsFunc(b.Running, func(p pane.Pane) bool { return p.Run == usual.Last.ID }) {
			result = "running"
		} else if usual.FailedLater != nil {
			result += ", but a later one failed"
		}
		r.line("%s: %s %s%s", usual.Role, result, r.Facts(usual.Last), field("commit", shortHash(usual.Last.Commit)))
		switch r.quote(usual.Last.Command); {
		case usual.Role == task.Start:
		case len(usual.Changed) > 0 && usual.Checked:
			r.line("changed since: %s", r.fileList(usual.Changed))
		case len(usual.Changed) > 0:
			r.line("changed since: at least %s; the check did not finish", r.fileList(usual.Changed))
		case usual.Checked:
			r.line("no file has changed since")
		default:
			r.line("whether files have changed since is unknown: the check did not finish")
		}
		if usual.FailedLater != nil {
			r.run("failed later:", *usual.FailedLater)
		}
	}
}

// relative leaves out the top of the project.
func relative(dir, top string) string {
	if !project.Within(dir, top) {
		return dir
	}
	return strings.TrimPrefix(dir[len(top):], string(filepath.Separator))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
