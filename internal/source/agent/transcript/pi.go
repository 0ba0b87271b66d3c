package transcript

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/timeline"
	"nacre/internal/wordlist"
)

const (
	piName  = "pi"
	ompName = "omp"
)

// Pi reads the files under pi's sessions directory.
func Pi() Format {
	log := jsonLines(func(log *lineLog) lineParser { return &pi{lineLog: log, name: piName} })
	return Format{kinds: []kind{{"*/*.jsonl", log}, {"*.jsonl", log}}}
}

type piRow struct {
	Type      string    `json:"type"`
	ID        string    `json:"id"`
	Timestamp moment    `json:"timestamp"`
	Dir       string    `json:"cwd"`
	Parent    string    `json:"parentSession"`
	Name      string    `json:"name"`
	Title     string    `json:"title"`
	Summary   string    `json:"summary"`
	Message   piMessage `json:"message"`
}

type piMessage struct {
	Role      string          `json:"role"`
	Model     string          `json:"model"`
	Content   blocks[piBlock] `json:"content"`
	Synthetic bool            `json:"synthetic"`

	CallID   string `json:"toolCallId"`
	IsError  bool   `json:"isError"`
	Duration number `json:"durationMs"`
	Details  object[struct {
		Exit     number `json:"exitCode"`
		Duration number `json:"wallTimeMs"`
		Async    object[struct {
			State string `json:"state"`
		}] `json:"async"`
	}] `json:"details"`
	Nested object[struct {
		Calls []piNested `json:"calls"`
	}] `json:"nestedCalls"`

	Command  string `json:"command"`
	Output   string `json:"output"`
	Exit     number `json:"exitCode"`
	Excluded bool   `json:"excludeFromContext"`
}

type piBlock struct {
	Type      string         `json:"type"`
	Text      string         `json:"text"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Intent    string         `json:"intent"`
	Arguments jsontext.Value `json:"arguments"`
}

type piNested struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Arguments embedded `json:"arguments"`
	Status    string   `json:"status"`
	Error     failure  `json:"error"`
	Duration  number   `json:"durationMs"`
}

// pi reads the format that pi and oh-my-pi share. Its lines form a tree, and every branch is kept.
type pi struct {
	*lineLog
	name    string
	foreign bool // the file is the other agent's, in a directory that both use
	titled  bool // it starts with oh-my-pi's title record
}

func (p *pi) parse(line []byte) bool {
	if p.foreign {
		return true
	}
	var row piRow
	whole := decode(line, &row)
	key := keyOf(row.Timestamp.Value, p.name, cmp.Or(row.ID, p.position()))
	switch row.Type {
	case "title": // overwritten in place, so it always has the latest
		p.titled, p.facts.Title = true, row.Title
		p.hold("slot")
	case "session":
		p.begin(&row)
	case "session_info", "title_change":
		p.facts.Title = cmp.Or(row.Name, row.Title, p.facts.Title)
	case "compaction", "branch_summary":
		p.say(&p.facts, Message{Key: key, Role: Summary, Time: row.Timestamp.get(), Text: row.Summary})
	case "message":
		return whole && p.facts.ID != "" && p.message(key, row.Timestamp.get(), &row.Message)
	default:
		return wordlist.Has("model_change thinking_level_change usage label custom custom_message context_edit session_init "+
			"model_usage credential_pin mode_change service_tier_change ttsr_injection reset_boundary mcp_tool_selection", row.Type)
	}
	return whole
}

func (p *pi) begin(header *piRow) {
	p.hold("header")
	if p.foreign = (p.titled || isOmpPath(p.path)) != (p.name == ompName); p.foreign {
		return
	}
	p.facts = Thread{ID: header.ID, Dir: header.Dir, Title: cmp.Or(p.facts.Title, header.Title), Started: header.Timestamp.get(), Parent: piID(header.Parent)}
	switch parent := ompParent(p.path); {
	case p.name == piName:
		p.facts.Resume = resume("pi --session ", header.ID)
	case parent == "":
		p.facts.Resume = resume("omp --resume ", header.ID)
	default:
		p.facts.Parent, p.facts.Subagent = parent, true
	}
}

// piID takes a session's id, or the path of its file, which is named TIME_ID.jsonl.
func piID(session string) string {
	name := strings.TrimSuffix(filepath.Base(session), ".jsonl")
	if _, id, found := strings.Cut(name, "Z_"); found {
		return id
	}
	return unless(name, ".")
}

func (m *piMessage) text() string {
	texts := []string{m.Content.Plain}
	for _, block := range m.Content.List {
		texts = append(texts, block.Text)
	}
	return joinLines(texts...)
}

func (p *pi) message(key int64, at timeline.Optional, m *piMessage) bool {
	switch m.Role {
	case "user":
		if p.newTurn(); !m.Synthetic {
			p.say(&p.facts, Message{Key: key, Role: User, Time: at, Text: withoutTag(withoutSkill(m.text()), "system-reminder")})
		}
	case "assistant":
		p.facts.Model = cmp.Or(m.Model, p.facts.Model)
		p.say(&p.facts, Message{Key: key, Role: Assistant, Time: at, Text: m.text()})
		for i, block := range m.Content.List {
			if block.Type == "toolCall" {
				c := toolCall(keyOf(key+int64(i), block.ID), at, block.Name, "").asShell(isPiShell(block.Name), p.name, block.ID, p.facts.Dir, block.Arguments)
				c.command.Intent = cmp.Or(c.command.Intent, block.Intent)
				p.ask(&p.facts, block.ID, c)
			}
		}
	case "toolResult":
		if c := p.take(m.CallID).call; c != nil {
			p.result(c, at, m)
		}
	case "bashExecution":
		if !m.Excluded { // the user kept it from the model
			p.ran(&p.facts, toolCall(key, at, "bash", "").shell(p.name, Command{Text: m.Command, Dir: p.facts.Dir, ByUser: true}), m.Output, m.Exit.get())
		}
	default:
		return wordlist.Has("system developer fileMention pythonExecution custom hookMessage branchSummary compactionSummary", m.Role)
	}
	return true
}

func isPiShell(tool string) bool { return tool == "bash" || tool == "powershell" }

// withoutSkill turns a skill that pi expanded back into what the user typed.
func withoutSkill(prompt string) string {
	rest, isSkill := strings.CutPrefix(prompt, `<skill name="`)
	name, _, _ := strings.Cut(rest, `"`)
	if _, typed, closed := strings.Cut(rest, "</skill>"); isSkill && closed {
		return strings.TrimSpace("/skill:" + name + " " + strings.TrimSpace(typed))
	}
	return prompt
}

