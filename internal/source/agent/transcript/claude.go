package transcript

import (
	"cmp"
	"html"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/timeline"
)

const claudeName = "claude-code"

// ClaudeCode reads the files under Claude Code's projects directory.
func ClaudeCode() Format {
	log := jsonLines(newClaude)
	return Format{kinds: []kind{{"*/*.jsonl", log}, {"*/*/subagents/agent-*.jsonl", log}, {"*/*/subagents/workflows/*/agent-*.jsonl", log}}}
}

type claudeRow struct {
	Type      string `json:"type"`
	UUID      string `json:"uuid"`
	Timestamp moment `json:"timestamp"`
	SessionID string `json:"sessionId"`
	Origin    string `json:"requestSessionId"`
	Dir       string `json:"cwd"`
	Branch    string `json:"gitBranch"`
	Message   object[struct {
		Model   string              `json:"model"`
		Content blocks[claudeBlock] `json:"content"`
	}] `json:"message"`
	Result     object[ClaudeResult] `json:"toolUseResult"`
	Denial     loose[string]        `json:"toolDenialKind"`
	IsMeta     bool                 `json:"isMeta"`
	IsSummary  bool                 `json:"isCompactSummary"`
	Source     string               `json:"rowSource"`
	Attachment object[struct {
		Type   string `json:"type"`
		Prompt prose  `json:"prompt"`
		IsMeta bool   `json:"isMeta"`
	}] `json:"attachment"`
	CustomTitle string        `json:"customTitle"`
	AITitle     string        `json:"aiTitle"`
	Summary     loose[string] `json:"summary"`
}

type claudeBlock struct {
	Type    string         `json:"type"`
	Text    string         `json:"text"`
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Input   jsontext.Value `json:"input"`
	CallID  string         `json:"tool_use_id"`
	Content prose          `json:"content"`
	IsError bool           `json:"is_error"`
}

// ClaudeResult is what Claude Code says of a command that it took for a success, in a transcript and to a hook.
type ClaudeResult struct {
	Interrupted    bool          `json:"interrupted"`
	Interpretation string        `json:"returnCodeInterpretation"`
	Meaning        string        `json:"exitMeaning"`
	Background     loose[string] `json:"backgroundTaskId"`
}

// Exit is not always zero: grep, diff and test succeed with 1, and find with more.
func (r ClaudeResult) Exit() timeline.Optional {
	switch {
	case r.Interrupted || r.Background.V != "":
		return timeline.Optional{}
	case r.Meaning == "no_match" || startsWithAny(r.Interpretation, "No matches found", "Files differ", "Condition is false"):
		return timeline.Some(1)
	}
	return timeline.Optional{Known: r.Interpretation == "" && r.Meaning == ""}
}

// ClaudeFailure splits the text of a failed call. Any other error means that nothing ran.
func ClaudeFailure(text string) (output string, exit timeline.Optional, ran bool) {
	if rest, found := strings.CutPrefix(text, "Exit code "); found {
		_, output, _ = strings.Cut(rest, "\n")
		return output, leadingNumber(rest), true
	}
	return text, exit, startsWithAny(text, "Command timed out", "Command was aborted", "Command was killed")
}

type claude struct {
	*lineLog
	titleRank int
}

func newClaude(log *lineLog) lineParser {
	id, isSubagent := strings.CutPrefix(stem(log.path), "agent-")
	log.facts = Thread{ID: id, Subagent: isSubagent}
	if isSubagent {
		var meta struct {
			Description string `json:"description"`
		}
		readHeader(strings.TrimSuffix(log.path, ".jsonl")+".meta.json", &meta)
		log.facts.Title = meta.Description
	} else {
		log.facts.Resume = resume("claude --resume ", id)
	}
	return &claude{lineLog: log}
}

func (p *claude) parse(line []byte) bool {
	var row claudeRow
	whole := decode(line, &row)
	switch row.Type {
	case "user", "assistant":
		if !whole || row.Message.V.Content.Plain == "" && row.Message.V.Content.List == nil && !row.IsMeta {
			return false
		}
		p.conversation(&row)
	case "attachment":
		if queued := row.Attachment.V; queued.Type == "queued_command" && !queued.IsMeta {
			p.prompt(&row, string(queued.Prompt))
		}
	case "summary":
		p.title(1, row.Summary.V)
	case "ai-title":
		p.title(2, row.AITitle)
	case "custom-title":
		p.title(3, row.CustomTitle)
	case "system", "progress", "api-request", "api-request-shape", "api-request-route", "api-request-blob", "queue-operation",
		"last-prompt", "call-started", "tools-used", "cost-state", "mode", "permission-mode", "agent-name", "agent-color",
		"agent-setting", "atis-latch", "file-history-snapshot", "file-history-delta", "pr-link", "tag", "worktree-state":
	default:
		return false
	}
	return true
}

func (p *claude) title(rank int, title string) {
	if title != "" && rank >= p.titleRank {
		p.facts.Title, p.titleRank = title, rank
		p.hold("title")
	}
}

func (row *claudeRow) key(block int) int64 {
	return keyOf(row.Timestamp.Value+int64(block), claudeName, row.UUID)
}

