package transcript

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/timeline"
	"nacre/internal/wordlist"
)

const kiroName = "kiro"

// Kiro reads the files under Kiro's sessions directory, and the database of its first engine.
func Kiro() Format {
	v3 := jsonLines(newKiroV3)
	return Format{Database: true, kinds: []kind{
		{"*/*/messages.jsonl", v3},
		{"*/*/sub-executions/*.jsonl", v3},
		{"*/*/session.json", header(kiroFacts)},
		{"cli/*.jsonl", jsonLines(func(log *lineLog) lineParser {
			log.facts = kiroFacts(strings.TrimSuffix(log.path, "l"))
			return kiroV2{log}
		})},
		{"cli/*.json", header(kiroFacts)},
		{"data.sqlite3", readKiroClassic},
	}}
}

// kiroFacts reads the header of either engine. The id is in its path too, which holds while it is half written.
func kiroFacts(path string) Thread {
	var session struct {
		Title     string   `json:"title"`
		Dirs      []string `json:"workspacePaths"`
		Model     string   `json:"modelId"`
		Created   moment   `json:"createdAt"`
		Dir       string   `json:"cwd"`
		CreatedV2 moment   `json:"created_at"`
		Parent    string   `json:"parent_session_id"`
		Reason    string   `json:"session_created_reason"`
		State     object[struct {
			Model struct {
				Info struct {
					ID string `json:"model_id"`
				} `json:"model_info"`
			} `json:"rts_model_state"`
		}] `json:"session_state"`
	}
	readHeader(path, &session)
	id := stem(path)
	if id == "session" {
		id = filepath.Base(filepath.Dir(path))
	}
	return Thread{
		ID: id, Title: session.Title, Dir: cmp.Or(append(session.Dirs, session.Dir)...), Model: cmp.Or(session.Model, session.State.V.Model.Info.ID),
		Started: session.Created.get().Or(session.CreatedV2.get()), Resume: kiroResume(id),
		Parent: session.Parent, Subagent: session.Parent != "" && session.Reason == "subagent",
	}
}

func kiroResume(id string) string { return resume("kiro-cli chat --resume-id ", id) }

func kiroCall(facts *Thread, key int64, at timeline.Optional, id, tool string, arguments []byte) *call {
	c := toolCall(key, at, tool, "").asShell(wordlist.Has("execute_bash execute_pwsh execute_cmd shell", tool), kiroName, id, facts.Dir, arguments)
	if c.own = c.own || isBareOwnTool(tool); c.isShell() && c.command.Intent == "" {
		var input struct {
			Summary string `json:"summary"`
			Purpose string `json:"__tool_use_purpose"`
		}
		decode(arguments, &input)
		c.command.Intent = cmp.Or(input.Summary, input.Purpose)
	}
	return c
}

type kiroV3 struct{ *lineLog }

func newKiroV3(log *lineLog) lineParser {
	dir := filepath.Dir(log.path)
	if filepath.Base(dir) != "sub-executions" {
		log.facts = kiroFacts(filepath.Join(dir, "session.json"))
		return kiroV3{log}
	}
	parent := kiroFacts(filepath.Join(dir, "..", "session.json"))
	log.facts = Thread{ID: stem(log.path), Dir: parent.Dir, Parent: parent.ID, Subagent: true}
	return kiroV3{log}
}

type kiroV3Row struct {
	ID        string `json:"id"`
	Timestamp moment `json:"timestamp"`
	Payload   struct {
		Type      string         `json:"type"`
		Content   prose          `json:"content"`
		Operation string         `json:"operationType"`
		CallID    string         `json:"toolCallId"`
		Tool      string         `json:"toolName"`
		Arguments jsontext.Value `json:"args"`
		Success   *bool          `json:"success"`
		Subagent  string         `json:"subSessionId"`
		Prompt    string         `json:"prompt"`
		Response  prose          `json:"response"`
		Meta      kiroMeta       `json:"_meta"`
	} `json:"payload"`
	Meta kiroMeta `json:"_meta"`
}

type kiroMeta struct {
	Kiro struct {
		Synthetic string `json:"syntheticUserMessageReason"`
	} `json:"kiro"`
}

