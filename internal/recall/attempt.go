package recall

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"time"

	"nacre/internal/failure"
	"nacre/internal/index"
	"nacre/internal/project"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
	"nacre/internal/task"
	"nacre/internal/timeline"
)

// Result is how a run went, judged by its output where its exit status cannot tell.
type Result string

// The results.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	Stopped Result = "stopped" // by Ctrl-C, kill or timeout
	Unknown Result = "unknown"
)

// attempt is a run, with the work that it did and where.
type attempt struct {
	store.Record
	task.Task
	dir string // after any cd at its start
}

// tracer follows work along the timeline, for one question.
type tracer struct {
	*view
	long    *bulk.Tx // nil if there is no output or thread
	tasks   map[store.TextID]task.Task
	errors  map[int64]*failure.Error // by row
	reflogs map[string]project.Reflog
	threads map[timeline.ID]bulk.Thread
	trees   map[string]func() *tree // by worktree
	// reach is how many more runs may be read in full windows, which bounds the time that a stage of a question takes.
	reach        int
	treeDeadline time.Time // set when the first worktree is read
}

const fullReach = 1500

func (v *view) trace(question func(*tracer) error) error {
	t := &tracer{
		view: v, tasks: map[store.TextID]task.Task{}, errors: map[int64]*failure.Error{},
		reflogs: map[string]project.Reflog{}, threads: map[timeline.ID]bulk.Thread{}, trees: map[string]func() *tree{}, reach: fullReach,
	}
	if !bulk.Exists(v.ingester.Dirs) {
		return question(t)
	}
	return v.readBulk(func(long *bulk.Tx) error {
		t.long = long
		return question(t)
	})
}

func (t *tracer) attemptOf(record store.Record) *attempt {
	work, known := t.tasks[record.Command]
	if !known {
		work = task.Parse(t.text(record.Command))
		t.tasks[record.Command] = work
	}
	return &attempt{record, work, work.Dir(t.text(record.Dir))}
}

// attemptAt also knows a run that the store could not take yet.
func (t *tracer) attemptAt(row int64) *attempt {
	record := t.Record(row)
	run, unsaved := t.unsaved[row]
	if !unsaved {
		return t.attemptOf(record)
	}
	record.Row, record.ID, record.Outcome, record.At = row, run.ID, run.Outcome, cmp.Or(record.At, run.Start.Value*1000)
	record.Command = t.textID(store.CommandRole, run.Command)
	work := task.Parse(run.Command)
	return &attempt{record, work, work.Dir(run.Dir)}
}

func (t *tracer) runOf(a *attempt) timeline.Run {
	run, _ := t.run(a.Row)
	return run
}

// errorOf reads the error that a run printed, if any.
func (t *tracer) errorOf(a *attempt) *failure.Error {
	found := t.errors[a.Row]
	if found == nil {
		found = failure.Read(t.excerptOf(a))
		t.errors[a.Row] = found
	}
	return found
}

func (t *tracer) excerptOf(a *attempt) string {
	if t.long != nil {
		if output, stored := t.long.Output(a.ID); stored && (output.Lasting || a.At >= t.ingester.OutputHorizon()) && a.Output != timeline.Expired {
			return t.ingester.ShownExcerpt(t.long, output)
		}
	}
	if captured, _ := t.capturedOutput(a.Row); captured != nil { // storing it reports a failure
		return failure.Excerpt(fulltext.Whole(captured.text))
	}
	return ""
}

func (t *tracer) hasOutput(a *attempt) bool {
	_, captured := t.captures()[a.Row]
	return captured || a.Output == timeline.Kept || a.Output == timeline.Textless
}

func wasStopped(exit int64) bool {
	const timeout, signalled, hangUp, interrupt, terminate, suspend, suspendOnBSD = 124, 128, 1, 2, 15, 20, 18
	return exit == timeout || slices.Contains([]int64{hangUp, interrupt, terminate, suspend, suspendOnBSD}, exit-signalled)
}