func (p *claude) conversation(row *claudeRow) {
	if p.facts.Dir == "" {
		p.facts.Dir = row.Dir
		p.hold("start")
	}
	if row.UUID == "" {
		row.UUID = p.position()
	}
	p.facts.Branch = cmp.Or(row.Branch, p.facts.Branch)
	if p.facts.Subagent {
		p.facts.Parent = row.SessionID
	} else if row.Origin != "" && row.Origin != p.facts.ID {
		p.facts.Parent = row.Origin
		p.hold("origin")
	}
	message := &row.Message.V
	if message.Model == "<synthetic>" {
		return
	}
	if message.Model != "" {
		p.facts.Model = message.Model
		p.hold("model")
	}
	texts := []string{message.Content.Plain}
	for _, block := range message.Content.List {
		if block.Type == "text" && (row.Type == "assistant" || len(message.Content.List) == 1 || !isClaudeInjection(block.Text)) {
			texts = append(texts, block.Text)
		}
	}
	if text := joinLines(texts...); row.Type == "assistant" {
		p.say(&p.facts, Message{Key: row.key(0), Role: Assistant, Time: row.Timestamp.get(), Text: text})
	} else if text != "" {
		p.prompt(row, text)
	}
	for i := range message.Content.List {
		switch block := &message.Content.List[i]; block.Type {
		case "tool_use":
			c := claudeCall(row, i, block)
			c.command.Copied = row.Origin != "" && row.Origin != row.SessionID
			p.ask(&p.facts, block.ID, c)
		case "tool_result":
			p.result(row, block)
		}
	}
}

func claudeCall(row *claudeRow, index int, block *claudeBlock) *call {
	c := toolCall(row.key(index+1), row.Timestamp.get(), block.Name, "")
	if block.Name == "Bash" || block.Name == "PowerShell" {
		input := shellInputOf(block.Input)
		c.shell(claudeName, Command{CallID: block.ID, Text: input.Command, Intent: input.Description, Dir: row.Dir, Branch: row.Branch})
	}
	return c.orArguments(block.Input)
}

func (p *claude) result(row *claudeRow, block *claudeBlock) {
	w := p.take(block.CallID)
	if w.call == nil {
		return
	}
	text := withoutTag(string(block.Content), "system-reminder")
	output, exit, ran := text, row.Result.V.Exit(), true
	if block.IsError {
		output, exit, ran = ClaudeFailure(text)
	}
	switch {
	case !w.call.isShell() || !ran || row.Denial.V != "":
		p.answer(&p.facts, w.call, text, block.IsError)
	case row.Result.V.Background.V != "" || startsWithAny(text, "Command running in background with ID"):
		p.ranUnseen(&p.facts, w.call, timeline.Optional{})
		p.inBackground(w, block.CallID)
	default:
		w.call.endsAt(row.Timestamp.get())
		p.ran(&p.facts, w.call, p.fullOutput(output), exit)
	}
}

// fullOutput replaces the stand-ins for no output and for a large one.
func (p *claude) fullOutput(output string) string {
	if output == "(Bash completed with no output)" {
		return ""
	}
	if !strings.HasPrefix(output, "<persisted-output>") || p.replaying {
		return output
	}
	// Only the name is taken from the text, so it cannot lead outside the session's own directory.
	_, named, _ := strings.Cut(output, "tool-results")
	named, _, _ = strings.Cut(named, "\n")
	const subagents = string(filepath.Separator) + "subagents" + string(filepath.Separator)
	session := strings.TrimSuffix(p.path, ".jsonl")
	if at := strings.LastIndex(p.path, subagents); p.facts.Subagent && at >= 0 { // a workflow's are deeper in that folder
		session = p.path[:at]
	}
	return cmp.Or(readOutput(filepath.Join(session, "tool-results", filepath.Base(strings.TrimSpace(named)))), output)
}

func isClaudeInjection(text string) bool {
	return startsWithAny(withoutTag(text, "system-reminder"), "<system-reminder>", "<local-command-", "<command-name>", "<command-message>",
		"<task-notification>", "<ide_", "<user-prompt-submit-hook>", "[Request interrupted", "Stop hook feedback:")
}

// prompt takes text in the user's role, much of which is not the user's.
func (p *claude) prompt(row *claudeRow, text string) {
	const typed = "\x00typed"
	message := Message{Key: row.key(0), Role: User, Time: row.Timestamp.get(), Text: withoutTag(text, "system-reminder")}
	switch {
	case startsWithAny(text, "<task-notification>"):
		if c := p.take(background + tagged(text, "tool-use-id")).call; c != nil {
			c.endsAt(message.Time)
			p.ranUnseen(&p.facts, c, numberAfter(tagged(text, "summary"), "exit code "))
		}
	case startsWithAny(text, "<bash-input>"):
		p.take(typed)
		p.ask(&p.facts, typed, toolCall(message.Key, message.Time, "Bash", "").shell(claudeName,
			Command{Text: strings.TrimSpace(tagged(text, "bash-input")), Dir: row.Dir, Branch: row.Branch, ByUser: true}))
	case startsWithAny(text, "<bash-stdout>", "<bash-stderr>"):
		if c := p.take(typed).call; c != nil {
			output := html.UnescapeString(joinLines(tagged(text, "bash-stdout"), tagged(text, "bash-stderr")))
			p.ran(&p.facts, c, p.fullOutput(output), timeline.Optional{})
		}
	case row.IsSummary:
		message.Role = Summary
		p.say(&p.facts, message)
	case row.IsMeta || row.Source == "harness":
	case startsWithAny(text, "<command-name>", "<command-message>") && tagged(text, "command-args") != "":
		message.Text = tagged(text, "command-name") + " " + tagged(text, "command-args") // what the user typed
		p.say(&p.facts, message)
	case !isClaudeInjection(text):
		if row.Type == "user" {
			p.newTurn()
		}
		p.say(&p.facts, message)
	}
}
