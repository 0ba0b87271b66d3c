package recall

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"nacre/internal/index"
	"nacre/internal/project"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/task"
	"nacre/internal/timeline"
)

// Interval is what is on record between two runs of the same work. Each list is oldest first.
type Interval struct {
	Steps     []timeline.Run // the commands that did more than look around
	Partial   bool           // there were more than these
	Reruns    int            // of the work itself
	Commits   []Commit
	Checkouts []Commit // of a commit that was already there
	Edits     []Remark // files that agents wrote
	Said      []Remark // by agents: the last before the second run, and the first after it
}

// Commit is a change of the commit that was checked out.
type Commit struct {
	Hash string
	What string // in git's words, if its log still has them
}

// Remark is a message of a thread, or for an edit the file's name.
type Remark struct {
	Thread  timeline.ID
	Message int
	Agent   string
	Text    string
	Change  []string // of an edit: its first lines, each after a - or a +
}

// Empty reports whether nothing was done, as far as the record shows.
func (i Interval) Empty() bool {
	return len(i.Steps)+len(i.Commits)+len(i.Checkouts)+len(i.Edits) == 0 && !i.Partial
}

func anyStep(*attempt) bool { return true }

func (t *tracer) interval(first, last *attempt, takesForeign func(*attempt) bool) Interval {
	steps, found := t.steps(first, last, takesForeign)
	for _, step := range steps {
		found.Steps = append(found.Steps, t.runOf(step))
	}
	found.Commits, found.Checkouts = t.commits(first, last)
	found.Edits, found.Said = t.remarks(first, last)
	return found
}

// steps keeps to the project and to the two runs' terminals. If those show nothing,
// it takes what was done elsewhere to the machine as a whole, such as a kill.
// A command outside the project must also suit takesForeign.
func (t *tracer) steps(first, last *attempt, takesForeign func(*attempt) bool) (steps []*attempt, found Interval) {
	const window, most, nearStart, hour = 100, 10, 4, 3600e6
	var elsewhere []store.Record
	seen := map[int64]bool{}
	gather := func(from, to *attempt) (reached bool) {
		for record := range t.onwards(from, to.At, window) {
			if record.Row == to.Row || seen[record.Row] {
				return true
			}
			seen[record.Row] = true
			if !t.inProjectOf(first, record) && (record.Session == 0 || record.Session != first.Session && record.Session != last.Session) {
				elsewhere = append(elsewhere, *record)
			} else if step := t.attemptOf(*record); step.sameDir(first) && step.Key() == first.Key() {
				found.Reruns++
			} else if !step.Idle && (t.inProjectOf(first, record) || takesForeign(step)) {
				steps = append(steps, step)
			}
		}
		return len(seen) == 0
	}
	found.Partial = !gather(first, last) && !gather(last, first)
	if len(steps) == 0 && last.At-first.At < hour {
		for _, record := range elsewhere {
			if step := t.attemptOf(record); record.Host == first.Host && step.IsMachineWide() && takesForeign(step) {
				steps = append(steps, step)
			}
		}
	}
	slices.SortFunc(steps, func(a, b *attempt) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Row, b.Row)) })
	// Those least likely to have mattered are the first to go.
	for _, expendable := range []func(i int) bool{
		func(i int) bool { return !t.inProjectOf(first, &steps[i].Record) && !steps[i].IsMachineWide() },
		func(i int) bool {
			return slices.ContainsFunc(steps[i+1:], func(later *attempt) bool { return later.Command == steps[i].Command })
		},
		func(i int) bool {
			return steps[i].Failed() || steps[i].Role() == task.Test || steps[i].Role() == task.Lint
		},
	} {
		for i := 0; len(steps) > most && i < len(steps); i++ {
			if expendable(i) {
				steps, found.Partial, i = slices.Delete(steps, i, i+1), true, i-1
			}
		}
	}
	if len(steps) > most {
		steps, found.Partial = slices.Delete(steps, nearStart, len(steps)-most+nearStart), true
	}
	return steps, found
}

// reflog gives nothing for a directory that is unknown, or is not to be recorded.
func (t *tracer) reflog(dir string) project.Reflog {
	if !filepath.IsAbs(dir) || t.ingester.Policy.IgnoresDir(dir) {
		return nil
	}
	found := project.Find(dir)
	log, known := t.reflogs[found.Worktree]
	if !known {
		log = found.Reflog()
		t.reflogs[found.Worktree] = log
	}
	return log
}

// commitOf asks git's log about a run whose source names no commit.
func (t *tracer) commitOf(a *attempt) string {
	if a.Commit != 0 || !a.Start.Known {
		return t.text(a.Commit)
	}
	return t.reflog(a.dir).CommitAt(a.Start.Value / 1000)
}

