package config

import "time"

// Assistant configures the ? assistant.
type Assistant struct {
	QuestionMark    bool `toml:"question_mark" help:"Bind ? on an empty prompt, once a chat model is set."`
	Tools           bool `toml:"tools" help:"Offer the model tools. Turn it off for a model that cannot call them, which is otherwise asked twice."`
	ContinueMinutes int  `toml:"continue_minutes" most:"10080" help:"How long an idle conversation is kept. With 0, none is written to disk."`
	LastCommand     bool `toml:"last_command" help:"Send the last command and its exit status with each question."`
	SimilarCommands int  `toml:"similar_commands" most:"20" help:"How many of your nearest commands go with each question."`
}

func defaultAssistant() Assistant {
	return Assistant{QuestionMark: true, Tools: true, LastCommand: true, ContinueMinutes: 60, SimilarCommands: 5}
}

// ConversationLife is how long an idle conversation is kept.
func (a Assistant) ConversationLife() time.Duration {
	return time.Duration(a.ContinueMinutes) * time.Minute
}
