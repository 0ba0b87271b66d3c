// Command nacre is a terminal's memory, for a developer and their coding agents.
package main

import (
	"os"

	"nacre/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
