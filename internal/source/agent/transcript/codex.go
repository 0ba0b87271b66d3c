package transcript

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/timeline"
	"nacre/internal/wordlist"
)

const codexName = "codex"

// Codex reads the files under Codex's home.
func Codex() Format {
	rollouts := jsonLines(func(log *lineLog) lineParser { return &codex{lineLog: log} })
	return Format{kinds: []kind{
		{"session_index.jsonl", jsonLines(func(log *lineLog) lineParser { return codexTitles{log} })},
		{"sessions/*/*/*/rollout-*.jsonl", rollouts},
		{"sessions/*/*/*/rollout-*.jsonl.zst", rollouts},
		{"archived_sessions/rollout-*.jsonl", rollouts},
		{"archived_sessions/rollout-*.jsonl.zst", rollouts},
	}}
}

type codexTitles struct{ *lineLog }

func (p codexTitles) parse(line []byte) bool {
	var row struct {
		ID   string `json:"id"`
		Name string `json:"thread_name"`
	}
	if decode(line, &row) && !p.replaying {
		p.note(&Thread{ID: row.ID, Title: row.Name})
	}
	return row.ID != ""
}

type codexRow struct {
	Timestamp moment `json:"timestamp"`
	Ordinal   int64  `json:"ordinal"`
	Type      string `json:"type"`
	Payload   struct {
		Type string        `json:"type"`
		ID   loose[string] `json:"id"`

		Dir string `json:"cwd"`
		Git object[struct {
			Branch string `json:"branch"`
		}] `json:"git"`
		Source object[struct {
			Subagent jsontext.Value `json:"subagent"`
		}] `json:"source"`
		ThreadSource loose[string] `json:"thread_source"`
		ForkedFrom   string        `json:"forked_from_id"`
		Parent       string        `json:"parent_thread_id"`
		OwnFrom      int64         `json:"subagent_history_start_ordinal"`
		Mode         loose[string] `json:"history_mode"`
		Turn         string        `json:"turn_id"`
		Model        string        `json:"model"`

		Message   prose             `json:"message"`
		Item      object[codexItem] `json:"item"`
		Started   moment            `json:"started_at_ms"`
		Completed moment            `json:"completed_at_ms"`

		CallID    string         `json:"call_id"`
		Namespace string         `json:"namespace"`
		Name      string         `json:"name"`
		Arguments embedded       `json:"arguments"`
		Action    jsontext.Value `json:"action"`
		Input     prose          `json:"input"`
		Output    prose          `json:"output"`
	} `json:"payload"`
}

type codexItem struct {
	Type    string `json:"type"`
	ID      string `json:"id"`
	Content prose  `json:"content"`
	Text    prose  `json:"text"`
	Status  string `json:"status"`

	Command argv   `json:"command"`
	Dir     string `json:"cwd"`
	Source  string `json:"source"`
	Exit    number `json:"exit_code"`
	Output  string `json:"aggregated_output"`

	Server    string         `json:"server"`
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments"`
	Changes   jsontext.Value `json:"changes"`
	Result    object[struct {
		Content prose `json:"content"`
	}] `json:"result"`
	Error failure `json:"error"`
}

// codex reads a rollout. A paginated one has an item for whatever was said or run. An older
// one, even once migrated, has its calls only in the model's form, so both are read and paired.
type codex struct {
	*lineLog
	dir, turnID string
	paginated   bool
	ownFrom     int64 // the rows before this ordinal are the parent's
	inherited   bool  // so is this turn
}

func (p *codex) parse(line []byte) bool {
	var row codexRow
	if !decode(line, &row) {
		return false
	}
	payload := &row.Payload
	switch {
	case row.Type == "session_meta":
		p.begin(&row)
	case p.facts.ID == "":
		return false
	case row.Ordinal > 0 && row.Ordinal < p.ownFrom:
	case row.Type == "turn_context":
		p.dir, p.facts.Model = cmp.Or(payload.Dir, p.dir), cmp.Or(payload.Model, p.facts.Model)
		p.hold("context")
		p.enter(payload.Turn)
	case payload.Type == "task_started" || payload.Type == "turn_started":
		p.enter(payload.Turn)
	case p.inherited:
	case row.Type == "compacted":
		p.speak(&row, Summary, payload.Message)
	case row.Type == "event_msg":
		return p.event(&row)
	case row.Type == "response_item":
		return p.response(&row)
	default:
		return wordlist.Has("world_state token_usage_record inter_agent_communication inter_agent_communication_metadata", row.Type)
	}
	return true
}

