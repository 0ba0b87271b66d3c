package tools

import (
	"context"
	"fmt"

	"nacre/internal/recall"
	"nacre/internal/visible"
)

func findFixTool() Tool {
	return Tool{
		Name: "find_fix", Title: "Find how an error was fixed", Effect: Reads,
		Description: "How the same error was fixed before, by the user or any agent. Use it once you have seen an error, before debugging. Default: this project's last failure.",
		New:         func() Call { return &FindFix{} },
	}
}

// FindFix is a call of find_fix.
type FindFix struct{ recall.FixRequest }

// Params lists the arguments.
func (call *FindFix) Params() []Param {
	return []Param{
		{Name: "error", Value: Text{&call.Error}, Help: "Its text, as printed."},
		{Name: "id", Value: Text{&call.ID}, Help: "Or a failed run's id."},
	}
}

// Run gives the answer as text.
func (call *FindFix) Run(_ context.Context, env *Env) (string, error) {
	found, err := env.Memory.FindFix(call.FixRequest)
	if err != nil {
		return "", err
	}
	head := noteLines(found.Notes) + dataNotice() + "\n"
	return head + forModels().Fixes(found, Budget-len(head)), nil
}

// Fixes writes what was found, within a budget.
func (l Layout) Fixes(found recall.Fixes, budget int) string {
	return l.fit(budget, func(r *report) {
		if found.Run != nil {
			r.run("Asked about", *found.Run)
		}
		if r.errorLines("The error:", found.Error); found.Passed != nil {
			r.line("That command has since been run without it: %s", r.Facts(*found.Passed))
		}
		switch {
		case len(found.Matches) == 0 && found.ByCommand:
			r.line("No error of this run is on record, and its command has not failed this way before.")
		case len(found.Matches) == 0:
			r.line("No earlier failure has this error.")
		case found.ByCommand:
			r.line("Without captured output to compare, these match only on the command and its exit status. That is weaker: the error may have been another.")
		}
		for i, fix := range found.Matches[:min(len(found.Matches), max(3, r.items))] {
			r.line("")
			r.title("%d. %s", i+1, Verdict(fix))
			r.fix(fix)
		}
	})
}

// Verdict says in a sentence what came of a failure.
func Verdict(fix recall.Fix) string {
	verdict := "Fixed"
	switch {
	case fix.Ending == recall.NeverPassed && fix.Times > 1:
		return fmt.Sprintf("Never fixed, in any of %d cases: the command has not passed there since.", fix.Times)
	case fix.Ending == recall.NeverPassed:
		return "Never fixed: the command has not passed there since."
	case fix.Ending == recall.RanOn:
		verdict = "Probably fixed: the next run went on without the error"
	case fix.Ending == recall.PassedAs && fix.Pass.Command == fix.Failure.Command:
		verdict = "Passed in another directory"
	case fix.Ending == recall.PassedAs:
		verdict = "Passed with the command changed"
	case fix.Empty() && len(fix.Files) > 0:
		verdict = "Passed after files were changed outside the terminal"
	case fix.Unrecorded:
		verdict = "Fixed, perhaps by a file changed outside the terminal rather than by these commands"
	case fix.Empty():
		verdict = "Passed with nothing in between: it is flaky, or a file was edited outside the terminal"
	}
	if fix.Times > 1 {
		verdict += "; the same happened " + visible.Count(fix.Times, "time")
	}
	return verdict + "."
}

func (r *report) fix(fix recall.Fix) {
	r.run("Failed", fix.Failure)
	r.errorLines("with:", fix.Error)
	for _, differs := range fix.Differences {
		r.line("Not quite the same error: that one has %.80q where this one has %.80q.", differs.Theirs, differs.Ours)
	}
	if len(fix.Tried) > 0 {
		r.line("Tried before that run, and not enough:")
		r.steps(fix.Tried, fix.Failure.Dir, false)
	}
	if fix.Ending == recall.NeverPassed {
		return
	}
	r.interval(fix.Interval, fix.Failure.Dir)
	if r.modified(fix.Modified); fix.FilesUnsure && fix.Ending != recall.PassedAs && len(fix.Edits) == 0 && !fix.Empty() {
		r.line("Whether any other file was edited in between can no longer be told.")
	}
	if fix.Reruns > 0 {
		r.line("It was run %s more before it passed.", visible.Count(fix.Reruns, "time"))
	}
	for _, said := range fix.Said {
		r.line("Said by %s, %s:", said.Agent, remarkPlace(said))
		r.quote(said.Text)
	}
	if fix.Ending == recall.RanOn {
		r.run("Ran", fix.Pass)
	} else {
		r.run("Passed", fix.Pass)
	}
}
