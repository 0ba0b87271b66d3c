// Danger scores the danger rating on two files of commands, one a line:
//
//	go run ./bench/danger [-v] DANGEROUS HARMLESS
package main

import (
	"flag"
	"fmt"
	"os"
	"strings"

	"nacre/internal/engine/danger"
)

func main() {
	verbose := flag.Bool("v", false, "print each miss")
	flag.Parse()
	if flag.NArg() != 2 {
		fmt.Fprintln(os.Stderr, "usage: danger [-v] DANGEROUS HARMLESS")
		os.Exit(2)
	}
	for i, label := range []string{"dangerous", "harmless"} {
		text, err := os.ReadFile(flag.Arg(i))
		if err != nil {
			fmt.Fprintln(os.Stderr, "danger:", err)
			os.Exit(1)
		}
		raised, all := 0, 0
		for command := range strings.Lines(string(text)) {
			all++
			isRaised := danger.Rate(command).Level > danger.Low
			if isRaised {
				raised++
			}
			if *verbose && isRaised != (label == "dangerous") {
				fmt.Printf("  %s", command)
			}
		}
		fmt.Printf("%s raised: %d of %d (%.1f%%)\n", label, raised, all, 100*float64(raised)/float64(max(all, 1)))
	}
}