func (p *codex) begin(row *codexRow) {
	if p.facts.ID != "" {
		return // a copy of the parent's
	}
	meta := &row.Payload
	p.facts = Thread{
		ID: meta.ID.V, Dir: meta.Dir, Branch: meta.Git.V.Branch, Parent: cmp.Or(meta.Parent, meta.ForkedFrom),
		Subagent: meta.ThreadSource.V == "subagent" || meta.Source.V.Subagent != nil, Started: row.Timestamp.get(),
	}
	if !p.facts.Subagent {
		p.facts.Resume = resume("codex resume ", p.facts.ID)
	}
	p.dir, p.paginated, p.ownFrom = meta.Dir, meta.Mode.V == "paginated", meta.OwnFrom
	p.hold("meta")
}

// enter starts a turn. An older fork copies its source's turns under new times; their ids, which sort by time, give them away.
func (p *codex) enter(turn string) {
	if turn == p.turnID && turn != "" {
		return
	}
	if p.newTurn(); turn != "" {
		p.turnID, p.said = turn, 0
		p.hold("turn id")
		p.inherited = p.facts.Parent != "" && isTimeOrdered(turn) && isTimeOrdered(p.facts.ID) && turn[:13] < p.facts.ID[:13]
	}
}

func isTimeOrdered(uuid string) bool { return len(uuid) == 36 && uuid[14] == '7' }

// speak numbers a message within its turn, since migration gives it a new id and a new place.
func (p *codex) speak(row *codexRow, role Role, text prose) {
	p.said++
	p.say(&p.facts, Message{Key: keyOf(p.said, codexName, p.facts.ID, p.turnID), Role: role, Time: row.Timestamp.get(), Text: string(text)})
}

func (p *codex) event(row *codexRow) bool {
	switch row.Payload.Type {
	case "item_completed":
		return p.item(row, &row.Payload.Item.V)
	case "user_message":
		p.speak(row, User, row.Payload.Message)
	case "agent_message":
		p.speak(row, Assistant, row.Payload.Message)
	default:
		return wordlist.Has("token_count task_complete turn_complete turn_aborted thread_settings_applied thread_goal_updated "+
			"thread_rolled_back thread_name_updated agent_reasoning agent_reasoning_raw_content entered_review_mode exited_review_mode "+
			"context_compacted exec_command_end patch_apply_end mcp_tool_call_end web_search_end image_generation_end view_image_tool_call "+
			"sub_agent_activity undo_completed error guardian_assessment", row.Payload.Type) || strings.HasPrefix(row.Payload.Type, "collab_")
	}
	return true
}

func (p *codex) item(row *codexRow, item *codexItem) bool {
	switch item.Type {
	case "UserMessage":
		p.speak(row, User, item.Content)
	case "AgentMessage", "Plan":
		p.speak(row, Assistant, item.Content+item.Text)
	case "CommandExecution":
		p.execution(row, item)
		return item.Command != ""
	case "McpToolCall":
		c := p.callOf(row, item, "mcp__"+item.Server+"__"+item.Tool).orArguments(item.Arguments)
		p.answer(&p.facts, c, joinLines(string(item.Result.V.Content), string(item.Error)), item.Status == "failed")
	case "FileChange":
		c := p.callOf(row, item, "apply_patch")
		c.Arguments = cmp.Or(c.Arguments, describeChanges(item.Changes))
		p.answer(&p.facts, c, item.Status, wordlist.Has("failed declined", item.Status))
	default:
		return wordlist.Has("Reasoning HookPrompt ContextCompaction SubAgentActivity CollabAgentToolCall DynamicToolCall "+
			"WebSearch ImageView ImageGeneration Extension EnteredReviewMode ExitedReviewMode", item.Type)
	}
	return true
}

// describeChanges names the files of a patch.
func describeChanges(changes []byte) string {
	var byPath map[string]struct{}
	decode(changes, &byPath)
	var lines []string
	for path := range byPath {
		lines = append(lines, "path: "+path)
	}
	slices.Sort(lines)
	return joinLines(lines...)
}

// callOf gives the call that an item ends, or a new one if a script or the user made it.
func (p *codex) callOf(row *codexRow, item *codexItem, tool string) *call {
	if w := p.takeIf(func(w waiter) bool { return cmp.Or(w.call.command.CallID, w.id) == item.ID }); w.call != nil {
		return w.call
	}
	return p.newCall(row, item.ID, tool)
}

