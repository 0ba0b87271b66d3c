package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

var answers = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func askText(question string) (string, error) {
	if !isTerminal(os.Stdin) {
		return "", errors.New("nothing was changed, because there is no terminal to ask on; pass --yes to go ahead")
	}
	fmt.Fprint(os.Stderr, question+" ")
	line, err := answers().ReadString('\n')
	if err != nil {
		fmt.Fprintln(os.Stderr)
		return "", errors.New("no answer was given")
	}
	return strings.TrimSpace(line), nil
}

// ask puts a yes-or-no question; Enter alone gives the usual answer.
func ask(question string, usual bool) (bool, error) {
	choices := "y/N"
	if usual {
		choices = "Y/n"
	}
	for {
		line, err := askText(question + " [" + choices + "]")
		if err != nil {
			return false, err
		}
		switch strings.ToLower(line) {
		case "":
			return usual, nil
		case "y", "yes":
			return true, nil
		case "n", "no":
			return false, nil
		}
	}
}

// confirm gives nil if the user agrees, or has done so with --yes.
func confirm(yes bool, question string, usual bool) error {
	if yes {
		return nil
	}
	agreed, err := ask(question, usual)
	if err == nil && !agreed {
		err = errors.New("nothing was changed")
	}
	return err
}

func addYesFlag(cmd *cobra.Command, yes *bool) {
	cmd.Flags().BoolVarP(yes, "yes", "y", false, "Go ahead without asking.")
}
