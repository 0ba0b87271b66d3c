package histfile

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"nacre/internal/config"
	"nacre/internal/timeline"
)

// macOS Terminal's ~/.zsh_sessions is left out: it repeats the main file.
func zshPaths() []string {
	paths := []string{filepath.Join(config.XDG("XDG_STATE_HOME", ".local/state"), "zsh", "history")}
	for _, dir := range []string{config.Home(), os.Getenv("ZDOTDIR")} {
		if filepath.IsAbs(dir) {
			paths = append(paths, filepath.Join(dir, ".zsh_history"), filepath.Join(dir, ".zhistory"), filepath.Join(dir, ".histfile"))
		}
	}
	return paths
}

func parseZsh(source *lines, history *History) {
	for {
		text, offset, ok := source.joined(`\`)
		if !ok {
			break
		}
		entry := Entry{Offset: offset}
		if command, outcome, extended := cutZshHeader(text); extended {
			text, entry.Outcome = command, outcome
		} else if strings.HasPrefix(text, `\:`) {
			text = text[1:]
		}
		// zsh adds a space so that a final backslash does not continue the line.
		if strings.HasSuffix(text, " ") && strings.HasSuffix(strings.TrimRight(text, " "), `\`) {
			text = text[:len(text)-1]
		}
		entry.Command = unmetafy(text)
		history.typed("zsh", entry)
	}
	history.dropReplays()
}

// cutZshHeader takes apart ": START:ELAPSED;COMMAND". A converted file leaves START empty.
func cutZshHeader(text string) (command string, outcome timeline.Outcome, ok bool) {
	rest, ok := strings.CutPrefix(text, ":")
	header, command, terminated := strings.Cut(rest, ";")
	start, elapsed, paired := strings.Cut(strings.TrimLeft(header, " "), ":")
	outcome = timeline.Outcome{Start: seconds(start), Duration: seconds(elapsed)}
	return command, outcome, ok && terminated && paired && outcome.Duration.Known && strings.Trim(start, "0123456789") == ""
}

// unmetafy undoes zsh's escape for some bytes. Lines that other tools added have none.
func unmetafy(text string) string {
	const meta = 0x83
	if strings.IndexByte(text, meta) < 0 {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == meta && i+1 < len(text) {
			i++
			plain = append(plain, text[i]^0x20)
		} else {
			plain = append(plain, text[i])
		}
	}
	if !utf8.Valid(plain) && utf8.ValidString(text) {
		return text
	}
	return string(plain)
}
