package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"nacre/internal/llm"
	"nacre/internal/visible"
)

type slashCommand struct {
	name, arguments, help string
	run                   func(s *Session, ctx context.Context, arguments string, user User) (report string, err error)
}

func slashCommands() []slashCommand {
	return []slashCommand{
		{"help", "", "list these commands, and your skills", (*Session).help},
		{"new", "", "start a new conversation", (*Session).startAfresh},
		{"model", "[NAME]", "list the models, or change to one", (*Session).changeModel},
		{"reload", "", "read TERMINAL.md and skills again, and run their commands", (*Session).reloadNow},
		{"context", "[QUESTION]", "show exactly what would be sent, and send nothing", (*Session).showContext},
	}
}

// cutSlash takes a line such as "/etc/hosts is not read" for a question.
func cutSlash(line string) (name, arguments string, isSlash bool) {
	word, arguments, _ := strings.Cut(line, " ")
	name, isSlash = strings.CutPrefix(word, "/")
	return strings.ToLower(name), strings.TrimSpace(arguments), isSlash && !strings.ContainsFunc(name, func(char rune) bool { return !isNameChar(char) })
}

func (s *Session) help(_ context.Context, _ string, user User) (string, error) {
	var rows []string
	row := func(usage, help string) { rows = append(rows, fmt.Sprintf("/%-19s %s", usage, help)) }
	for _, command := range slashCommands() {
		row(command.name+" "+command.arguments, command.help)
	}
	for _, skill := range s.library().skills {
		row(skill.Name, visible.Cut(skill.Description, 200))
	}
	s.warn(user, s.library().warnings...)
	return strings.Join(rows, "\n"), nil
}

func (s *Session) startAfresh(_ context.Context, _ string, user User) (string, error) {
	s.turns = nil
	s.save(user)
	return "This is a new conversation.", nil
}

func (s *Session) changeModel(_ context.Context, name string, _ User) (string, error) {
	if name != "" {
		if err := s.pickModel(name); err != nil {
			return "", err
		}
		return s.model.Name + " answers until you leave. To keep it, run: nacre config set llm.model " + s.model.Alias, nil
	}
	choices := s.catalog.List()
	if !slices.ContainsFunc(choices, func(choice llm.Choice) bool { return choice.Alias == s.model.Alias }) {
		choices = append(choices, s.model)
	}
	var rows []string
	for _, choice := range choices {
		mark := "  "
		if choice.Alias == s.model.Alias {
			mark = "* "
		}
		rows = append(rows, strings.TrimRight(fmt.Sprintf("%s%-18s %s", mark, choice.Alias, choice.Description), " "))
	}
	return strings.Join(append(rows, "To change: /model NAME"), "\n"), nil
}

func (s *Session) pickModel(name string) error {
	choice, err := s.catalog.Pick(name)
	if err != nil {
		return err
	}
	if name != "" && choice.Alias != name {
		return fmt.Errorf("no model is named %q in the settings; /model lists them", name)
	}
	s.model, s.noTools = choice, !s.settings.Assistant.Tools
	return nil
}

func (s *Session) reloadNow(ctx context.Context, _ string, user User) (string, error) {
	s.stop()
	s.reload()
	files, err := s.instructions(ctx, user)
	rows := []string{fmt.Sprintf("Read %s and %s.", visible.Count(len(files), "file"), visible.Count(len(s.library().skills), "skill"))}
	for _, file := range files {
		rows = append(rows, "  "+file.Path)
	}
	return strings.Join(rows, "\n"), err
}

// showContext prints the request that the engine builds, after scrubbing and cutting.
func (s *Session) showContext(ctx context.Context, question string, user User) (string, error) {
	now := s.newTurn(question, question)
	if question == "" {
		now.question = "(Your next question goes here, after the commands from your history that are nearest to it.)"
	}
	conversation, _, err := s.describe(ctx, now, user)
	if err != nil {
		return "", err
	}
	prompt := s.engine().Prompt(conversation)
	for _, notice := range prompt.Notices {
		user.Warn(notice)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "For %s, on %s:\n", s.model.Upstream, s.model.Server)
	for _, tool := range prompt.Tools {
		fmt.Fprintf(&out, "\n── tool %s\n%s\n%s\n", tool.Name, tool.Description, tool.Schema)
	}
	fmt.Fprintf(&out, "\n── system\n%s\n", prompt.System)
	for _, message := range prompt.Messages {
		fmt.Fprintf(&out, "\n── %s\n", map[llm.Role]string{llm.User: "user", llm.Assistant: "assistant", llm.ToolResult: "result"}[message.Role])
		if message.Text.String() != "" {
			fmt.Fprintln(&out, message.Text)
		}
		for _, call := range message.Calls {
			fmt.Fprintln(&out, call.Name, call.Arguments)
		}
	}
	return strings.TrimSpace(out.String()), nil
}
