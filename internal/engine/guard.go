package engine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"nacre/internal/engine/danger"
	"nacre/internal/scrub"
	"nacre/internal/visible"
)

// guard refuses a call that would destroy a secret, or run something dangerous with no confirmation.
func (d *draft) guard(tool Tool, call checkedCall) error {
	for _, name := range tool.Writes {
		if holdsMask(call.text(name)) {
			return fmt.Errorf("%s was stopped, because %s holds a mask and the file holds the real secret; edit only the text around it", call.Name, name)
		}
	}
	if tool.Replaces != nil {
		if file := tool.Replaces(call.values); file != "" && d.sawSecretsIn(file) {
			return fmt.Errorf("%s was stopped, because the file holds secrets that were masked and would be lost; edit only the text around them", call.Name)
		}
	}
	if tool.Runs == "" {
		return nil
	}
	command := call.text(tool.Runs)
	if holdsMask(command) {
		return fmt.Errorf("%s was stopped, because the command holds a mask in place of a real secret; read the secret from its variable or file", call.Name)
	}
	if rating := rate(command); rating.Level > danger.Low {
		return fmt.Errorf("%s was stopped, because the command is dangerous (%s); offer it with %s, for the user to confirm", call.Name, rating.Reason, SuggestCommand)
	}
	return nil
}

// rate also distrusts a command that the user, who is asked about it, could not read.
func rate(command string) danger.Rating {
	rating := danger.Rate(command)
	if visible.Text(command) != command {
		return danger.Rating{Level: danger.High, Reason: strings.TrimPrefix(rating.Reason+"; it holds characters that cannot be seen", "; ")}
	}
	return rating
}

// holdsMask also finds one that is quoted or escaped for a shell, a pattern or a URL, or in other capitals.
func holdsMask(text string) bool {
	plain := strings.NewReplacer(`\`, "", `'`, "", `"`, "", "%5b", "[", "%5d", "]", "%3a", ":", "-", "_", ": ", ":").Replace(strings.ToLower(text))
	start, _ := scrub.FindMask(plain)
	return start >= 0
}

// sawSecretsIn reports whether the file was sent with a mask, or a call that named it gave a result with one.
// Paths may be relative to anywhere, so only their last parts are compared.
func (d *draft) sawSecretsIn(file string) bool {
	base := func(name string) string { return path.Base(strings.ReplaceAll(name, `\`, "/")) }
	if slices.ContainsFunc(d.maskedFiles, func(sent string) bool { return base(sent) == base(file) }) {
		return true
	}
	for _, arguments := range d.maskedCalls {
		value, _ := decode(arguments)
		object, _ := value.(map[string]any)
		for _, value := range object {
			text, _ := value.(string)
			for _, word := range append(strings.FieldsFunc(text, func(char rune) bool { return strings.ContainsRune(" \t\n;|&<>()'\"", char) }), text) {
				if base(word) == base(file) {
					return true
				}
			}
		}
	}
	return false
}
