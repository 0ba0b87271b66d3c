package recall

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"nacre/internal/index"
	"nacre/internal/project"
	"nacre/internal/task"
	"nacre/internal/timeline"
)

// addCommands picks for each role the work that has succeeded most, lately.
func (b *briefer) addCommands(works []*work) {
	const most = 2
	type rated struct {
		*work
		use float64
	}
	byRole := map[task.Role][]rated{}
	for _, w := range works {
		if role := w.Role(); role != "" {
			byRole[role] = append(byRole[role], rated{w, b.use(w, works[0].runs[0].At())})
		}
	}
	for _, role := range task.Roles() {
		rivals := byRole[role]
		slices.SortStableFunc(rivals, func(a, b rated) int { return cmp.Compare(b.use, a.use) })
		for _, w := range rivals[:min(most, len(rivals))] {
			last := b.attemptAt(int64(w.runs[0].Row))
			if w.use == 0 || w.use < rivals[0].use/4 || last.Command == 0 || !b.isNews(last) {
				continue
			}
			usual := Usual{Role: role, Last: b.runOf(last), Result: b.resultOf(last)}
			usual.Last.Commit = b.commitOf(last)
			if usual.Result == Passed {
				usual.FailedLater = b.laterFailure(last, works)
			}
			b.Commands, b.lastRuns = append(b.Commands, usual), append(b.lastRuns, last)
		}
	}
}

func (b *briefer) addChanges() {
	for i := range b.Commands {
		if usual := &b.Commands[i]; usual.Role != task.Start {
			usual.Changed, usual.Checked = b.changedSince(b.lastRuns[i], usual.Role)
		}
	}
}

// laterFailure finds other work in the same role that has failed since a pass, and not passed again.
func (b *briefer) laterFailure(pass *attempt, works []*work) *timeline.Run {
	const mostFollowed = 5
	followed := 0
	for _, w := range works {
		if w.runs[0].At() <= pass.At || followed == mostFollowed {
			break
		} else if w.Role() != pass.Role() {
			continue
		}
		if last := b.lastIfFailed(w); last != nil {
			if followed++; b.isOpen(last, works) {
				return new(b.runOf(last))
			}
		}
	}
	return nil
}

// use is zero for work that has only ever failed.
func (b *briefer) use(w *work, now int64) (use float64) {
	const halfLife = float64(30 * 24 * time.Hour / time.Microsecond)
	worked := false
	for _, run := range w.runs {
		weight := math.Exp2(max(float64(run.At()-now)/halfLife, -20))
		if exit := int64(b.index.Context(run.Context).Exit); exit == 0 || wasStopped(exit) {
			use, worked = use+weight, true
		} else {
			use += weight / 4
		}
	}
	if !worked {
		return 0
	}
	return use
}

// treeOf reads no more than two worktrees, since each takes time.
func (b *briefer) treeOf(dir string) *tree {
	found := project.Find(dir)
	if !found.IsRepository() {
		found = project.Find(b.criteria.here.names[0])
	}
	if !project.Within(dir, found.Worktree) || b.trees[found.Worktree] == nil && len(b.trees) == 2 {
		return &tree{}
	}
	return b.worktree(found)
}

// changedSince counts an edit made while the tests ran, but not what a build wrote.
func (b *briefer) changedSince(a *attempt, role task.Role) (paths []string, checked bool) {
	if !a.Start.Known {
		return nil, false
	}
	since, found := a.ended(), b.treeOf(a.dir)
	for _, change := range found.after(a.Started()) {
		if change.Time.After(since) || role != task.Build && !strings.HasSuffix(change.Path, "/") {
			paths = append(paths, change.Path)
		}
	}
	return b.shownPaths(paths), found.complete
}

func (b *briefer) addFailures(works []*work) {
	const most, mostFollowed, lately = 5, 20, 10
	followed := 0
	for i, w := range works {
		if w.runs[0].At() < b.criteria.since || followed == mostFollowed {
			return
		}
		// Nobody goes back to make a look or a stray word pass, so those are soon old news.
		if i >= lately && (w.Idle || len(w.runs) == 1 && w.Role() == "" && b.index.Context(w.runs[0].Context).Exit == notFound) {
			continue
		}
		last := b.lastIfFailed(w)
		if last == nil || !b.isNews(last) || last.Idle && !b.errorOf(last).Found() {
			continue
		}
		if followed++; !b.isOpen(last, works) {
			continue
		}
		if b.MoreFailures = len(b.Failures) == most; b.MoreFailures {
			return
		}
		b.Failures = append(b.Failures, OpenFailure{b.runOf(last), b.errorOf(last).Lines()})
	}
}

