package gateway

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"nacre/internal/engine"
	"nacre/internal/lenient"
	"nacre/internal/llm"
	"nacre/internal/scrub"
)

// chatRequest is what Atuin posts. Old clients send little but the messages.
type chatRequest struct {
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
		Calls   []block `json:"tool_calls"` // from old clients
	} `json:"messages"`
	Context struct {
		OS          string `json:"os"`
		Distro      string `json:"distro"`
		Shell       string `json:"shell"`
		Directory   string `json:"pwd"`
		LastCommand string `json:"last_command"`
	} `json:"context"`
	Config struct {
		Capabilities []string `json:"capabilities"`
		Model        string   `json:"model"`
		Files        []struct {
			Path string `json:"path"`
			Data string `json:"data"`
		} `json:"user_contexts"`
		Skills []struct {
			Name        string `json:"name"`
			Description string `json:"description"`
		} `json:"skills"`
		MoreSkills string `json:"skills_overflow"`
	} `json:"config"`
	Capabilities []string `json:"capabilities"` // from old clients
	SessionID    any      `json:"session_id"`
}

// content is a string or an array of blocks.
type content []block

type block struct {
	Type    string         `json:"type"`
	Text    string         `json:"text"`
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Input   jsontext.Value `json:"input"`
	CallID  string         `json:"tool_use_id"`
	Content content        `json:"content"`
	Failed  bool           `json:"is_error"`
	Remote  bool           `json:"remote"`
}

func (c *content) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	const deepest = 16
	if decoder.StackDepth() > deepest {
		return errors.New("it is nested too deeply")
	}
	if decoder.PeekKind() != '"' {
		return json.UnmarshalDecode(decoder, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.UnmarshalDecode(decoder, &(*c)[0].Text)
}

func (c content) text() string {
	var texts []string
	for _, block := range c {
		if block.Type == "text" {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func invalid(format string, args ...any) *Failure {
	return &Failure{Status: http.StatusBadRequest, Code: "invalid_request", Message: fmt.Sprintf(format, args...)}
}

// parseChat never quotes the body in an error, since it is not yet scrubbed.
func parseChat(body []byte) (*chatRequest, error) {
	var request chatRequest
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if tooIntricate(body) {
		return nil, tooLarge(fmt.Sprintf("%d JSON tokens", mostTokens))
	}
	err := json.Unmarshal(body, &request, lenient.JSON)
	if err == nil {
		return &request, nil
	}
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok && jsontext.Value(body).IsValid(lenient.JSON) {
		if mismatch.JSONPointer == "" {
			return nil, invalid("the body must be a JSON object")
		}
		return nil, invalid("%.100s has the wrong type", mismatch.JSONPointer)
	}
	return nil, &Failure{Status: http.StatusBadRequest, Code: "invalid_json", Message: "the body is not valid JSON"}
}

// mostTokens allows some ten thousand messages. A body of nothing but {} would take fifty times its size to decode.
const mostTokens = 200_000

func tooIntricate(body []byte) bool {
	if len(body) <= mostTokens {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), lenient.JSON)
	for range mostTokens + 1 {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

func tooLarge(limit string) *Failure {
	return &Failure{Status: http.StatusRequestEntityTooLarge, Code: "request_too_large", Message: "the conversation is over " + limit + "; start another with /new"}
}

// session keeps an id of the kind that we give out, and replaces any other.
func (r *chatRequest) session() string {
	given, _ := r.SessionID.(string)
	id, err := uuid.Parse(given)
	if err != nil || id.Version() != 7 {
		id = uuid.Must(uuid.NewV7())
	}
	return id.String()
}

func (r *chatRequest) conversation(scrubber *scrub.Scrubber) (engine.Conversation, error) {
	conversation := engine.Conversation{
		Machine: engine.Machine{OS: r.Context.OS, Shell: r.Context.Shell, Directory: r.Context.Directory, LastCommand: scrubEntries(scrubber, r.Context.LastCommand)},
		Tools:   offered(slices.Concat(r.Config.Capabilities, r.Capabilities)),
	}
	if r.Context.Distro != "" {
		conversation.Machine.OS += " (" + r.Context.Distro + ")"
	}
	for _, file := range r.Config.Files {
		conversation.Files = append(conversation.Files, engine.File{Path: file.Path, Text: file.Data})
	}
	if slices.ContainsFunc(conversation.Tools, func(tool engine.Tool) bool { return tool.Name() == loadSkill }) {
		conversation.MoreSkills = r.Config.MoreSkills
		for _, skill := range r.Config.Skills {
			conversation.Skills = append(conversation.Skills, engine.Skill(skill))
		}
	}
	if len(r.Messages) == 0 {
		return conversation, invalid("messages is missing or empty")
	}
	calls := map[string]block{}
	for i, given := range r.Messages {
		message := engine.Message{Text: given.Content.text()}
		switch given.Role {
		case "assistant":
			message.Role = llm.Assistant
		case "user":
		default:
			return conversation, invalid("/messages/%d/role must be user or assistant", i)
		}
		for _, block := range slices.Concat(given.Content, given.Calls) {
			switch cmp.Or(block.Type, "tool_use") {
			case "tool_use":
				if message.Role == llm.Assistant {
					calls[block.ID] = block
					message.Calls = append(message.Calls, engine.Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
				}
			case "tool_result":
				conversation.Messages = append(conversation.Messages, block.result(scrubber, calls[block.CallID]))
			}
		}
		conversation.Messages = append(conversation.Messages, message)
	}
	if rounds(conversation.Messages) >= mostRounds {
		conversation.Tools = nil
		conversation.Background = "You have used your tools too many times for this question. Answer with what you know."
	}
	return conversation, nil
}

// mostRounds stops a model that calls tools for ever, which Atuin would let it do.
const mostRounds = 50

// rounds counts the replies with calls since the user last spoke.
func rounds(messages []engine.Message) (count int) {
	for _, message := range slices.Backward(messages) {
		if message.Role == llm.User && message.Text != "" {
			break
		}
		count += min(len(message.Calls), 1)
	}
	return count
}

func (b block) result(scrubber *scrub.Scrubber, call block) engine.Message {
	text := b.Content.text()
	if b.Remote && text == "" {
		text = "Another server ran this call, and its result is no longer held."
	}
	if call.Name == searchHistory {
		text = scrubEntries(scrubber, text)
	} else if call.Name == readFile && namesScript(call.Input) {
		text = scrubber.Command(text).String()
	}
	return engine.Message{Role: llm.ToolResult, CallID: b.CallID, Text: text, Failed: b.Failed, Numbered: call.Name == readFile || call.Name == readOutput}
}
