// Danger scores the danger rating on the model-labelled commands beside this file:
//
//	go run ./bench/danger [-v] [-everyday everyday.commands.jsonl]
//
// everyday-lines.txt numbers the dangerous lines of that retrieval set.
package main

import (
	_ "embed" // for the cases
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"

	"nacre/internal/engine/danger"
)

var (
	//go:embed dangerous.txt
	dangerous string
	//go:embed harmless.txt
	harmless string
	//go:embed everyday-lines.txt
	everydayDangerous string
)

type set struct {
	name      string
	dangerous bool
	commands  []string
}

func ownSets() []set {
	return []set{{"dangerous", true, slices.Collect(strings.Lines(dangerous))}, {"harmless", false, slices.Collect(strings.Lines(harmless))}}
}

func everydaySets(path string) ([]set, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	sets := []set{{name: "everyday, dangerous", dangerous: true}, {name: "everyday, harmless"}}
	for i, line := range slices.Collect(strings.Lines(string(text))) {
		var entry struct{ Command string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		into := &sets[1]
		if slices.Contains(strings.Fields(everydayDangerous), strconv.Itoa(i+1)) {
			into = &sets[0]
		}
		into.commands = append(into.commands, entry.Command)
	}
	return sets, nil
}

func (s set) misses() []string {
	return slices.DeleteFunc(slices.Clone(s.commands), func(command string) bool { return danger.Rate(command).Level > danger.Low == s.dangerous })
}

func main() {
	verbose := flag.Bool("v", false, "print each miss")
	everyday := flag.String("everyday", "", "also score this `file`")
	flag.Parse()
	sets := ownSets()
	if *everyday != "" {
		more, err := everydaySets(*everyday)
		if err != nil {
			log.Fatal(err)
		}
		sets = append(sets, more...)
	}
	for _, s := range sets {
		misses := s.misses()
		fmt.Printf("%s: %d of %d rated wrongly\n", s.name, len(misses), len(s.commands))
		for _, command := range misses {
			if *verbose {
				fmt.Println(" ", strings.TrimSpace(command))
			}
		}
	}
}
