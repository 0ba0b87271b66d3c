package transcript

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"nacre/internal/wordlist"
)

const copilotName = "copilot-cli"

// Copilot reads the files under Copilot CLI's session-state directory.
func Copilot() Format {
	events := jsonLines(func(log *lineLog) lineParser { return &copilot{lineLog: log} })
	return Format{kinds: []kind{{"*/events.jsonl", events}, {"*/workspace.yaml", header(copilotWorkspace)}, {"*.jsonl", events}}}
}

func copilotWorkspace(path string) Thread {
	var workspace struct{ ID, Name, Summary, Cwd string }
	data, _ := readWhole(path)
	_ = yaml.Unmarshal(data, &workspace) // one that is half written is read again
	if workspace.ID != filepath.Base(filepath.Dir(path)) {
		return Thread{}
	}
	return Thread{ID: workspace.ID, Title: cmp.Or(workspace.Name, workspace.Summary), Dir: workspace.Cwd}
}

type copilotPlace struct {
	Dir    string `json:"cwd"`
	Branch string `json:"branch"`
}

type copilotRow struct {
	Type      string `json:"type"`
	ID        string `json:"id"`
	Timestamp moment `json:"timestamp"`
	Agent     string `json:"agentId"`
	Data      struct {
		copilotPlace
		SessionID     string               `json:"sessionId"`
		Context       object[copilotPlace] `json:"context"`
		SelectedModel string               `json:"selectedModel"`
		Model         loose[string]        `json:"model"`
		Content       prose                `json:"content"`
		Source        loose[string]        `json:"source"`
		Summary       string               `json:"summaryContent"`
		Message       loose[string]        `json:"message"`
		Description   string               `json:"agentDescription"`

		CallID    string   `json:"toolCallId"`
		Tool      string   `json:"toolName"`
		Arguments embedded `json:"arguments"`
		Success   bool     `json:"success"`
		Error     failure  `json:"error"`
		Result    object[struct {
			Content prose `json:"content"`
		}] `json:"result"`
		Shell object[copilotShell] `json:"shellExecution"`
		Kind  object[copilotShell] `json:"kind"`
	} `json:"data"`
}

type copilotShell struct {
	ID   jsontext.Value `json:"shellId"`
	Exit number         `json:"exitCode"`
}

func (s copilotShell) name() string { return strings.Trim(string(s.ID), `"`) }

type copilot struct {
	*lineLog
	place copilotPlace
}

func (p *copilot) parse(line []byte) bool {
	var row copilotRow
	whole := decode(line, &row)
	data, family := &row.Data, strings.SplitN(row.Type, ".", 2)[0]
	if row.Type == "session.start" && p.facts.ID == "" {
		p.facts = Thread{ID: data.SessionID, Dir: data.Context.V.Dir, Started: row.Timestamp.get(), Resume: resume("copilot --resume=", data.SessionID)}
		p.hold("start")
	}
	facts := &p.facts
	if row.Agent != "" {
		facts = &Thread{ID: row.Agent, Parent: p.facts.ID, Subagent: true, Dir: p.facts.Dir, Title: data.Description}
	}
	message := Message{Key: keyOf(row.Timestamp.Value, copilotName, cmp.Or(row.ID, p.position())), Time: row.Timestamp.get(), Text: string(data.Content)}
	switch row.Type {
	case "session.start", "session.resume", "session.context_changed":
		p.place = cmp.Or(data.Context.V, data.copilotPlace, p.place)
		p.facts.Branch, p.facts.Model = cmp.Or(p.place.Branch, p.facts.Branch), cmp.Or(data.SelectedModel, p.facts.Model)
		p.hold("context")
	case "session.info":
		p.forked(data.Message.V)
	case "subagent.started":
		if !p.replaying {
			p.note(facts)
		}
	case "user.message":
		if row.Agent == "" {
			p.newTurn()
		}
		message.Role, message.Text = User, withoutTag(withoutTag(message.Text, "system_notification"), "system_reminder")
		if row.Agent != "" || !startsWithAny(data.Source.V, "skill", "system", "autopilot", "hook") {
			p.say(facts, message)
		}
	case "assistant.message":
		if data.Model.V != "" && row.Agent == "" {
			p.hold("model")
		}
		message.Role, facts.Model = Assistant, cmp.Or(data.Model.V, facts.Model)
		p.say(facts, message)
	case "session.compaction_complete":
		message.Role, message.Text = Summary, data.Summary
		p.say(facts, message)
	case "tool.execution_start", "tool.user_requested":
		p.start(facts, &row, message.Key)
	case "tool.execution_complete":
		p.complete(facts, &row)
	case "system.notification":
		p.ended(facts, &row)
	default:
		// Each family gains bookkeeping events with most releases.
		return wordlist.Has("session hook model subagent system permission skill abort external_tool", family) ||
			startsWithAny(row.Type, "assistant.turn_", "assistant.reasoning", "assistant.intent", "assistant.usage", "tool.execution_p")
	}
	return whole && p.facts.ID != ""
}

