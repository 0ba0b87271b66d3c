package transcript

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/sqlite"
	"nacre/internal/timeline"
	"nacre/internal/wordlist"
)

// opencodeMessage is a row of version 2, or a message of version 1 with its parts as the content.
type opencodeMessage struct {
	Kind    string         `json:"role"`
	Text    string         `json:"text"`
	Content []opencodePart `json:"content"`
	Summary jsontext.Value `json:"summary"`
	Parent  string         `json:"parentID"`
	Finish  string         `json:"finish"`
	Time    opencodeTimes  `json:"time"`
	ModelID string         `json:"modelID"`
	Model   object[struct {
		ID string `json:"id"`
	}] `json:"model"`

	ShellID string `json:"shellID"`
	Command string `json:"command"`
	Status  string `json:"status"`
	Exit    number `json:"exit"`
	Output  object[struct {
		Output string `json:"output"`
	}] `json:"output"`

	Metadata object[opencodeMetadata] `json:"metadata"`

	notice        *opencodeMessage // of the end of one of its commands, in the background
	made, changed int64
	size          int
}

type opencodeTimes struct {
	Created   moment `json:"created"`
	Start     moment `json:"start"`
	Ran       moment `json:"ran"`
	End       moment `json:"end"`
	Completed moment `json:"completed"`
}

type opencodePart struct {
	Type      string        `json:"type"`
	Text      string        `json:"text"`
	Synthetic bool          `json:"synthetic"`
	ID        string        `json:"id"`
	CallID    string        `json:"callID"`
	Name      loose[string] `json:"name"`
	Tool      string        `json:"tool"`
	Time      opencodeTimes `json:"time"`
	State     object[struct {
		Status  string         `json:"status"`
		Input   jsontext.Value `json:"input"`
		Output  prose          `json:"output"`
		Error   failure        `json:"error"`
		Time    opencodeTimes  `json:"time"`
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
		Metadata object[opencodeMetadata] `json:"metadata"`
	}] `json:"state"`
}

type opencodeMetadata struct {
	Exit   number        `json:"exit"`
	Status loose[string] `json:"status"`
	Shell  loose[string] `json:"shellID"`
	Output prose         `json:"output"`
	File   string        `json:"outputPath"`
	Calls  []struct {
		Tool   string         `json:"tool"`
		Status string         `json:"status"`
		Input  jsontext.Value `json:"input"`
	} `json:"toolCalls"`
}

// addParts gives a message of version 1 the form that an upgrade would.
func (m *opencodeMessage) addParts(db *sqlite.DB, id string) (understood bool) {
	understood, m.Content = true, []opencodePart{}
	var texts []string
	for row := range db.Query("SELECT time_updated, data FROM part WHERE message_id = ? ORDER BY id", id) {
		var part opencodePart
		understood = decode(row.Bytes(1), &part) && part.isKnown() && understood
		m.Content, m.changed, m.size = append(m.Content, part), max(m.changed, row.Int(0)), m.size+len(row.Bytes(1))
		if part.Type == "text" && !part.Synthetic {
			texts = append(texts, part.Text)
		}
	}
	if m.Text = joinLines(texts...); m.Summary.Kind() == 't' {
		m.Kind, m.made = "compaction", cmp.Or(db.Int("SELECT time_created FROM message WHERE id = ?", m.Parent), m.made)
	}
	return understood
}

func (p *opencodePart) isKnown() bool {
	return wordlist.Has("text tool reasoning step-start step-finish file patch snapshot agent retry compaction subtask", p.Type)
}

func (m *opencodeMessage) isUnfinished() bool {
	return !m.Time.Completed.Known || slices.ContainsFunc(m.Content, func(part opencodePart) bool {
		return part.Type == "tool" && !wordlist.Has("completed error", part.State.V.Status)
	})
}

func (o *opencode) message(s *opencodeSession, m *opencodeMessage) (understood bool) {
	message := Message{Key: keyOf(m.made, opencodeName, strconv.FormatInt(s.first, 10), s.own, m.Kind), Time: timeline.Optional{Value: m.made, Known: m.made > 0}}
	switch m.Kind {
	case "user":
		message.Role, message.Text = User, unquoted(strings.TrimPrefix(m.Text, "You are a subagent spawned by another session.\n"))
		o.say(&s.Thread, message)
	case "compaction":
		if message.Role, message.Text = Summary, m.Text; m.Summary.Kind() == '"' {
			message.Text = describe(m.Summary)
		}
		o.say(&s.Thread, message)
	case "shell":
		c := toolCall(message.Key, message.Time, "shell", "").shell(opencodeName, Command{CallID: m.ShellID, Text: m.Command, Dir: s.Dir, ByUser: true})
		c.endsAt(m.Time.Completed.get())
		o.ran(&s.Thread, c, m.Output.V.Output, m.Exit.get())
	case "assistant":
		s.Model = cmp.Or(m.ModelID, m.Model.V.ID, s.Model)
		return o.reply(s, m, message)
	default:
		return wordlist.Has("system synthetic idle skill model-switched agent-switched location-switched", m.Kind)
	}
	return true
}

