package recall

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"nacre/internal/index"
	"nacre/internal/source/agent"
	"nacre/internal/store/bulk"
	"nacre/internal/timeline"
)

// Thread is a conversation with a coding agent.
type Thread struct {
	bulk.ThreadFacts
	bulk.ThreadTexts[string]
	Length int // the number of its last message
	// Goal is what the user first asked, and Reply what the agent last said. Only a list has them.
	Goal, Reply string
}

// Caller names the thread from which an agent is asking.
type Caller struct {
	Session string // the agent's own id for it
	// Unsure says that the agent names none, or can have gone on to another since it named this one.
	Unsure bool
}

// CallerInEnvironment gives the thread of the agent that started this process, if it names one.
func CallerInEnvironment() Caller {
	for _, variable := range []string{"CODEX_THREAD_ID", "COPILOT_AGENT_SESSION_ID", "GROK_SESSION_ID", "OPENCODE_SESSION_ID", "PI_SESSION_ID"} {
		if session := os.Getenv(variable); session != "" {
			return Caller{Session: session}
		}
	}
	session := os.Getenv("CLAUDE_CODE_SESSION_ID")
	return Caller{Session: session, Unsure: session != ""} // its /clear and /resume restart no server
}

// ThreadFilter narrows a question to some threads. The zero value keeps all but subagents'.
type ThreadFilter struct {
	Agent        string
	Author       string // as for runs; Agent takes its place
	Scope, Dir   string
	Since, Until string
	Caller       Caller
	All          bool // keep the caller's own thread and subagents'
}

// ThreadScopes are the values of ThreadFilter.Scope.
func ThreadScopes() []string { return []string{"global", "workspace", "directory"} }

// threadCriteria is a ThreadFilter, checked and made ready.
type threadCriteria struct {
	*criteria
	ThreadFilter ThreadFilter
	own          timeline.ID
}

func (f ThreadFilter) resolve() (*threadCriteria, error) {
	if f.Scope == "host" { // every thread is this machine's
		f.Scope = "global"
	}
	if err := checkChoice("scope", f.Scope, ThreadScopes()); err != nil {
		return nil, err
	}
	if f.Agent != "" && !slices.ContainsFunc(agent.Names(), func(name string) bool { return namesAgent(f.Agent, name) }) {
		_, unknown := agent.Find(f.Agent)
		return nil, ArgumentError{unknown}
	}
	c, err := Filter{Scope: f.Scope, Dir: f.Dir, Author: cmp.Or(f.Agent, f.Author), Since: f.Since, Until: f.Until}.resolve(time.Now())
	return &threadCriteria{criteria: c, ThreadFilter: f}, err
}

// admitsThread judges where a thread was held, by whom, and whether any of it lies in the time asked for.
func (c *criteria) admitsThread(thread bulk.Thread) bool {
	context := index.ContextOf(timeline.Run{
		Agent: true, Outcome: timeline.Outcome{Start: thread.Updated},
		Details: timeline.Details[string]{Dir: thread.Dir, Project: thread.Project, Author: thread.Agent},
	})
	return c.admits(&context) && c.since <= thread.Updated.Value*1000 && thread.Started.Value*1000 <= c.until
}

func (c *criteria) admitsMoment(moment timeline.Optional) bool {
	return !c.needsTime() || moment.Known && c.since <= moment.Value*1000 && moment.Value*1000 <= c.until
}

func (c *threadCriteria) keeps(thread bulk.Thread) bool {
	return c.admitsThread(thread) && (c.ThreadFilter.All || !thread.Subagent && thread.ID != c.own)
}

// threadView is a view with the store of long text open.
type threadView struct {
	*view
	long    *bulk.Tx
	threads map[timeline.ID]bulk.Thread
}

func (v *view) withThreads(long *bulk.Tx) *threadView {
	return &threadView{v, long, map[timeline.ID]bulk.Thread{}}
}

var errThreadsOff = errors.New("keeping agents' threads is off; to turn it on, the user runs: nacre config enable threads")

// lookAtThreads also serves what was kept before threads were turned off.
func (m *Memory) lookAtThreads(c *threadCriteria, question func(*threadView) error) ([]string, error) {
	return m.lookAtOutput(true, func(v *view) error {
		off, answered := !v.ingester.Config.Threads.Enabled, false
		err := v.readBulk(func(long *bulk.Tx) error {
			if answered = !off || long.HasThreads(); !answered {
				return nil
			}
			tv := v.withThreads(long)
			c.own = tv.threadOf(c)
			return question(tv)
		})
		switch {
		case err == nil && !answered && off:
			return errThreadsOff
		case off:
			v.notes = append(v.notes, errThreadsOff.Error())
		}
		return err
	})
}

func (v *threadView) thread(id timeline.ID) bulk.Thread {
	thread, known := v.threads[id]
	if !known {
		thread = v.long.Thread(id)
		v.threads[id] = thread
	}
	return thread
}

func (v *threadView) shown(stored bulk.Thread) Thread {
	stored = v.ingester.ShownThread(stored)
	return Thread{ThreadFacts: stored.ThreadFacts, ThreadTexts: stored.ThreadTexts, Length: stored.Length}
}

// threadOf finds the caller's thread. If its name is stale or missing, it is the one here that has just called us.
func (v *threadView) threadOf(c *threadCriteria) timeline.ID {
	caller := c.ThreadFilter.Caller
	var named bulk.Thread
	if caller.Session != "" {
		for thread := range v.long.ThreadsWithSession(caller.Session) {
			if thread.Session == caller.Session {
				named = thread
			}
		}
	}
	if !caller.Unsure || v.justCalledUs(named) {
		return named.ID
	}
	dir, _ := os.Getwd() // agents start a server where they were started
	for thread := range v.long.Outlines() {
		if thread.Updated.Value < max(named.Updated.Value, time.Now().Add(-justNow).UnixMilli()) {
			break
		}
		if thread.Agent == cmp.Or(named.Agent, thread.Agent) && !thread.Subagent && thread.Dir == cmp.Or(named.Dir, dir) && v.justCalledUs(thread) {
			return thread.ID
		}
	}
	return named.ID
}

