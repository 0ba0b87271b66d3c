package assistant

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"

	"nacre/internal/engine"
	"nacre/internal/engine/danger"
)

// Proposal is a suggested command, with what the user must know of it.
type Proposal struct {
	engine.Suggestion
	// Concerns are why it needs a second confirmation, if it does.
	Concerns []string
	// NeedsEditing is why it may only be put on the prompt, if so.
	NeedsEditing string
}

func (s *Session) propose(suggestion *engine.Suggestion) *Proposal {
	if suggestion == nil {
		return nil
	}
	p := &Proposal{Suggestion: *suggestion}
	concern := func(label, notes string) { p.Concerns = append(p.Concerns, strings.TrimSuffix(label+": "+notes, ": ")) }
	if p.Danger > danger.Low {
		concern(p.Danger.String()+" danger", p.DangerNotes)
	}
	if p.Confidence == "low" {
		concern("low confidence", p.ConfidenceNotes)
	}
	switch {
	case p.Masked():
		p.NeedsEditing = "it holds a mask in place of a secret, for you to fill in"
	case strings.ContainsFunc(p.Command, func(char rune) bool { return char < ' ' && char != '\n' && char != '\t' }):
		p.NeedsEditing = "it holds control characters"
	case s.shell.name != "fish" && expandsHistory(p.Command):
		p.NeedsEditing = "your shell may replace its ! or ^ with an earlier command"
	}
	return p
}

// suggestionIn finds the command in the text of a model that did not call suggest_command: a code
// block for a shell, or the call written out. Given leave to guess, it also takes inline code or a bare line.
func suggestionIn(text string, guess bool) *engine.Suggestion {
	var inline []string
	command := writtenCall(text)
	for _, b := range blocks(text) {
		if command == "" && b.kind == fenced && slices.Contains([]string{"", "sh", "bash", "zsh", "fish", "shell", "console"}, strings.ToLower(b.info)) {
			command = withoutPrompts(b.code)
		}
		if b.kind == prose {
			for _, s := range spans(b.source) {
				if code := withoutPrompts(s.code); startsWithProgram(code) && (strings.Contains(code, " ") || s.end-s.start == len(strings.TrimSpace(text))) {
					inline = append(inline, code)
				}
			}
		}
	}
	switch line := withoutPrompts(strings.TrimSpace(text)); {
	case command != "" || !guess:
	case len(inline) > 0:
		command = inline[0]
	case startsWithProgram(line) && !strings.Contains(line, "\n") && !endsLikeASentence(line):
		command = line
	}
	if command == "" {
		return nil
	}
	return new(engine.Suggestion{Command: command, Confidence: "low", ConfidenceNotes: "it is taken from the model's text, and the model did not rate it"}.Rated())
}

// writtenCall reads a call of suggest_command that a server passed on as text.
func writtenCall(text string) string {
	type arguments struct{ Command string }
	var call struct{ Arguments, Parameters arguments }
	start := strings.Index(text, "{")
	if start < 0 || !strings.Contains(text, engine.SuggestCommand) || json.NewDecoder(strings.NewReader(text[start:])).Decode(&call) != nil {
		return ""
	}
	return strings.TrimSpace(call.Arguments.Command + call.Parameters.Command)
}

// withoutPrompts keeps only the commands of a transcript, whose other lines are output.
func withoutPrompts(code string) string {
	if !strings.HasPrefix(code, "$ ") {
		return code
	}
	var commands strings.Builder
	continued := false
	for line := range strings.Lines(code) {
		if command, prompted := strings.CutPrefix(line, "$ "); prompted || continued {
			commands.WriteString(command)
			continued = strings.HasSuffix(line, "\\\n")
		}
	}
	return strings.TrimSpace(commands.String())
}

func startsWithProgram(line string) bool {
	word, _, _ := strings.Cut(line, " ")
	_, err := exec.LookPath(word)
	// A file system that ignores case would find "Yes" and "Find".
	return word == strings.ToLower(word) && (err == nil || slices.Contains([]string{"cd", "export", "source", "sudo"}, word))
}

func endsLikeASentence(line string) bool {
	bare := strings.TrimRight(line, ".!?:")
	return bare != line && !strings.HasSuffix(bare, " ") && !strings.HasSuffix(bare, "/")
}
