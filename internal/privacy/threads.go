package privacy

import (
	"strings"

	"nacre/internal/wordlist"
)

// TouchesSecret is [PrintsSecret] for the arguments of an agent's tool, as "name: value" lines
// or a script. If it is a key or a file of credentials that they name, it gives the line that does.
func TouchesSecret(arguments string) (fileLine string, touches bool) {
	for line := range strings.Lines(arguments) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch name = strings.ToLower(name); {
		case strings.Contains(name, " "):
			if strings.HasPrefix(name, "*** ") && HoldsSecrets(value) { // a patch's "*** Add File: .env"
				return line, true
			}
		case (strings.Contains(name, "path") || strings.Contains(name, "file") || wordlist.Has("include glob uri", name)) && HoldsSecrets(value):
			return line, true
		case wordlist.Has("command cmd script input chars", name):
			touches = touches || PrintsSecret(value)
		}
	}
	// A script has its commands and paths in quotes.
	for piece := range strings.FieldsFuncSeq(arguments, func(char rune) bool { return char == '"' || char == '\'' || char == '`' }) {
		touches = touches || len(piece) < len(arguments) && (PrintsSecret(piece) || strings.ContainsAny(piece, "./") && !strings.ContainsAny(piece, " \n(") && HoldsSecrets(piece))
	}
	return "", touches
}