// unquoted undoes the quoting that `opencode run` gives a prompt of several words.
func unquoted(prompt string) string {
	inner, opened := strings.CutPrefix(prompt, `"`)
	inner, closed := strings.CutSuffix(inner, `"`)
	if !opened || !closed || !strings.Contains(inner, " ") || strings.Count(inner, `"`) != strings.Count(inner, `\"`) {
		return prompt
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}

func (o *opencode) reply(s *opencodeSession, m *opencodeMessage, whole Message) (understood bool) {
	understood = m.Content != nil
	var texts, calls int64
	for i := range m.Content {
		switch part := &m.Content[i]; {
		case part.Type == "text" && !part.Synthetic && strings.TrimSpace(part.Text) != "":
			texts++
			o.say(&s.Thread, Message{Key: keyOf(whole.Key + texts), Role: Assistant, Time: whole.Time, Text: part.Text})
		case part.Type == "tool":
			calls++
			o.call(s, m, part, Message{Key: keyOf(whole.Key+calls, "call"), Time: whole.Time})
		default:
			understood = understood && part.isKnown()
		}
	}
	return understood
}

func isOpencodeShell(tool string) bool { return tool == "bash" || tool == "shell" }

func (o *opencode) call(s *opencodeSession, m *opencodeMessage, part *opencodePart, in Message) {
	state, id, tool := &part.State.V, cmp.Or(part.CallID, part.ID), cmp.Or(part.Tool, part.Name.V)
	metadata := &state.Metadata.V
	at := state.Time.Start.get().Or(part.Time.Ran.get()).Or(part.Time.Created.get()).Or(in.Time)
	c := toolCall(in.Key, at, tool, "").asShell(isOpencodeShell(tool), opencodeName, id, s.Dir, state.Input)
	text := string(state.Output)
	for i, block := range state.Content {
		if i == 0 || !c.isShell() { // after a command's output comes a note of its status
			text = joinLines(text, block.Text)
		}
	}
	failed := state.Status == "error"
	switch {
	case !failed && state.Status != "completed":
		o.say(&s.Thread, c.Message)
	case !c.isShell() || failed && metadata.Output == "":
		o.script(s, c, metadata)
		o.answer(&s.Thread, c, joinLines(text, string(state.Error)), failed)
	case m.notice != nil && m.notice.Metadata.V.Shell == metadata.Shell:
		output, _ := between(m.notice.Text, "\">\n", "\n</shell>")
		output, _, _ = cutLastLine(output, "Exited with code ")
		o.ran(&s.Thread, c, o.fullOutput(output, ""), m.notice.Metadata.V.Exit.get())
	case metadata.Status.V == "running":
		o.ranUnseen(&s.Thread, c, timeline.Optional{})
	default:
		// Version 1 files what the user types as a reply of its own making, with a ULID for the call and no status.
		const ulid = 26
		c.command.ByUser = m.Finish == "" && !metadata.Exit.Known && len(id) == ulid && id == strings.ToUpper(id)
		c.endsAt(state.Time.End.get().Or(part.Time.Completed.get()))
		o.ran(&s.Thread, c, o.fullOutput(cmp.Or(text, string(metadata.Output)), metadata.File), metadata.Exit.get())
	}
}

// fullOutput replaces an output that was cut. Version 1 names its file in a field, and 2 in a last line.
func (o *opencode) fullOutput(kept, file string) string {
	if file != "" {
		kept = cmp.Or(readOutput(filepath.Join(o.path, "..", "tool-output", filepath.Base(file))), kept)
	} else if _, note, cut := cutLastLine(kept, "[showing "); cut && strings.HasSuffix(note, ".out]") {
		file = strings.TrimSuffix(note, "]")
		kept = cmp.Or(readOutput(filepath.Join(o.path, "..", "shell", filepath.Base(filepath.Dir(file)), filepath.Base(file))), kept)
	}
	return unless(withoutTag(kept, "shell_metadata"), "(no output)")
}

// ended gives again the reply that started a command in the background, now with the notice of its end.
func (o *opencode) ended(db *sqlite.DB, s *opencodeSession, place int64, notice *opencodeMessage) {
	const replies = "SELECT time_created, data FROM session_message WHERE session_id = ? AND seq < ? AND type = 'assistant' AND instr(data, ?) ORDER BY seq DESC"
	for row := range db.Query(replies, s.ID, place, `"shellID":"`+notice.Metadata.V.Shell.V+`"`) {
		if m := (opencodeMessage{Kind: "assistant", made: row.Int(0), notice: notice}); decode(row.Bytes(1), &m) {
			o.message(s, &m)
		}
		return
	}
}

func (o *opencode) script(s *opencodeSession, c *call, metadata *opencodeMetadata) {
	for i, nested := range metadata.Calls {
		if c.own = c.own || isOwnTool(nested.Tool); isOpencodeShell(nested.Tool) && nested.Status == "completed" {
			o.scripted(&s.Thread, opencodeName, c, i, shellInputOf(nested.Input).command("", s.Dir))
		}
	}
}
