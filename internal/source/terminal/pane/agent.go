package pane

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
	"nacre/internal/source/agent"
	"nacre/internal/source/terminal/process"
)

// agentIn names the coding agent that a pane runs, by its command or by the leader of its foreground job.
func agentIn(command string, family []process.Process) string {
	var lines [][]string
	for _, c := range cmdline.Parse(command) {
		var words []string
		for _, word := range c.Args {
			words = append(words, word.Text)
		}
		lines = append(lines, words)
	}
	if len(family) > 0 {
		lines = append(lines, process.StartOf(family[0].Foreground).Args)
	}
	for _, words := range lines {
		if name := agentRunBy(words); name != "" {
			return name
		}
	}
	return ""
}

func agentRunBy(words []string) string {
	launchers := strings.Fields("node bun bunx npx uvx python python3 sh bash")
	for _, word := range words {
		program, _, _ := strings.Cut(cmdline.ProgramName(word), "@")
		if strings.HasPrefix(word, "-") || slices.Contains(launchers, program) {
			continue
		}
		for _, name := range agent.Names() {
			short, _, _ := strings.Cut(name, "-")
			if slices.Contains([]string{name, short, short + "-cli", short + "-agent"}, program) {
				return name
			}
		}
		break
	}
	return ""
}
