package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"nacre/internal/recall"
	"nacre/internal/timeline"
)

func searchThreadsTool() Tool {
	return Tool{
		Name: "search_threads", Title: "Search agents' threads", Effect: Reads,
		Description: "Search past conversations with any coding agent, tool results included. Use it for: what was decided, tried or said.",
		New:         func() Call { return NewSearchThreads() },
	}
}

func listThreadsTool() Tool {
	return Tool{
		Name: "list_threads", Title: "List agents' threads", Effect: Reads,
		Description: "List coding agents' conversations, newest first, each with its goal and last reply.",
		New:         func() Call { return NewListThreads() },
	}
}

// CallerAware is a Call that leaves out the thread from which it is made.
type CallerAware interface {
	SetCaller(recall.Caller)
}

// CallerOf gives the thread that a request's _meta names, or else the environment.
func CallerOf(meta map[string]any) recall.Caller {
	for _, key := range []string{"threadId", "ai.opencode/sessionID"} {
		if session, _ := meta[key].(string); session != "" {
			return recall.Caller{Session: session}
		}
	}
	caller := recall.CallerInEnvironment()
	caller.Unsure = caller.Unsure || caller.Session == ""
	return caller
}

const defaultThreads = 10

func threadParams(filter *recall.ThreadFilter, limit *int, cursor *string) []Param {
	return slices.Concat([]Param{
		{Name: "agent", Value: Text{&filter.Agent}, Help: "Such as claude-code or codex."},
		{Name: "author", Value: Text{&filter.Author}, Help: "Like agent.", Unlisted: true},
		{Name: "scope", Value: Text{&filter.Scope}, Help: "Default global; workspace is dir's project."},
		{Name: "dir", Value: Text{&filter.Dir}, Help: "In or below it."},
		{Name: "since", Value: Text{&filter.Since}, Help: "As 2026-01-31, 2h, 3d, 2w or yesterday."},
		{Name: "until", Value: Text{&filter.Until}, Help: "Like since."},
		{Name: "all", Value: Switch{&filter.All}, Help: "Also this conversation, and subagents'."},
	}, PageParams(limit, cursor, defaultThreads))
}

// originFields lead from a run to its message.
func originFields(run timeline.Run) string {
	if run.Thread == 0 {
		return ""
	}
	return fmt.Sprintf(" thread=%s message=%d", run.Thread, run.Message)
}

// Kinship says which thread another was forked from or works for, if any.
func Kinship(thread recall.Thread) string {
	switch {
	case thread.Subagent && thread.Parent == 0:
		return "subagent"
	case thread.Subagent:
		return "subagent of " + thread.Parent.String()
	case thread.Parent != 0:
		return "forked from " + thread.Parent.String()
	}
	return ""
}

func threadHeading(thread recall.Thread) string {
	line := fmt.Sprintf("[thread:%s] %s agent=%s messages=%d", thread.ID, When(thread.Updated), thread.Agent, thread.Length) +
		field("dir", thread.Dir) + field("branch", thread.Branch) + field("model", thread.Model) + field("title", thread.Title)
	if kinship := Kinship(thread); kinship != "" {
		line += " (" + kinship + ")"
	}
	return line + "\n"
}

// excerpt quotes the start of a text, and marks a cut.
func excerpt(text string, room int) string {
	text = strings.TrimSpace(text)
	block, used := quoted(text, room)
	if used < len(text) {
		block += "(cut)\n"
	}
	return block
}

// threadsPage joins as many entries as fit, and says how to get the rest.
func threadsPage(tool, head string, entries []string, first int, more bool, limit int) string {
	const roomForEnd = 200
	room := Budget - roomForEnd
	if limit > defaultThreads {
		room = MaxResult - roomForEnd
	}
	text, shown := head, 0
	for ; shown < len(entries) && (shown == 0 || len(text)+len(entries[shown]) < room); shown++ {
		text += "\n" + entries[shown]
	}
	if more || shown < len(entries) {
		text += fmt.Sprintf("\nThere are more: call %s again with the same arguments and cursor=%q.\n", tool, recall.CursorAfter(first+shown))
	}
	return text
}