func (t *tracer) resultOf(a *attempt) Result {
	switch {
	case wasStopped(a.Exit.Value):
		return Stopped
	case a.Failed() && (!a.Masked || a.Output != timeline.Textless): // a filter fails when it finds nothing
		return Failed
	case a.Exit == timeline.Some(0) && !a.Masked:
		return Passed
	case !a.Idle && t.hasOutput(a) && (a.Exit.Known || a.Kinds.Has(timeline.Transcript)) && t.errorOf(a).Certain():
		return Failed
	case a.Exit == timeline.Some(0) && t.hasOutput(a):
		return Passed
	}
	return Unknown
}

// isFailure leaves out a look that only answered no, and nacre's own complaints.
func (t *tracer) isFailure(a *attempt) bool {
	switch {
	case t.resultOf(a) != Failed:
		return false
	case !a.Idle:
		return true
	case a.Output == timeline.Textless, runsNacre(t.runOf(a).Command):
		return false
	}
	return !a.Answers(a.Exit.Value) || t.errorOf(a).FromTool()
}

// sameDir lets two unknown directories be the same.
func (a *attempt) sameDir(other *attempt) bool { return a.dir == other.dir }

// inProjectOf judges a run without reading its command.
func (t *tracer) inProjectOf(a *attempt, other *store.Record) bool {
	if other.Dir == a.Record.Dir || other.Project != 0 && other.Project == a.Project {
		return true
	}
	dir := t.text(other.Dir)
	return a.dir != "" && project.Within(dir, a.dir) || a.Project != 0 && project.Within(dir, t.text(a.Project))
}

// onwards yields up to so many runs from just after one, towards a place on the timeline that may lie behind it.
func (t *tracer) onwards(a *attempt, to int64, most int) iter.Seq[*store.Record] {
	const leastWindow = 12
	most = max(min(most, t.reach), min(most, leastWindow))
	return func(yield func(*store.Record) bool) {
		for record := range t.Between(a.At, to) {
			if record.At == a.At && (record.Row == a.Row || record.Row < a.Row == (to >= a.At)) {
				continue
			}
			if t.reach, most = t.reach-1, most-1; most < 0 || !yield(&record) {
				return
			}
		}
	}
}

// repeats yields the other runs of a's very command in its directory, from the
// nearest on, either the later or the earlier. It asks the index, so distance costs nothing.
func (t *tracer) repeats(a *attempt, later bool) iter.Seq2[index.Run, index.Context] {
	const most = 20_000
	return func(yield func(index.Run, index.Context) bool) {
		var command index.Command
		if !t.index.Find(a.Command, &command) {
			return
		}
		var sides [2][]index.Run
		for i, runs := range command.Runs {
			split := sort.Search(len(runs), func(i int) bool {
				return cmp.Or(cmp.Compare(runs[i].At(), a.At), cmp.Compare(int64(runs[i].Row), a.Row)) < 0
			})
			if sides[i] = runs[split:]; later {
				sides[i] = runs[:split]
			}
		}
		dir := t.Text(a.Record.Dir)
		for n := 0; n < most && len(sides[0])+len(sides[1]) > 0; n++ {
			run := takeNearest(&sides, later)
			if context := t.index.Context(run.Context); context.Dir == dir && int64(run.Row) != a.Row && !yield(run, context) {
				return
			}
		}
	}
}

// takeNearest takes from two lists, each newest first, the oldest run or else the newest.
func takeNearest(lists *[2][]index.Run, oldest bool) index.Run {
	end := func(runs []index.Run) index.Run {
		if oldest {
			return runs[len(runs)-1]
		}
		return runs[0]
	}
	from := &lists[0]
	if len(lists[0]) == 0 || len(lists[1]) > 0 && index.NewestFirst(end(lists[1]), end(lists[0])) > 0 == oldest {
		from = &lists[1]
	}
	run := end(*from)
	if oldest {
		*from = (*from)[:len(*from)-1]
	} else {
		*from = (*from)[1:]
	}
	return run
}

// passingRepeat gives the nearest of those that passed, or nil.
func (t *tracer) passingRepeat(a *attempt, later bool) *attempt {
	const mostRead = 5
	read := 0
	for run, context := range t.repeats(a, later) {
		if !context.Exited || context.Exit != 0 {
			continue
		}
		if other := t.attemptAt(int64(run.Row)); other.Command != 0 && t.resultOf(other) == Passed {
			return other
		} else if read++; read == mostRead {
			break
		}
	}
	return nil
}