// lastIfFailed gives the work's last run, or nil unless that failed.
func (b *briefer) lastIfFailed(w *work) *attempt {
	context := b.index.Context(w.runs[0].Context)
	if context.Exit == 0 && !w.Masked && !context.Agent || wasStopped(int64(context.Exit)) {
		return nil
	}
	if last := b.attemptAt(int64(w.runs[0].Row)); last.Command != 0 && b.isFailure(last) {
		return last
	}
	return nil
}

// isOpen reports whether a failure still wants a fix.
func (b *briefer) isOpen(failed *attempt, works []*work) bool {
	if failed.Exit.Value == notFound {
		var found []task.Task
		for _, w := range works {
			if b.index.Context(w.runs[0].Context).Exit != notFound {
				found = append(found, w.Task)
			}
		}
		if failed.Misspells(found) {
			return false
		}
	}
	return b.follow(failed, nil).pass == nil && !b.isCoveredByPass(failed, works)
}

// isCoveredByPass reports whether the same work, or a run of more tests than it, has passed at any distance since.
func (b *briefer) isCoveredByPass(failed *attempt, works []*work) bool {
	for _, w := range works {
		if w.runs[0].At() <= failed.At {
			break
		}
		if w.dir == failed.dir && (w.Does(failed.Task) || w.Widens(failed.Task)) && b.resultOf(b.attemptAt(int64(w.runs[0].Row))) == Passed {
			return true
		}
	}
	return false
}

func (b *briefer) addFlaky(works []*work) {
	const most, mostChecked, lastFew = 2, 6, 12
	checked := 0
	b.reach = fullReach
	for _, w := range works {
		runs, turns := w.runs[:min(lastFew, len(w.runs))], 0
		for i := 1; i < len(runs); i++ {
			if b.index.Context(runs[i].Context).Exit == 0 != (b.index.Context(runs[i-1].Context).Exit == 0) {
				turns++
			}
		}
		if turns < 2 || w.Idle {
			continue
		}
		if flaky, found := b.judgeFlaky(runs); found {
			b.Flaky = append(b.Flaky, flaky)
		}
		if checked++; checked == mostChecked || len(b.Flaky) == most {
			return
		}
	}
}

// judgeFlaky counts the turns between passing and failing that nothing accounts for. An editor
// leaves no record but each file's last change, so before that it takes more turns, and one error.
func (b *briefer) judgeFlaky(runs []index.Run) (flaky Flaky, found bool) {
	const certainTurns, likelyTurns = 2, 3
	var newer, latestFailure *attempt
	certain, likely, oneError := 0, 0, true
	for _, run := range runs {
		a := b.attemptAt(int64(run.Row))
		result := b.resultOf(a)
		if a.Command == 0 || result != Passed && result != Failed {
			continue
		}
		if flaky.Runs++; result == Failed {
			flaky.Failures, latestFailure = flaky.Failures+1, cmp.Or(latestFailure, a)
			oneError = oneError && (!b.errorOf(a).Found() || b.errorOf(a).Likeness(b.errorOf(latestFailure)) > 0)
		}
		if newer != nil && b.resultOf(newer) != result && slices.Equal(a.Prefixes, newer.Prefixes) {
			tree := b.treeOf(a.dir)
			since := tree.after(a.ended())
			if len(since) == len(tree.after(newer.Started())) && b.onlyChecksBetween(a, newer) {
				if likely++; len(since) == 0 && tree.complete && a.Start.Known {
					certain++
				}
			}
		}
		newer = a
	}
	if certain < certainTurns && (likely < likelyTurns || !oneError) || !b.isNews(latestFailure) {
		return flaky, false
	}
	flaky.Failure = b.runOf(latestFailure)
	return flaky, true
}

// onlyChecksBetween reports whether nothing but builds, tests and lints is on record between two runs.
func (b *briefer) onlyChecksBetween(first, last *attempt) bool {
	steps, between := b.steps(first, last, anyStep)
	if between.Partial || slices.ContainsFunc(steps, func(step *attempt) bool { return step.Role() == "" || step.Role() == task.Start }) {
		return false
	}
	edits, _ := b.remarks(first, last)
	commits, checkouts := b.commits(first, last)
	return len(edits)+len(commits)+len(checkouts) == 0
}
