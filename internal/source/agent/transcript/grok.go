package transcript

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/timeline"
	"nacre/internal/wordlist"
)

const grokName = "grok"

// Grok reads the files under Grok's sessions directory.
func Grok() Format {
	return Format{kinds: []kind{{"*/*/summary.json", header(grokFacts)}, {"*/*/updates.jsonl", jsonLines(func(log *lineLog) lineParser {
		log.facts = grokFacts(log.path)
		return &grok{lineLog: log}
	})}}}
}

// grokFacts takes any file of a session.
func grokFacts(path string) Thread {
	var summary struct {
		Info struct {
			Dir string `json:"cwd"`
		} `json:"info"`
		Title   string `json:"generated_title"`
		Summary string `json:"session_summary"`
		Model   string `json:"current_model_id"`
		Branch  string `json:"head_branch"`
		Created moment `json:"created_at"`
		Kind    string `json:"session_kind"`
		Parent  string `json:"parent_session_id"`
	}
	session := filepath.Dir(path)
	readHeader(filepath.Join(session, "summary.json"), &summary)
	folder, _ := url.PathUnescape(filepath.Base(filepath.Dir(session)))
	facts := Thread{
		ID: filepath.Base(session), Dir: cmp.Or(summary.Info.Dir, within("", folder)), Title: cmp.Or(summary.Title, summary.Summary), Model: summary.Model,
		Branch: summary.Branch, Started: summary.Created.get(), Parent: summary.Parent, Subagent: strings.HasPrefix(summary.Kind, "subagent"),
	}
	if !facts.Subagent {
		facts.Resume = resume("grok --resume ", facts.ID)
	}
	return facts
}

type grokRow struct {
	Timestamp moment `json:"timestamp"`
	Params    struct {
		Meta struct {
			Event string `json:"eventId"`
			Time  moment `json:"agentTimestampMs"`
		} `json:"_meta"`
		Update grokUpdate `json:"update"`
	} `json:"params"`
}

type grokUpdate struct {
	Kind    string         `json:"sessionUpdate"`
	Content jsontext.Value `json:"content"`
	Meta    struct {
		Hidden bool `json:"hideFromScrollback"`
		Host   bool `json:"hostTurn"`
		Tool   struct {
			Name string `json:"name"`
		} `json:"x.ai/tool"`
	} `json:"_meta"`
	CallID   string             `json:"toolCallId"`
	Title    string             `json:"title"`
	Status   string             `json:"status"`
	Input    jsontext.Value     `json:"rawInput"`
	Result   object[grokResult] `json:"rawOutput"`
	Task     object[grokResult] `json:"task_snapshot"`
	TaskID   string             `json:"task_id"`
	TaskCall string             `json:"tool_call_id"`
	Child    string             `json:"child_session_id"`
	Parent   string             `json:"parent_session_id"`
}

type grokResult struct {
	Type      string         `json:"type"`
	Task      string         `json:"task_id"`
	Exit      number         `json:"exit_code"`
	Dir       string         `json:"current_dir"`
	Output    jsontext.Value `json:"output"` // a task's text, an MCP result, or a command's bytes as numbers
	ForPrompt string         `json:"output_for_prompt"`
	Listing   object[struct {
		Text string `json:"content"`
	}] `json:"Content"`
	Truncated bool   `json:"truncated"`
	File      string `json:"output_file"`
}

// grok joins neighbouring chunks into a message; said is 1 while another may follow.
type grok struct {
	*lineLog
	message Message
	chunks  strings.Builder
}

