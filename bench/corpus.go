package main

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A query is asked of every contender, and a right answer holds the wanted text.
type query struct{ text, want string }

// rare matches only the oldest run of a history. It wants a word that it does
// not contain, so an answer that just repeats the question is wrong.
var rare = query{"quokkazj7xq", "wombat"}

// common matches much of any history, and wants the newest run.
var common = query{"git", "diff"}

var unmatched = query{text: "zqxjkvwq"}

var queries = []query{
	{"git", "git"},
	{"find", "find"},
	{"docker run", "docker run"},
	{"git commit fix", "commit"},
	{"invoice", "invoice"},
	{"tail webhook", "webhook"},
	rare,
	unmatched,
}

func (q query) check(answer string) error {
	if !strings.Contains(answer, q.want) {
		return fmt.Errorf("the answer to %q lacks %q: %q", q.text, q.want, answer)
	}
	return nil
}

// A history is a zsh history file in which every query but the last has an answer.
type history struct {
	title    string
	runs     int
	file     []byte
	commands []byte           // distinct, newest first, each ended by a NUL
	homes    map[string]*home // where each contender has imported it
}

func loadHistories(o options) ([]*history, error) {
	if o.history != "" {
		file, err := os.ReadFile(o.history)
		return []*history{newHistory(file)}, err
	}
	var histories []*history
	for _, size := range o.sizes {
		histories = append(histories, newHistory(generate(size, o.seed)))
	}
	return histories, nil
}

func newHistory(file []byte) *history {
	h := &history{homes: map[string]*home{}}
	h.runs = len(commandsIn(file))
	h.title = message.NewPrinter(language.English).Sprintf("%d runs", h.runs)

	longAgo := time.Date(2010, 1, 1, 0, 0, 0, 0, time.UTC)
	h.file = appendEntry(nil, longAgo.Unix(), 0, "echo "+rare.text+" "+rare.want)
	h.file = append(h.file, file...)
	if !bytes.HasSuffix(h.file, []byte("\n")) {
		h.file = append(h.file, '\n')
	}
	for _, q := range queries {
		if q != unmatched && q != rare {
			h.file = appendEntry(h.file, time.Now().Unix(), 0, "echo "+q.text)
		}
	}
	h.file = appendEntry(h.file, time.Now().Unix(), 0, common.text+" "+common.want)

	seen := map[string]bool{}
	for _, command := range slices.Backward(commandsIn(h.file)) {
		if !seen[command] {
			seen[command] = true
			h.commands = append(append(h.commands, command...), 0)
		}
	}
	return h
}

// commandsIn splits a zsh history into its runs' commands, left as zsh encoded them.
func commandsIn(file []byte) (commands []string) {
	stamp := regexp.MustCompile(`^: \d+:\d+;`)
	continued := false
	for line := range strings.Lines(string(file)) {
		text := strings.TrimSuffix(line, "\n")
		if continued {
			commands[len(commands)-1] += "\n" + text
		} else {
			commands = append(commands, text[len(stamp.FindString(text)):])
		}
		continued = strings.HasSuffix(text, `\`)
	}
	return commands
}
