package engine

import (
	"strings"
	"sync"

	"nacre/internal/engine/danger"
)

// SuggestCommand is the tool with which the model ends its turn on a command.
const SuggestCommand = "suggest_command"

var suggestTool = sync.OnceValue(func() Tool {
	tool := NewTool(SuggestCommand, "Offer the user one command, to run or to edit. This ends your turn, so call it alone.", `{
		"type": "object", "required": ["command"], "properties": {
		"command": {"type": "string", "description": "For the user's shell, ready to run"},
		"description": {"type": "string", "description": "What it does, in a sentence"},
		"danger": {"type": "string", "enum": ["low", "medium", "high"], "description": "Always give it. low: only reads, or is easily undone. high: may destroy something for good"},
		"danger_notes": {"type": "string", "description": "What could be lost"},
		"confidence": {"type": "string", "enum": ["low", "medium", "high"], "description": "That it does what was asked"},
		"confidence_notes": {"type": "string", "description": "What you are unsure of"}}}`)
	tool.schema.lenient = true
	for _, name := range []string{"danger", "confidence"} {
		property := tool.schema.Properties[name]
		property.Enum = append(property.Enum, "med")
		tool.schema.Properties[name] = property
	}
	return tool
})

// Suggestion is a command for the user to run.
type Suggestion struct {
	ID              string // of its call
	Command         string
	Description     string
	Danger          danger.Level
	DangerNotes     string
	Confidence      string // low, medium, high, or empty if the model did not say
	ConfidenceNotes string
}

func suggestionOf(call checkedCall) *Suggestion {
	suggestion := Suggestion{
		ID: call.ID, Command: strings.TrimSpace(call.text("command")), Description: call.text("description"),
		DangerNotes: call.text("danger_notes"), Confidence: call.text("confidence"), ConfidenceNotes: call.text("confidence_notes"),
	}
	if suggestion.Confidence == "med" {
		suggestion.Confidence = "medium"
	}
	switch call.text("danger") {
	case "low":
		suggestion.Danger = danger.Low
	case "med", "medium":
		suggestion.Danger = danger.Medium
	case "high":
		suggestion.Danger = danger.High
	default:
		suggestion.raise(danger.Rating{Level: danger.High, Reason: "the model did not rate this command"})
	}
	return new(suggestion.Rated())
}

// Rated raises the danger to our own rating of the command. A [Turn]'s suggestion has been through it.
func (s Suggestion) Rated() Suggestion {
	if rating := rate(s.Command); rating.Level > danger.Low {
		s.raise(rating)
	}
	return s
}

// raise puts our reason first, since the model's notes may play the danger down.
func (s *Suggestion) raise(rating danger.Rating) {
	s.Danger = max(s.Danger, rating.Level)
	s.DangerNotes = strings.TrimSuffix(rating.Reason+"; "+s.DangerNotes, "; ")
}

// Masked reports whether the command holds a mask in place of a secret. It must then not be run as it is.
func (s Suggestion) Masked() bool { return holdsMask(s.Command) }

// Call is the suggestion as a call of suggest_command.
func (s Suggestion) Call() Call {
	return Call{ID: s.ID, Name: SuggestCommand, Arguments: encode(struct {
		Command         string `json:"command"`
		Description     string `json:"description,omitempty"`
		Danger          string `json:"danger"`
		DangerNotes     string `json:"danger_notes,omitempty"`
		Confidence      string `json:"confidence,omitempty"`
		ConfidenceNotes string `json:"confidence_notes,omitempty"`
	}{s.Command, s.Description, s.Danger.String(), s.DangerNotes, s.Confidence, s.ConfidenceNotes})}
}