// justNow allows for the user to approve a call.
const justNow = 5 * time.Minute

func (v *threadView) justCalledUs(thread bulk.Thread) bool {
	for last := range v.long.MessagesBack(thread.ID) {
		return callsUs(last) && time.Since(time.UnixMilli(last.Time.Value)) < justNow
	}
	return false
}

func callsUs(message bulk.Message) bool { return strings.Contains(message.Tool, "nacre") }

// threadsNamed gives up to two threads whose id, ours or the agent's own, starts with prefix.
func (v *threadView) threadsNamed(prefix string) (found []bulk.Thread) {
	const shortestSession = 8
	add := func(thread bulk.Thread) bool {
		found = append(found, thread)
		return len(found) < 2
	}
	if low, high, ok := timeline.IDRange(prefix); ok {
		v.long.ThreadsWithID(low, high)(add)
	}
	if found == nil && prefix != "" {
		for thread := range v.long.ThreadsWithSession(prefix) {
			if thread.Session == prefix {
				return []bulk.Thread{thread}
			} else if len(prefix) < shortestSession || !add(thread) {
				break
			}
		}
	}
	return found
}

// threadByID also takes "latest": the last to change in this project, or failing that anywhere.
func (v *threadView) threadByID(id string, c *threadCriteria) (latest bulk.Thread, err error) {
	if id = strings.TrimSpace(id); id != "" && !strings.EqualFold(id, "latest") {
		switch found := v.threadsNamed(id); len(found) {
		case 0:
			return latest, fmt.Errorf("no thread has the id %q; a list or a search of threads gives them", clip(id))
		case 1:
			return found[0], nil
		}
		return latest, fmt.Errorf("several threads' ids start with %s; give more of it", clip(id))
	}
	isHere := func(thread bulk.Thread) bool {
		return c.here.inProject(&index.Context{Dir: thread.Dir, Project: thread.Project})
	}
	for thread := range v.long.ThreadsWhere(func(thread bulk.Thread) bool { return (latest.ID == 0 || isHere(thread)) && c.keeps(thread) }) {
		if latest = thread; isHere(thread) {
			return thread, nil
		}
	}
	if latest.ID == 0 {
		return latest, errors.New(strings.Join(append([]string{"no other thread is on record; to see which agents are read, run: nacre doctor"}, v.notes...), "; "))
	}
	v.notes = append(v.notes, "this project has no other thread, so this is the latest of any project")
	return latest, nil
}

// ThreadList asks for threads, the last to change first.
type ThreadList struct {
	ThreadFilter
	Limit  int // zero for no limit
	Cursor string
}

// ThreadsPage is one page of them. The cursor after any is [CursorAfter] its place.
type ThreadsPage struct {
	Threads []Thread
	First   int // how many came before this page
	More    bool
	Notes   []string
}

// CursorAfter is the cursor that skips so many threads or passages.
func CursorAfter(count int) string { return "t" + strconv.Itoa(count) }

func parsePage(limit int, cursor string) (first, end int, err error) {
	const all = 1 << 30
	if limit < 0 {
		return 0, 0, badArgument("limit cannot be negative")
	}
	if cursor != "" {
		digits, ours := strings.CutPrefix(cursor, "t")
		if first, err = strconv.Atoi(digits); !ours || err != nil || first < 0 || first >= all {
			return 0, 0, badArgument("cursor %q is not from this tool; pass the one that the last page gave, or leave it out", clip(cursor))
		}
	}
	return first, first + min(cmp.Or(limit, all), all), nil
}

// Threads lists conversations, each with its goal and its last reply.
func (m *Memory) Threads(request ThreadList) (page ThreadsPage, err error) {
	c, err := request.resolve()
	if err != nil {
		return page, err
	}
	first, end, err := parsePage(request.Limit, request.Cursor)
	if err != nil {
		return page, err
	}
	notes, err := m.lookAtThreads(c, func(v *threadView) error {
		page = ThreadsPage{First: first}
		place := 0
		for stored := range v.long.ThreadsWhere(c.keeps) {
			if page.More = place == end; page.More {
				break
			}
			if place++; place > first {
				page.Threads = append(page.Threads, v.summary(stored))
			}
		}
		return nil
	})
	page.Notes = notes
	return page, err
}

func (v *threadView) summary(stored bulk.Thread) Thread {
	thread := v.shown(stored)
	if goal := firstWithRole(v.long.MessagesFrom(stored.ID, 1), UserRole); goal.Doc != 0 {
		thread.Goal = v.ingester.ShownMessage(v.long, goal).Body
	}
	if reply := firstWithRole(v.long.MessagesBack(stored.ID), AssistantRole); reply.Doc != 0 {
		thread.Reply = v.ingester.ShownMessage(v.long, reply).Body
	}
	return thread
}

// withOrigin names the message that made a run.
func (v *view) withOrigin(row int64, run timeline.Run) timeline.Run {
	if run.InThread {
		_ = v.readBulk(func(long *bulk.Tx) error { // the run is worth showing without it
			if message, id := long.MessageOfRun(row); id == run.ID {
				run.Thread, run.Message = message.Thread, message.Number
			}
			return nil
		})
	}
	return run
}