func (p kiroV3) parse(line []byte) bool {
	var row kiroV3Row
	if !decode(line, &row) {
		return false
	}
	payload := &row.Payload
	message := Message{Key: keyOf(row.Timestamp.Value, kiroName, cmp.Or(row.ID, p.position())), Time: row.Timestamp.get(), Text: string(payload.Content)}
	switch payload.Type {
	case "user":
		if p.newTurn(); cmp.Or(payload.Meta, row.Meta) == (kiroMeta{}) {
			message.Role = User
			p.say(&p.facts, message)
		}
	case "assistant":
		if message.Role = Assistant; payload.Operation == "Summary" {
			message.Role = Summary
		}
		if payload.Operation != "Reasoning" {
			p.say(&p.facts, message)
		}
	case "tool_call":
		p.ask(&p.facts, payload.CallID, kiroCall(&p.facts, message.Key, message.Time, payload.CallID, payload.Tool, payload.Arguments))
	case "tool_result":
		if c := p.take(payload.CallID).call; c != nil {
			p.result(c, message.Text, payload.Success != nil && !*payload.Success)
		}
	case "sub_agent_start":
		p.ask(&p.facts, payload.Subagent, toolCall(message.Key, message.Time, "subagent", "prompt: "+payload.Prompt))
	case "sub_agent_complete":
		if c := p.take(payload.Subagent).call; c != nil {
			p.answer(&p.facts, c, string(payload.Response), false)
		}
	default:
		return wordlist.Has("tombstone agent_note session_start session_event session_metadata turn_start turn_end usage_summary "+
			"ContextualHookInvoked steering_inclusion pending_interaction interaction_resolved", payload.Type)
	}
	return true
}

func (p kiroV3) result(c *call, text string, failed bool) {
	output, code, ended := cutLastLine(text, "Exit Code: ")
	switch exit := leadingNumber(code); {
	case !c.isShell() || failed && !ended || exit.Value == noStatus:
		p.answer(&p.facts, c, text, failed)
	case c.detached && !failed: // it has only started
		p.ranUnseen(&p.facts, c, timeline.Optional{})
	default:
		p.ran(&p.facts, c, strings.TrimPrefix(unless(output, "Output:"), "Output:\n"), exit)
	}
}

// kiroV2 reads a log that dates only its prompts.
type kiroV2 struct{ *lineLog }

type kiroItem struct {
	Kind string         `json:"kind"`
	Data jsontext.Value `json:"data"`
}

func (p kiroV2) parse(line []byte) bool {
	var row struct {
		Kind string `json:"kind"`
		Data struct {
			ID      string     `json:"message_id"`
			Content []kiroItem `json:"content"`
			Summary prose      `json:"summary"`
			Meta    struct {
				Timestamp moment `json:"timestamp"`
			} `json:"meta"`
		} `json:"data"`
	}
	if !decode(line, &row) {
		return false
	}
	message := Message{Key: keyOf(0, kiroName, p.facts.ID, cmp.Or(row.Data.ID, p.position())), Time: row.Data.Meta.Timestamp.get()}
	for _, item := range row.Data.Content {
		if item.Kind == "text" {
			message.Text = joinLines(message.Text, describe(item.Data))
		}
	}
	switch row.Kind {
	case "Prompt":
		p.newTurn()
		message.Role = User
	case "AssistantMessage", "ToolResults":
		message.Role = Assistant
	case "Compaction":
		message.Role, message.Text = Summary, cmp.Or(string(row.Data.Summary), message.Text)
	default:
		return wordlist.Has("Clear ResetTo CancelledPrompt", row.Kind)
	}
	p.say(&p.facts, message)
	for i, item := range row.Data.Content {
		p.tool(message.Key+int64(i), item)
	}
	return true
}

func (p kiroV2) tool(occasion int64, item kiroItem) {
	var use struct {
		ID      string         `json:"toolUseId"`
		Name    string         `json:"name"`
		Input   jsontext.Value `json:"input"`
		Content []kiroItem     `json:"content"`
		Status  string         `json:"status"`
	}
	switch decode(item.Data, &use); item.Kind {
	case "toolUse":
		p.ask(&p.facts, use.ID, kiroCall(&p.facts, keyOf(occasion, use.ID), timeline.Optional{}, use.ID, use.Name, use.Input))
	case "toolResult":
		var parts []jsontext.Value
		for _, part := range use.Content {
			if part.Kind != "image" {
				parts = append(parts, part.Data)
			}
		}
		if c := p.take(use.ID).call; c != nil {
			p.kiroResult(&p.facts, c, parts, use.Status)
		}
	}
}

// kiroResult takes a result of the two older engines, whose parts are text or JSON.
func (r *reading) kiroResult(facts *Thread, c *call, parts []jsontext.Value, status string) {
	text := ""
	for _, part := range parts {
		var ended struct {
			Status string `json:"exit_status"`
			Stdout string `json:"stdout"`
			Stderr string `json:"stderr"`
		}
		if c.isShell() && decode(part, &ended) && ended.Status != "" {
			exit := leadingNumber(ended.Status).Or(numberAfter(ended.Status, "exit status: ")).Or(numberAfter(ended.Status, "exit code: "))
			r.ran(facts, c, joinLines(ended.Stdout, ended.Stderr), exit)
			return
		}
		text = joinLines(text, describe(part))
	}
	r.answer(facts, c, text, !strings.EqualFold(status, "success"))
}
