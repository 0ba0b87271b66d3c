package transcript

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/timeline"
	"nacre/internal/wordlist"
)

const geminiName = "gemini-cli"

// Gemini reads the files under Gemini CLI's tmp directory.
func Gemini() Format {
	log := jsonLines(func(log *lineLog) lineParser { return &gemini{log} })
	return Format{kinds: []kind{{"*/chats/session-*.jsonl", log}, {"*/chats/*/*.jsonl", log}, {"*/chats/session-*.json", readGeminiDocument}}}
}

// geminiRow is a header, a message or a change. An older session is one header with all its messages.
type geminiRow struct {
	geminiFacts
	geminiMessage
	Set    *geminiFacts   `json:"$set"`
	Patch  jsontext.Value `json:"$patch"`
	Rewind jsontext.Value `json:"$rewindTo"`
}

type geminiFacts struct {
	SessionID string          `json:"sessionId"`
	Hash      string          `json:"projectHash"`
	Started   moment          `json:"startTime"`
	Kind      string          `json:"kind"`
	Summary   string          `json:"summary"`
	Messages  []geminiMessage `json:"messages"`
}

type geminiMessage struct {
	ID        string             `json:"id"`
	Type      string             `json:"type"`
	Timestamp moment             `json:"timestamp"`
	Model     string             `json:"model"`
	Content   blocks[geminiPart] `json:"content"`
	Typed     blocks[geminiPart] `json:"displayContent"` // before files and commands were expanded
	Calls     []geminiCall       `json:"toolCalls"`
}

type geminiPart struct {
	Text    string `json:"text"`
	Thought bool   `json:"thought"`
}

type geminiCall struct {
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"args"`
	Status    string         `json:"status"`
	Timestamp moment         `json:"timestamp"`
	Result    blocks[struct {
		Function struct {
			ID       string `json:"id"`
			Response struct {
				Output prose   `json:"output"`
				Error  failure `json:"error"`
			} `json:"response"`
		} `json:"functionResponse"`
	}] `json:"result"`
}

func readGeminiDocument(path string, r *reading) error {
	data, err := readWhole(path)
	if err != nil {
		return err
	} else if !isWhole(data) {
		return errors.New("it is not whole JSON")
	}
	p := gemini{&lineLog{reading: r, path: path, held: map[string][]extent{}}}
	r.count(p.parse(data))
	r.note(&p.facts)
	r.flush("{}")
	return nil
}

// gemini reads a log in which a message is written again, whole, at each change. Compression
// writes the turns that it keeps once more under new ids; said is 1 while those go by.
type gemini struct{ *lineLog }

func (p *gemini) parse(line []byte) bool {
	var row geminiRow
	switch {
	case !decode(line, &row):
		return false
	case row.SessionID != "":
		p.begin(&row.geminiFacts)
		return p.update(&row.geminiFacts)
	case p.facts.ID == "":
		return false
	case row.Set != nil:
		return p.update(row.Set)
	case row.Patch != nil || row.Rewind != nil: // these repeat or remove what was said
		p.said = 0
		return true
	}
	return p.message(&row.geminiMessage)
}

// projectDir is the directory that Gemini keeps for the session's project.
func (p *gemini) projectDir() string {
	dir := filepath.Dir(p.path)
	if filepath.Base(dir) != "chats" {
		dir = filepath.Dir(dir)
	}
	return filepath.Dir(dir)
}

func (p *gemini) begin(header *geminiFacts) {
	p.facts = Thread{ID: header.SessionID, Started: header.Started.get(), Subagent: header.Kind == "subagent", Dir: geminiRoot(p.projectDir(), header.Hash)}
	if folder := filepath.Base(filepath.Dir(p.path)); folder != "chats" {
		p.facts.Parent, p.facts.Subagent = folder, true
	}
	if !p.facts.Subagent {
		p.facts.Resume = resume("gemini --resume ", p.facts.ID)
	}
	p.hold("header")
}

// geminiRoot finds the project, of which a session names only the hash.
func geminiRoot(projectDir, hash string) string {
	if root, _ := readWhole(filepath.Join(projectDir, ".project_root")); len(root) > 0 {
		return strings.TrimSpace(string(root))
	}
	var registry struct {
		Projects map[string]string `json:"projects"`
	}
	readHeader(filepath.Join(projectDir, "..", "..", "projects.json"), &registry)
	for root, name := range registry.Projects {
		if sum := sha256.Sum256([]byte(root)); name == filepath.Base(projectDir) || hex.EncodeToString(sum[:]) == hash {
			return root
		}
	}
	return ""
}

func (p *gemini) update(facts *geminiFacts) (understood bool) {
	if facts.Summary != "" && !p.facts.Subagent { // a subagent's is its answer
		p.facts.Title = facts.Summary
		p.hold("title")
	}
	if facts.Messages == nil {
		return true
	}
	p.said, understood = 0, true
	for i := range facts.Messages {
		understood = p.message(&facts.Messages[i]) && understood
	}
	p.said = 0
	return understood
}

func geminiText(content blocks[geminiPart]) string {
	texts := []string{content.Plain}
	for _, part := range content.List {
		if !part.Thought {
			texts = append(texts, part.Text)
		}
	}
	return joinLines(slices.DeleteFunc(texts, func(text string) bool {
		return startsWithAny(text, "<session_context>", "<loaded_context>", "<hook_context>")
	})...)
}

func (p *gemini) message(m *geminiMessage) bool {
	message := Message{
		Key: keyOf(0, geminiName, p.facts.ID, m.ID), Role: User, Time: m.Timestamp.get(),
		Text: cmp.Or(geminiText(m.Typed), geminiText(m.Content)),
	}
	if m.Model != "" {
		p.facts.Model, p.said = m.Model, 0
	}
	switch {
	case m.ID == "" || !wordlist.Has("user gemini info warning error", m.Type):
		return false
	case p.said == 1:
	case m.Type == "gemini" && message.Text == "Got it. Thanks for the additional context!":
		p.said = 1
	case m.Type == "gemini":
		message.Role = Assistant
		p.say(&p.facts, message)
		for i := range m.Calls {
			p.call(&message, i, &m.Calls[i])
		}
	case m.Type == "user":
		p.prompt(message)
	}
	return true
}

func (p *gemini) prompt(message Message) {
	typed, isCommand := strings.CutPrefix(message.Text, "I ran the following shell command:\n```sh\n")
	switch {
	case isCommand:
		p.typed(message, typed)
	case strings.Contains(message.Text, "<state_snapshot>") && strings.Contains(message.Text, "</state_snapshot>"):
		message.Role, message.Text = Summary, strings.TrimSpace(tagged(message.Text, "state_snapshot"))
		p.say(&p.facts, message)
	case !startsWithAny(message.Text, "System: ", "Here is the user's editor context", "Here is a summary of changes in the user's editor context"):
		said, _, _ := strings.Cut(message.Text, "\n--- Content from referenced files ---")
		message.Text = strings.TrimSpace(said)
		p.say(&p.facts, message)
	}
}

