package ptyshell

import (
	"bytes"
	"regexp"
	"sync"
)

// PromptCode gives rc file lines for "bash", "zsh" or "fish" that set the prompt
// which [Terminal.Prompt] waits for. It holds the shell's process id and a count,
// so that a redrawn prompt is not taken for the next one. It forks nothing.
func PromptCode(shell string) string {
	switch shell {
	case "bash":
		return `prompts=0 PS1='<prompt $$.$((++prompts))> '` + "\n"
	case "zsh":
		return `count_prompt() { psvar=("$$.$((++prompts))") }; typeset -gi prompts
precmd_functions+=(count_prompt); PS1='<prompt %1v> '` + "\n"
	default:
		return `set -g fish_greeting; set -g prompts
function count_prompt --on-event fish_prompt; set -g prompts (math 0$prompts + 1); end
function fish_prompt; echo -n "<prompt $fish_pid.$prompts> "; end` + "\n"
	}
}

var promptPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<prompt \d+\.\d+>`) })

// Prompt waits for a prompt other than the last one, and gives the output up to it.
func (t *Terminal) Prompt() (string, error) {
	searched := 0
	return t.wait("a prompt", func(fresh []byte) int {
		for _, match := range promptPattern().FindAllIndex(fresh[searched:], -1) {
			if prompt := fresh[searched+match[0] : searched+match[1]]; !bytes.Equal(prompt, t.prompt) {
				t.prompt = prompt
				return searched + match[1]
			}
		}
		const longestPrompt = 40
		searched = max(0, len(fresh)-longestPrompt)
		return -1
	})
}

// Run types a line and Enter, and gives the output up to the next prompt, the
// line's own echo included.
func (t *Terminal) Run(line string) (string, error) {
	if err := t.Send(line + "\r"); err != nil {
		return "", err
	}
	return t.Prompt()
}

// Paste wraps text as a terminal does when it is pasted.
func Paste(text string) string { return "\x1b[200~" + text + "\x1b[201~" }
