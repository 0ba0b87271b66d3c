package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"nacre/internal/config"
	"nacre/internal/ingest"
	"nacre/internal/picker"
	"nacre/internal/recall"
	"nacre/internal/scrub"
	"nacre/internal/visible"
)

// A shell's key binding talks through the environment, since anyone can read a process's arguments.
const (
	lineVariable   = "__NACRE_LINE"   // the text on the prompt
	widgetVariable = "__NACRE_WIDGET" // words: emacs or vi, then maybe up, or for ai the shell; or suggest
)

const cancelled exitStatus = 130

func (a *app) pick(request recall.HistoryRequest) error {
	widget := strings.Fields(os.Getenv(widgetVariable))
	if len(widget) > 0 {
		request.Query = os.Getenv(lineVariable)
	}
	// A maintainer that the search starts must not inherit the line.
	if err := errors.Join(os.Unsetenv(lineVariable), os.Unsetenv(widgetVariable)); err != nil {
		return err
	}
	memory := recall.New(a.dirs, ingest.Bounded)
	defer memory.Close()
	if slices.Contains(widget, "suggest") {
		command, err := picker.Suggest(memory, request.Query)
		fmt.Print(command)
		return err
	}

	settings, err := config.Load(a.dirs)
	if err != nil {
		return err
	}
	choice, err := picker.Run(memory, picker.Options{
		Request: request, FromUpArrow: slices.Contains(widget, "up"),
		Vi: settings.Picker.Vi(slices.Contains(widget, "vi")),
	})
	switch {
	case err != nil:
	case len(widget) > 0:
		_, err = fmt.Print(widgetReply(cmp.Or(choice.Command, choice.Unmatched), choice.Entered && settings.Picker.EnterRuns && choice.Command != ""))
	default:
		err = printChoice(choice.Command)
	}
	return err
}

// printChoice gives a command to a caller that is no key binding.
func printChoice(command string) error {
	if command == "" {
		return cancelled
	}
	if isTerminal(os.Stdout) {
		command = visible.Text(command)
	}
	_, err := fmt.Println(command)
	return err
}

// widgetReply is a line with keep, edit or run; a line with the mask that the cursor goes
// to, if any; the command; and a line with a dot, which saves the command's last newlines.
// Shells count characters in different ways, so each finds the mask for itself.
func widgetReply(chosen string, run bool) string {
	command := strings.ReplaceAll(chosen, "\x00", visible.Text("\x00")) // no shell's line holds one
	action, mask := "edit", ""
	switch start, end := scrub.FindMask(command); {
	case command == "":
		action = "keep"
	case start >= 0:
		mask = command[start:end]
	case run && command == chosen:
		action = "run"
	}
	return action + "\n" + mask + "\n" + command + "\n.\n"
}
