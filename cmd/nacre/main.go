// Command nacre is a terminal's memory, for a developer and their coding agents.
package main

import (
	"fmt"
	"os"

	"nacre/internal/cli"
	"nacre/internal/source/shell"
	"nacre/internal/source/terminal"
)

func main() {
	// This runs twice for every command typed, so it skips the command tree.
	if len(os.Args) > 1 && os.Args[1] == "record" {
		if err := shell.Record(os.Args[2:], os.Stdin); err != nil {
			fmt.Fprintln(os.Stderr, "nacre:", err)
			os.Exit(1)
		}
		return
	}
	if len(os.Args) > 1 && os.Args[1] == "terminal" {
		status, err := terminal.Main(os.Args[2:], shell.File)
		if err != nil {
			fmt.Fprintln(os.Stderr, "nacre:", err)
			status = 1
		}
		os.Exit(status)
	}
	os.Exit(cli.Main(os.Args[1:]))
}