// piOutcome splits a command's result. An error with no status in its last line means that nothing ran.
func piOutcome(text string, isError bool) (output string, exit timeline.Optional, ran bool) {
	if !isError {
		return unless(text, "(no output)"), timeline.Some(0), true
	}
	output, status, _ := cutLastLine(text, "Command ")
	if !startsWithAny(status, "exited", "timed out", "aborted", "cancelled", "terminated") {
		return text, exit, false
	}
	return unless(output, "(no output)"), numberAfter(status, "exited with code "), true
}

func (p *pi) result(c *call, at timeline.Optional, m *piMessage) {
	details := &m.Details.V
	output, exit, ran := piOutcome(m.text(), m.IsError || details.Exit.Known && details.Exit.Value != 0)
	switch {
	case !c.isShell() || !ran && !details.Exit.Known:
		p.script(c, m.Nested.V.Calls)
		p.answer(&p.facts, c, m.text(), m.IsError)
	case details.Async.V.State == "running":
		p.ranUnseen(&p.facts, c, timeline.Optional{})
	default:
		c.endsAt(at)
		c.command.Duration = m.Duration.get().Or(details.Duration.get()).Or(c.command.Duration)
		p.ran(&p.facts, c, output, details.Exit.get().Or(exit))
	}
}

func (p *pi) script(c *call, calls []piNested) {
	for i, nested := range calls {
		c.own = c.own || isOwnTool(nested.Name)
		output, exit, ran := piOutcome(string(nested.Error), nested.Status != "ok")
		if isPiShell(nested.Name) && ran {
			command := shellInputOf(nested.Arguments).command(nested.ID, p.facts.Dir)
			command.Exit, command.Duration, command.Output, command.HasOutput = exit, nested.Duration.get(), output, nested.Status != "ok"
			p.scripted(&p.facts, p.name, c, i, command)
		}
	}
}