func (p *grok) parse(line []byte) bool {
	var row grokRow
	if !decode(line, &row) {
		return false
	}
	update, meta := &row.Params.Update, row.Params.Meta
	// An event's id repeats after a resume, but not with the same time. A fork's copy keeps both.
	key, at := keyOf(meta.Time.Value, grokName, cmp.Or(meta.Event, p.position())), meta.Time.get().Or(row.Timestamp.get())
	switch {
	case update.Kind == "user_message_chunk" && !update.Meta.Hidden && !update.Meta.Host:
		p.chunk(Message{Key: key, Role: User, Time: at}, update)
		return true
	case update.Kind == "agent_message_chunk":
		p.chunk(Message{Key: key, Role: Assistant, Time: at}, update)
		return true
	case update.Kind == "hook_execution":
		return true
	}
	p.said, p.held["chunks"] = 0, nil
	switch update.Kind {
	case "tool_call":
		p.call(key, at, update)
		p.result(at, update)
	case "tool_call_update":
		p.result(at, update)
	case "task_backgrounded":
		p.detach(p.take(update.TaskCall), update.TaskID)
	case "task_completed":
		if c := p.take(background + update.Task.V.Task).call; c != nil {
			c.endsAt(at)
			p.ran(&p.facts, c, p.fullOutput(&update.Task.V, update.Task.V.text()), update.Task.V.Exit.get())
		}
	case "subagent_spawned":
		p.note(&Thread{ID: update.Child, Parent: update.Parent, Subagent: true})
	default:
		return wordlist.Has("user_message_chunk agent_thought_chunk plan turn_completed background_tasks subagent_finished "+
			"compaction_checkpoint rewind_marker available_commands_update current_mode_update retry_state", update.Kind) || strings.HasPrefix(update.Kind, "auto_compact_")
	}
	return true
}

func (p *grok) chunk(first Message, update *grokUpdate) {
	if p.said == 0 || p.message.Role != first.Role {
		p.message, p.said, p.held["chunks"] = first, 1, nil
		if p.chunks.Reset(); first.Role == User {
			p.newTurn()
		}
	}
	var content struct {
		Text string `json:"text"`
	}
	if decode(update.Content, &content); p.chunks.Len() <= MaxText {
		p.chunks.WriteString(content.Text)
		p.held["chunks"] = append(p.held["chunks"], p.here)
		p.message.Text = p.chunks.String()
		p.say(&p.facts, p.message)
	}
}

func (p *grok) call(key int64, at timeline.Optional, update *grokUpdate) {
	name, arguments := cmp.Or(update.Meta.Tool.Name, update.Title), update.Input
	var wrapped struct {
		Name  string         `json:"tool_name"`
		Input jsontext.Value `json:"tool_input"`
	}
	if name == "use_tool" && decode(arguments, &wrapped) {
		name, arguments = cmp.Or(wrapped.Name, name), wrapped.Input
	}
	p.ask(&p.facts, update.CallID, toolCall(key, at, name, "").
		asShell(wordlist.Has("run_terminal_command run_terminal_cmd", name), grokName, update.CallID, p.facts.Dir, arguments))
}

func (r *grokResult) text() string {
	if r.Output.Kind() == '[' {
		_, output, _ := strings.Cut(r.ForPrompt, "\n") // after a line with the status
		return output
	}
	return cmp.Or(r.Listing.V.Text, strings.TrimPrefix(describe(r.Output), "OkayOutput: "))
}

func (p *grok) result(at timeline.Optional, update *grokUpdate) {
	if !wordlist.Has("completed failed cancelled", update.Status) {
		return
	}
	w := p.take(update.CallID)
	if w.call == nil {
		return
	}
	var content []struct {
		Content struct {
			Text string `json:"text"`
		} `json:"content"`
	}
	decode(update.Content, &content)
	c, result, text := w.call, &update.Result.V, ""
	for _, block := range content {
		text = joinLines(text, block.Content.Text)
	}
	switch text = cmp.Or(text, result.text()); {
	case c.isShell() && result.Type == "BackgroundTaskStarted":
		p.detach(w, result.Task)
	case c.isShell() && result.Type == "Bash":
		c.command.Dir = cmp.Or(result.Dir, c.command.Dir)
		c.endsAt(at)
		p.ran(&p.facts, c, p.fullOutput(result, text), result.Exit.get())
	default:
		p.answer(&p.facts, c, text, update.Status != "completed")
	}
}

func (p *grok) detach(w waiter, task string) {
	if w.call != nil && w.call.isShell() {
		p.ranUnseen(&p.facts, w.call, timeline.Optional{})
		p.inBackground(w, task)
	}
}

// fullOutput replaces an output that was cut. A fork names its source's file, so any session beside this one may hold it.
func (p *grok) fullOutput(result *grokResult, kept string) string {
	session := filepath.Base(filepath.Dir(filepath.Dir(result.File)))
	if !result.Truncated || !filepath.IsLocal(session) {
		return kept
	}
	return cmp.Or(readOutput(filepath.Join(p.path, "..", "..", session, "terminal", filepath.Base(result.File))), kept)
}