func (p *codex) newCall(row *codexRow, id, tool string) *call {
	return toolCall(keyOf(row.Timestamp.Value, codexName, p.facts.ID, id), row.Payload.Started.get().Or(row.Timestamp.get()), tool, "")
}

func (p *codex) execution(row *codexRow, item *codexItem) {
	if item.Source == "unified_exec_interaction" {
		return // input for a command that has its own item
	}
	c := p.callOf(row, item, "exec_command")
	c.shell(codexName, Command{
		CallID: item.ID, Text: string(item.Command), Intent: c.command.Intent, Dir: within(p.dir, pathOfURL(item.Dir)),
		Outcome: timeline.Outcome{Start: row.Payload.Started.get()}, ByUser: item.Source == "user_shell",
	})
	if item.Status == "declined" {
		p.answer(&p.facts, c, item.Output, true)
		return
	}
	c.endsAt(row.Payload.Completed.get())
	p.ran(&p.facts, c, item.Output, item.Exit.get())
}

func pathOfURL(dir string) string {
	parsed, err := url.Parse(dir)
	if err != nil || parsed.Scheme != "file" {
		return dir
	}
	if path := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(path) != "" {
		return filepath.FromSlash(path)
	}
	return parsed.Path
}

func (p *codex) response(row *codexRow) bool {
	switch payload := &row.Payload; payload.Type {
	case "function_call":
		p.function(row, payload.Name, payload.Arguments)
	case "local_shell_call":
		p.function(row, "shell", payload.Action)
	case "custom_tool_call":
		script := string(payload.Input)
		if payload.Name == "exec" && p.paginated && containsAny(script, "exec_command", "shell_command", "write_stdin", "apply_patch", "mcp__") {
			break // what it calls has items of its own
		}
		c := p.newCall(row, payload.CallID, payload.Name)
		c.Arguments, c.own = script, payload.Name == "exec" && callsOwnTool(script)
		p.ask(&p.facts, payload.CallID, c)
	case "function_call_output", "custom_tool_call_output":
		if w := p.take(payload.CallID); w.call != nil {
			p.result(row, w)
		}
	default:
		return wordlist.Has("message agent_message reasoning additional_tools tool_search_call tool_search_output "+
			"web_search_call image_generation_call compaction compaction_summary context_compaction ghost_snapshot", payload.Type)
	}
	return true
}

func (p *codex) function(row *codexRow, name string, arguments []byte) {
	var input struct {
		Cmd     argv   `json:"cmd"`
		Command argv   `json:"command"`
		Workdir string `json:"workdir"`
		Reason  string `json:"justification"`
		Process int64  `json:"session_id"`
	}
	decode(arguments, &input)
	id := row.Payload.CallID
	if namespace := row.Payload.Namespace; strings.HasPrefix(namespace, "mcp__") {
		name = strings.TrimSuffix(namespace, "__") + "__" + name
	}
	c := p.newCall(row, id, name)
	switch name {
	case "write_stdin":
		p.divert(strconv.FormatInt(input.Process, 10), id)
		return
	case "wait":
		return // for the rest of a script's output
	case "exec_command", "shell_command", "shell", "container.exec":
		c.shell(codexName, Command{CallID: id, Text: string(cmp.Or(input.Cmd, input.Command)), Intent: input.Reason, Dir: within(p.dir, input.Workdir)})
	}
	p.ask(&p.facts, id, c.orArguments(arguments))
}

// result takes what the model was told, which for a command is a header and then its output.
func (p *codex) result(row *codexRow, w waiter) {
	c, text := w.call, string(row.Payload.Output)
	var oldest struct {
		Output   string `json:"output"`
		Metadata struct {
			Exit number `json:"exit_code"`
		} `json:"metadata"`
	}
	header, output, _ := strings.Cut(text, "\nOutput:\n")
	exit := numberAfter(header, "Process exited with code ").Or(numberAfter(header, "Exit code: "))
	process := numberAfter(header, "Process running with session ID ")
	if strings.HasPrefix(text, `{"output"`) && decode([]byte(text), &oldest) && oldest.Metadata.Exit.Known {
		text, output, exit = oldest.Output, oldest.Output, oldest.Metadata.Exit.get()
	}
	switch {
	case c.isShell() && exit.Known:
		c.endsAt(row.Timestamp.get())
		p.ran(&p.facts, c, c.command.Output+output, exit)
	case c.isShell() && process.Known:
		p.ran(&p.facts, c, c.command.Output+output, exit)
		p.inBackground(w, strconv.FormatInt(process.Value, 10))
	case c.Run == 0:
		p.answer(&p.facts, c, text, c.isShell())
	}
}