const (
	mostThreadsThatFit = 100
	leftOut            = "Your own thread and subagents' are left out unless all=true.\n"
)

// ListThreads is a call of list_threads.
type ListThreads struct{ recall.ThreadList }

// NewListThreads has the defaults.
func NewListThreads() *ListThreads { return &ListThreads{recall.ThreadList{Limit: defaultThreads}} }

// Params lists the arguments.
func (call *ListThreads) Params() []Param {
	return threadParams(&call.ThreadFilter, &call.Limit, &call.Cursor)
}

// SetCaller implements [CallerAware].
func (call *ListThreads) SetCaller(caller recall.Caller) { call.Caller = caller }

// Run gives the answer as text.
func (call *ListThreads) Run(_ context.Context, env *Env) (string, error) {
	const longest = 240
	call.Limit = min(cmp.Or(call.Limit, defaultThreads), mostThreadsThatFit)
	page, err := env.Memory.Threads(call.ThreadList)
	if err != nil {
		return "", err
	}
	if len(page.Threads) == 0 {
		return "No threads found. " + leftOut + noteLines(page.Notes), nil
	}
	entries := make([]string, len(page.Threads))
	for i, thread := range page.Threads {
		if entries[i] = threadHeading(thread); thread.Goal != "" {
			entries[i] += "Goal:\n" + excerpt(thread.Goal, longest)
		}
		if thread.Reply != "" {
			entries[i] += "Last reply:\n" + excerpt(thread.Reply, longest)
		}
	}
	head := "Threads, the last to change first. To pick one up, call read_thread with its id.\n" + noteLines(page.Notes) + dataNotice()
	return threadsPage("list_threads", head, entries, page.First, page.More, call.Limit), nil
}

// SearchThreads is a call of search_threads.
type SearchThreads struct{ recall.ThreadSearch }

// NewSearchThreads has the defaults.
func NewSearchThreads() *SearchThreads {
	return &SearchThreads{recall.ThreadSearch{Limit: defaultThreads}}
}

// Params lists the arguments.
func (call *SearchThreads) Params() []Param {
	terms := Param{Name: "terms", Value: List{&call.Terms}, Required: true, Help: "Whole words or exact phrases: all of them, or failing that any."}
	return append([]Param{terms}, threadParams(&call.ThreadFilter, &call.Limit, &call.Cursor)...)
}

// SetCaller implements [CallerAware].
func (call *SearchThreads) SetCaller(caller recall.Caller) { call.Caller = caller }

// AnyTermNotice says that a search has fallen back.
const AnyTermNotice = "no message holds every term, so these hold any of them"

// Run gives the answer as text.
func (call *SearchThreads) Run(_ context.Context, env *Env) (string, error) {
	const longest = 400
	call.Limit = min(cmp.Or(call.Limit, defaultThreads), mostThreadsThatFit)
	page, err := env.Memory.SearchThreads(call.ThreadSearch)
	if err != nil {
		return "", err
	}
	if len(page.Passages) == 0 {
		return "No message holds any term. A term's words must be together and in order; try single words. " + leftOut + noteLines(page.Notes), nil
	}
	if page.AnyTerm {
		page.Notes = append([]string{AnyTermNotice}, page.Notes...)
	}
	entries := make([]string, len(page.Passages))
	for i, found := range page.Passages {
		thread := found.Thread
		entries[i] = fmt.Sprintf("[thread:%s] message=%d %s %s agent=%s", thread.ID, found.Message.Number, found.Message.Role, When(found.Message.Time), thread.Agent) +
			field("dir", thread.Dir) + field("title", thread.Title) + callFields(found.Message) + "\n"
		if found.Printed {
			entries[i] += excerpt(found.Message.Runs[0].Command, longest/2) + "printed:\n"
		}
		entries[i] += excerpt(found.Line.Text[Window(found.Line, longest):], longest)
	}
	head := "Passages, the best first. For the context of one, call read_thread with its id and start near its message.\n" + noteLines(page.Notes) + dataNotice()
	return threadsPage("search_threads", head, entries, page.First, page.More, call.Limit), nil
}