func (p *gemini) typed(message Message, text string) {
	unescape := strings.NewReplacer(`\\`, `\`, "\\`", "`").Replace
	command, output, _ := strings.Cut(strings.TrimSuffix(text, "\n```"), "\n```\n\nThis produced the following result:\n```\n")
	exit := timeline.Some(0)
	if startsWithAny(output, "Command exited with code ", "Command was cancelled.", "Command terminated by signal", "Command moved to background") {
		var status string
		status, output, _ = strings.Cut(output, "\n")
		exit = numberAfter(status, "with code ")
	}
	c := toolCall(message.Key, message.Time, "run_shell_command", "").shell(geminiName, Command{Text: unescape(command), Dir: p.facts.Dir, ByUser: true})
	p.ran(&p.facts, c, unescape(unless(output, "(Command produced no output)")), exit)
}

func (p *gemini) call(of *Message, nth int, made *geminiCall) {
	c := toolCall(keyOf(of.Key+int64(nth), made.ID), of.Time, made.Name, "").
		asShell(made.Name == "run_shell_command", geminiName, made.ID, p.facts.Dir, made.Arguments)
	text, failed := made.Result.Plain, wordlist.Has("error cancelled", made.Status)
	for _, part := range made.Result.List {
		if response := part.Function.Response; text == "" || part.Function.ID == made.ID {
			text = joinLines(string(response.Output), string(response.Error))
		}
	}
	if strings.Contains(text, "<tool_output_masked>") {
		return // a later copy, whose result was put aside to save room
	}
	text = p.fullOutput(text)
	if inner, closed := between(text, "<untrusted_context>\n", "\n</untrusted_context>"); closed && strings.HasPrefix(text, "<untrusted_context>") {
		text = inner
	}
	output, exit, ran := geminiOutcome(text)
	if !c.isShell() || text == "" || !ran && failed {
		p.answer(&p.facts, c, text, failed)
		return
	}
	if !strings.HasPrefix(text, "Command moved to background") {
		c.endsAt(made.Timestamp.get())
	}
	p.ran(&p.facts, c, output, exit)
}

// fullOutput replaces a result that was cut. Only the file's name is taken from the text.
func (p *gemini) fullOutput(text string) string {
	if !strings.HasPrefix(text, "Output too large.") {
		return text
	}
	notice, kept, _ := strings.Cut(text, "\n")
	return cmp.Or(readOutput(filepath.Join(p.projectDir(), "tool-outputs", filepath.Base("session-"+p.facts.ID), filepath.Base(notice))), kept)
}

// geminiOutcome reads a command's result from its end, where a status is given only if it is not zero.
func geminiOutcome(text string) (output string, exit timeline.Optional, ran bool) {
	if strings.HasPrefix(text, "Command: ") && strings.Contains(text, "\nOutput: ") { // older versions repeat the call
		text = text[strings.Index(text, "\nOutput: ")+1:]
	}
	output, ran = strings.CutPrefix(text, "Output: ")
	if !ran {
		_, output, ran = strings.Cut(text, "before it was cancelled:\n")
		if ran || startsWithAny(text, "Command moved to background", "Command was automatically cancelled") {
			return output, exit, true
		}
		return text, exit, false
	}
	output, _, _ = cutLastLine(output, "Process Group PGID: ")
	output, _, _ = cutLastLine(output, "Background PIDs: ")
	output, signal, _ := cutLastLine(output, "Signal: ")
	output, code, hasCode := cutLastLine(output, "Exit Code: ")
	if exit = leadingNumber(code); !hasCode && unless(signal, "(none)") == "" {
		exit = timeline.Some(0)
	}
	return unless(strings.TrimSuffix(output, "\nError: (none)"), "(empty)"), exit, true
}
