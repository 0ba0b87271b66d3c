package assistant

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

// placeholder stands for a skill's arguments.
const placeholder = "$ARGUMENTS"

// unescaped yields the place of each byte that no backslash escapes, with the quote that is open before it, or 0.
func unescaped(command string) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		var quote byte
		for i := 0; i < len(command) && yield(i, quote); i++ {
			switch char := command[i]; {
			case char == '\\' && quote != '\'':
				i++
			case char == quote:
				quote = 0
			case quote == 0 && (char == '\'' || char == '"'):
				quote = char
			}
		}
	}
}

var beforeScript = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:sh\s+-\w*c|\beval)\s+$`) })

// withArgumentsAsText quotes each placeholder as one word. The arguments themselves travel in
// the environment, so if the quoting is misjudged, the shell still never reads them as code.
func withArgumentsAsText(command string) string {
	var out strings.Builder
	copied, opened := 0, 0
	for i, quote := range unescaped(command) {
		if quote == 0 {
			opened = i
		}
		// A script in single quotes expands the variable for itself.
		if !strings.HasPrefix(command[i:], placeholder) || quote == '"' || quote == '\'' && beforeScript().MatchString(command[:opened]) {
			continue
		}
		word := `"` + placeholder + `"`
		if quote == '\'' {
			word = "'" + word + "'"
		}
		out.WriteString(command[copied:i] + word)
		copied = i + len(placeholder)
	}
	return out.String() + command[copied:]
}

// expandsHistory reports whether bash or zsh may put an earlier command in place of a ! or a leading ^.
func expandsHistory(command string) bool {
	// An apostrophe in a comment or a here-document opens no quote, so those get no benefit of the doubt.
	doubtful := strings.Contains(command, "\n") || strings.Contains(command, "$'")
	isEvent := func(i int) bool {
		return command[i] == '!' && i+1 < len(command) && !strings.ContainsRune(" \t\n=", rune(command[i+1]))
	}
	for i, quote := range unescaped(command) {
		if isEvent(i) && (quote != '\'' || doubtful) || command[i] == '^' && (i == 0 || command[i-1] == '\n') {
			return true
		}
	}
	return false
}
