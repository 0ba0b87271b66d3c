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

// ask puts a yes-or-no question; Enter alone gives the usual answer.
func ask(question string, usual bool) (bool, error) {
	if !isTerminal(os.Stdin) {
		return false, errors.New("nothing was changed, because there is no terminal to ask on; pass --yes to go ahead")
	}
	choices := "y/N"
	if usual {
		choices = "Y/n"
	}
	for {
		fmt.Fprintf(os.Stderr, "%s [%s] ", question, choices)
		line, err := answers().ReadString('\n')
		if err != nil {
			fmt.Fprintln(os.Stderr)
			return false, errors.New("no answer was given")
		}
		switch strings.ToLower(strings.TrimSpace(line)) {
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