func (t *tracer) commits(first, last *attempt) (commits, checkouts []Commit) {
	const most = 5
	moment := func(a *attempt) project.Moment {
		return project.Moment{Second: a.Start.Value / 1000, Commit: t.text(a.Commit)}
	}
	from, to := moment(first), moment(last)
	var log project.Reflog
	if first.Start.Known && last.Start.Known {
		log = t.reflog(first.dir)
	}
	moves := log.Between(from, to)
	if expired := len(log) == 0 || log[0].Second > from.Second; expired && len(moves) == 0 && from.Commit != "" && to.Commit != "" && from.Commit != to.Commit {
		return []Commit{{Hash: to.Commit}}, nil
	}
	// What either run did itself is not between them.
	return t.shownMoves(slices.DeleteFunc(moves, func(move project.Move) bool {
		return move.Second == to.Second && last.RunsGit(move.Verb()) || move.Second <= first.ended().Unix() && !first.Failed() && first.RunsGit(move.Verb())
	}), most)
}

// shownMoves gives the last few of each kind.
func (t *tracer) shownMoves(moves project.Reflog, most int) (commits, checkouts []Commit) {
	for _, move := range slices.Backward(moves) {
		list := &commits
		if move.IsCheckout() {
			list = &checkouts
		}
		if len(*list) < most {
			*list = slices.Insert(*list, 0, Commit{move.To, t.ingester.Scrubber.Output(timeline.ValidText(move.What)).String()})
		}
	}
	return commits, checkouts
}

func (t *tracer) thread(id timeline.ID) bulk.Thread {
	return (&threadView{t.view, t.long, t.threads}).thread(id)
}

// remarks reads the threads that made either run, and any other that was at work in the project.
func (t *tracer) remarks(first, last *attempt) (edits, said []Remark) {
	const window, mostEdits, closingWithin = 150, 5, 4
	if t.long == nil || !first.Start.Known || !last.Start.Known {
		return nil, nil
	}
	opening, _ := t.long.MessageOfRun(first.Row)
	closing, _ := t.long.MessageOfRun(last.Row)
	here, read := place{tops: []string{cmp.Or(t.text(first.Project), first.dir)}}, 0
	var before bulk.Message
	for message := range t.long.MessagesBetween(last.At, first.At) {
		if read++; read > window {
			break
		}
		thread, own := t.thread(message.Thread), message.Thread == opening.Thread || message.Thread == closing.Thread
		switch {
		case message.Time.Value < first.Start.Value, message.Time.Value > last.Start.Value,
			message.Thread == opening.Thread && message.Number <= opening.Number, message.Thread == closing.Thread && message.Number >= closing.Number,
			!own && (first.dir == "" || !here.inProject(&index.Context{Dir: thread.Dir, Project: thread.Project})):
		case message.Role == AssistantRole && (before.Doc == 0 || message.Thread == closing.Thread && before.Thread != closing.Thread):
			before = message
		case message.Role == ToolRole && !message.Failed && isEdit(message.Tool) && len(edits) < mostEdits:
			edit := t.remark(message)
			if !slices.ContainsFunc(edits, func(other Remark) bool { return other.Text == edit.Text && slices.Equal(other.Change, edit.Change) }) {
				edits = slices.Insert(edits, 0, edit)
			}
		}
	}
	// An agent that only happened to be talking did not deal with it.
	if before.Doc != 0 && (before.Thread == opening.Thread || before.Thread == closing.Thread || len(edits) > 0 || t.ranSomething(before.Thread, first, last)) {
		said = append(said, t.remark(before))
	}
	for message := range t.long.MessagesFrom(closing.Thread, closing.Number+1) {
		if message.Role == UserRole || message.Number > closing.Number+closingWithin || t.resultOf(last) == Failed {
			break
		} else if message.Role == AssistantRole {
			return edits, append(said, t.remark(message))
		}
	}
	return edits, said
}

// ranSomething reports whether a thread ran a command between two runs.
func (t *tracer) ranSomething(id timeline.ID, first, last *attempt) bool {
	const window = 50
	session := t.FindText(store.NameRole, t.thread(id).Session)
	for record := range t.onwards(last, first.At, window) {
		if session != 0 && record.Session == session {
			return true
		}
	}
	return false
}

func (t *tracer) remark(message bulk.Message) Remark {
	shown := t.ingester.ShownMessage(t.long, message)
	remark := Remark{Thread: message.Thread, Message: message.Number, Agent: t.thread(message.Thread).Agent, Text: strings.TrimSpace(shown.Body)}
	if message.Role == ToolRole {
		remark.Text, remark.Change = strings.TrimSpace(editedFile(shown.Arguments)), editedLines(shown.Arguments)
	}
	return remark
}
