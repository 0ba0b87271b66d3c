package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"nacre/internal/assistant"
	"nacre/internal/chat"
	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/visible"
)

func (a *app) aiCommand() *cobra.Command {
	var model string
	var plain, asJSON bool
	cmd := &cobra.Command{
		Use:   "ai [PROMPT]",
		Short: "Ask your own model for a command; ? on an empty prompt does the same",
		Long: `Ask your own model for a command. It can read your history and what commands printed.

Press ? on an empty prompt instead, and Enter runs the command that it suggests.
With --print, standard output gets the command alone, or the answer if there is no command.`,
		Example: `  nacre ai why did that fail
  nacre ai --print 'list the ten largest files here'
  nacre ai --print /context`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if plain || asJSON {
				return a.answerPlainly(cmd.Context(), strings.Join(args, " "), model, asJSON)
			}
			return a.chat(strings.Join(args, " "), model)
		},
	}
	cmd.Flags().BoolVarP(&plain, "print", "p", false, "Answer once, with no UI. With no PROMPT, read it from standard input.")
	cmd.Flags().BoolVar(&asJSON, "json", false, "Like --print, but as one JSON object.")
	cmd.Flags().StringVar(&model, "model", "", "Ask this model, or named model, instead of llm.model.")
	return cmd
}

// chat answers a key binding as [widgetReply] does, after a line with "below" if the conversation stays on the screen.
func (a *app) chat(question, model string) error {
	keymap, shell, inShell := strings.Cut(os.Getenv(widgetVariable), " ")
	if err := errors.Join(os.Unsetenv(lineVariable), os.Unsetenv(widgetVariable)); err != nil {
		return err
	}
	settings, err := config.Load(a.dirs)
	if err != nil {
		return err
	}
	session, err := assistant.Open(a.dirs, assistant.Options{Shell: shell, Model: model, Continue: true})
	if err != nil {
		return err
	}
	defer session.Close()
	choice, err := chat.Run(session, chat.Options{Question: question, Vi: settings.Picker.Vi(keymap == "vi"), InShell: inShell})
	switch {
	case err != nil:
	case inShell && choice.Printed:
		_, err = fmt.Print("below\n" + widgetReply(choice.Command, choice.Run))
	case inShell:
		_, err = fmt.Print(widgetReply(choice.Command, choice.Run))
	case choice.Command != "" || !isTerminal(os.Stdout):
		err = printChoice(choice.Command)
	}
	return err
}

func (a *app) answerPlainly(ctx context.Context, question, model string, asJSON bool) error {
	if question == "" && !isTerminal(os.Stdin) {
		text, err := io.ReadAll(io.LimitReader(safefile.Text(os.Stdin), assistant.LongestQuestion+1))
		if err != nil {
			return err
		}
		question = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	if strings.TrimSpace(question) == "" {
		return usagef("give a prompt, such as: nacre ai --print 'list the ten largest files here'")
	}
	session, err := assistant.Open(a.dirs, assistant.Options{Model: model})
	if err != nil {
		return err
	}
	defer session.Close()
	// Substitutions are in sessions of their own, so a signal would not reach them.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	answer, err := session.Say(ctx, question, absentUser{})
	if clearProgress(); ctx.Err() != nil {
		return cancelled
	} else if err != nil {
		return err
	}
	text, p := strings.TrimSpace(answer.Text+answer.Report), answer.Proposal
	switch {
	case asJSON:
		return printing(func(out *bufio.Writer) error { return printJSON(out, toSuggestionJSON(text, p)) })
	case p == nil:
		_, err = fmt.Println(visible.Text(text))
		return err
	case text != "" && text != p.Command:
		fmt.Fprintln(os.Stderr, visible.Text(text))
	case p.Description != "":
		fmt.Fprintln(os.Stderr, visible.Text(p.Description))
	}
	sayNotes(warningsOf(p))
	_, err = fmt.Println(visible.Text(p.Command))
	return err
}

func warningsOf(p *assistant.Proposal) []string {
	if p.NeedsEditing == "" {
		return p.Concerns
	}
	return append(slices.Clip(p.Concerns), p.NeedsEditing)
}

type suggestionJSON struct {
	Text       string   `json:"text"`
	Command    *string  `json:"command"`
	Danger     *string  `json:"danger"`
	Confidence *string  `json:"confidence"`
	Warnings   []string `json:"warnings"`
}

func toSuggestionJSON(text string, p *assistant.Proposal) suggestionJSON {
	if p == nil {
		return suggestionJSON{Text: text}
	}
	object := suggestionJSON{Text: cmp.Or(text, p.Description), Command: &p.Command, Danger: new(p.Danger.String()), Warnings: warningsOf(p)}
	if p.Confidence != "" {
		object.Confidence = &p.Confidence
	}
	return object
}

// absentUser is a script's, who agrees to nothing.
type absentUser struct{}

func (absentUser) Hear(string)       {}
func (absentUser) Trace(string)      {}
func (absentUser) Await(what string) { showProgress("waiting for "+what, 0, 0) }
func (absentUser) Warn(what string)  { say("%s", what) }

func (absentUser) Agree(_ context.Context, question string, commands []string) bool {
	if len(commands) == 0 { // of commands, the session gives its own warning
		say("refused, since --print asks nothing: %s", question)
	}
	return false
}
