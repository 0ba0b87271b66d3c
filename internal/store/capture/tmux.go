package capture

import (
	"encoding/json"
	"path/filepath"

	"nacre/internal/config"
	"nacre/internal/safefile"
)

// Tmux is how the user's shells reach tmux.
type Tmux struct {
	Program string
	Places  []string // sockets, and directories of them
}

func tmuxFile(dirs config.Dirs) string { return filepath.Join(dirs.Data, "tmux.json") }

// KnownTmux gives what [SetKnownTmux] last noted, if anything.
func KnownTmux(dirs config.Dirs) (known Tmux) {
	_ = load(tmuxFile(dirs), &known)
	return known
}

// SetKnownTmux replaces the note.
func SetKnownTmux(dirs config.Dirs, known Tmux) error {
	data, err := json.Marshal(known)
	if err != nil {
		return err
	}
	return safefile.Write(tmuxFile(dirs), data)
}