// forked reads the notice that ends a fork's copy: Forked from "name" (ID) as "name" (ID).
func (p *copilot) forked(notice string) {
	if source, _, found := strings.Cut(notice, `) as "`); found && strings.HasPrefix(notice, "Forked from ") {
		p.facts.Parent = source[strings.LastIndexByte(source, '(')+1:]
		p.hold("fork")
	}
}

func (p *copilot) start(facts *Thread, row *copilotRow, key int64) {
	data := &row.Data
	if wordlist.Has("read_bash read_powershell", data.Tool) {
		var shell copilotShell
		decode(data.Arguments, &shell)
		p.divert(shell.name(), row.Agent+data.CallID)
		return
	}
	c := toolCall(key, row.Timestamp.get(), data.Tool, "").
		asShell(wordlist.Has("bash powershell local_shell", data.Tool), copilotName, data.CallID, p.place.Dir, data.Arguments)
	if c.command.Branch = p.place.Branch; row.Type == "tool.user_requested" {
		c.command.ByUser, c.command.Intent = true, ""
	}
	p.ask(facts, row.Agent+data.CallID, c)
}

func (p *copilot) complete(facts *Thread, row *copilotRow) {
	data := &row.Data
	w := p.take(row.Agent + data.CallID)
	if w.call == nil {
		return
	}
	c, text := w.call, cmp.Or(string(data.Result.V.Content), string(data.Error))
	output, status, _ := cutLastLine(text, "<")
	exit := data.Shell.V.Exit.get().Or(numberAfter(status, "with exit code "))
	_, shell, named := strings.Cut(status, "shellId: ")
	if !named && !strings.HasPrefix(status, "exited with") {
		output = text
	}
	switch {
	case !c.isShell() || !data.Success && !exit.Known:
		if c.Run == 0 {
			p.answer(facts, c, text, !data.Success)
		}
	case exit.Known || !named:
		if c.Run == 0 { // the end of one in the background is noticed late
			c.endsAt(row.Timestamp.get())
		}
		p.ran(facts, c, continued(c.command.Output, copilotOutput(output)), exit.Or(c.command.Exit))
	default:
		p.ran(facts, c, continued(c.command.Output, output), c.command.Exit)
		shell, _, _ = strings.Cut(strings.TrimSuffix(shell, ">"), " ")
		p.inBackground(w, shell)
	}
}

// copilotOutput replaces the notice of a large output with its file, which lasts only until Copilot exits, or else with its preview.
func copilotOutput(output string) string {
	if !strings.HasPrefix(output, "Output too large to read at once") {
		return output
	}
	notice, rest, _ := strings.Cut(output, "\n")
	_, preview, _ := strings.Cut(rest, " chars):\n")
	if _, file, _ := strings.Cut(notice, "Saved to: "); matches("*-copilot-tool-output-*.txt", filepath.Base(file)) {
		return cmp.Or(readOutput(file), preview, output)
	}
	return output
}

// continued adds what a look at a running command showed, which may be all of its output again.
func continued(before, seen string) string {
	if strings.HasPrefix(seen, before) {
		return seen
	}
	return joinLines(before, seen)
}

// ended takes the status of a command in the background. It stays there, since its output is read later.
func (p *copilot) ended(facts *Thread, row *copilotRow) {
	shell := row.Data.Kind.V
	if w := p.take(background + shell.name()); w.call != nil {
		p.ranUnseen(facts, w.call, shell.Exit.get())
		p.await(w)
	}
}
