package cli

import (
	"nacre/internal/assistant"
	"nacre/internal/config"
	"nacre/internal/visible"
)

// assistant runs no substitution.
func (c *checkup) assistant() {
	cfg, err := config.Load(c.dirs)
	switch {
	case err != nil: // the store's check reports it
		return
	case !cfg.LLM.HasModel():
		c.note("assistant", "off, since no chat model is set; to choose one, run: nacre setup")
		return
	}
	documents, warnings, err := assistant.Documents(c.dirs)
	if err != nil {
		c.fault("assistant", "%v", err)
		return
	}
	opens := "? on an empty prompt opens it"
	if !cfg.Assistant.QuestionMark {
		opens = "nacre ai opens it, and ? is left alone"
	}
	c.ok("assistant", "%s; here it has %s of instructions and skills", opens, visible.Count(len(documents), "file"))
	for _, warning := range warnings {
		c.note("assistant", "%s", warning)
	}
	for _, d := range documents {
		if d.Pending() {
			c.note("assistant", "%s has commands that are not approved; to see them, run: nacre allow", visible.Path(d.Path))
		}
	}
}
