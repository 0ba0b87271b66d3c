package danger

import (
	"path"
	"slices"
	"strings"

	"nacre/internal/wordlist"
)

const downloaders = "curl wget fetch http https xh aria2c lynx nc ncat netcat iwr irm invoke-webrequest invoke-restmethod aws gsutil gh rclone"

var (
	fromTheNetwork      = Rating{High, "runs code straight from the network"}
	fetchedCode         = pattern(`\b(exec|eval)\b.*https?://|https?://.*\b(exec|eval)\b`)
	substitutedDownload = pattern(`(?i)^\s*([$<]?\(|\x60)\s*(sudo\s+)?(\S*/)?(curl|wget|fetch|https?|xh|iwr|irm|invoke-\w+|\(?new-object)\s`)
)

func (c call) downloads() bool { return wordlist.Has(downloaders, c.program) }

// code gives the words that name what c runs: itself, and an interpreter's script.
func (c call) code(s *stage) []string {
	code := []string{s.command.Args[0].Text}
	if c.interprets() || wordlist.Has("eval uv pipx", c.program) {
		if operands := slices.DeleteFunc(c.operands(), func(arg string) bool { return arg == "run" }); len(operands) > 0 {
			code = append(code, operands[0])
		}
	}
	if c.readsCode() {
		for _, r := range s.command.Redirects {
			if r.Op[0] == '<' {
				code = append(code, r.Target.Text)
			}
		}
	}
	return code
}

// runsDownload finds curl | sh, sh -c "$(curl ...)", sh <(curl ...) and deno run URL.
func runsDownload(c call, s *stage) bool {
	return s.downloaded && c.readsCode() || slices.ContainsFunc(c.code(s), func(code string) bool {
		return substitutedDownload().MatchString(code) || isURL(code)
	})
}

func isURL(word string) bool {
	return strings.HasPrefix(word, "https://") || strings.HasPrefix(word, "http://")
}

// runsSavedDownload finds a file or variable that is fetched and then run, with no chance to read it.
func runsSavedDownload(stages []*stage) bool {
	saved := map[string]bool{}
	for _, s := range stages {
		for _, word := range s.command.Words {
			if name, value, _ := strings.Cut(word.Text, "="); substitutedDownload().MatchString(value) {
				saved["$"+name], saved["${"+name+"}"] = true, true
			}
		}
		for _, c := range s.calls {
			isSaved := func(code string) bool {
				return saved[path.Base(code)] && (c.interprets() || strings.ContainsAny(code, "/$"))
			}
			if !c.downloads() {
				if slices.ContainsFunc(c.code(s), isSaved) {
					return true
				}
				continue
			}
			for _, arg := range c.operands() {
				saved[path.Base(arg)] = true
			}
			for _, r := range s.command.Redirects {
				saved[path.Base(r.Target.Text)] = true
			}
		}
	}
	return false
}
