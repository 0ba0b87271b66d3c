// Package journal is the way in for live events: a directory with one small file
// per event, which a reader folds into SQLite and then deletes.
//
// Adding takes no lock and opens no database, so it works whatever state the
// store is in. A file appears whole or not at all.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/scrub"
	"nacre/internal/timeline"
)

// Event is the start or the end of a run; the two may be added in either order.
// T is scrub.Text on the way in and string on the way out.
type Event[T any] struct {
	Run timeline.ID // the same in a run's start and its end

	// End marks an event that carries nothing but the outcome. It gives the
	// duration, or else the time that the run ended.
	End   bool              `json:",omitzero"`
	Ended timeline.Optional `json:",omitzero"` // Unix milliseconds
	timeline.Outcome

	// Agent marks the whole of a run that a coding agent made. Its start may be unknown, but not Ended.
	Agent bool `json:",omitzero"`

	// A hidden run has a shape, a start and a shell, and no other text.
	Hidden  bool           `json:",omitzero"`
	Shape   timeline.Shape `json:",omitzero"`
	Command T              `json:",omitzero"`
	Details timeline.Details[T]
	// HistoryFile is where the shell keeps its own history, which only its hook can know.
	HistoryFile T `json:",omitzero"`
}

// Filed is an event and the file that holds it.
type Filed struct {
	Event[string]
	Path string
}

// Dir is where the journal's files are.
func Dir(dirs config.Dirs) string { return filepath.Join(dirs.Data, "journal") }

// Add files an event.
func Add(dirs config.Dirs, event Event[scrub.Text]) error {
	name := event.Run.String() + ".start"
	if event.End {
		name = event.Run.String() + ".end"
	}
	return write(filepath.Join(Dir(dirs), name), event)
}

func write(path string, event Event[scrub.Text]) error {
	data, err := json.Marshal(Event[string]{
		Run: event.Run, End: event.End, Ended: event.Ended, Outcome: event.Outcome, Agent: event.Agent,
		Hidden: event.Hidden, Shape: event.Shape, Command: event.Command.String(),
		Details:     timeline.MapDetails(&event.Details, scrub.Text.String),
		HistoryFile: event.HistoryFile.String(),
	})
	if err != nil {
		return err
	}
	if err := safefile.Write(path, data); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return safefile.Write(path, data) // an erasure swept the first one away
}

// List gives the paths of the waiting events, with a run's two side by side.
func List(dirs config.Dirs) ([]string, error) {
	entries, err := os.ReadDir(Dir(dirs))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var paths []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), safefile.TempPrefix) {
			paths = append(paths, filepath.Join(Dir(dirs), entry.Name()))
		}
	}
	return paths, err
}

// ErrDamaged marks a file that holds no event, as a power cut can leave.
var ErrDamaged = errors.New("damaged journal entry")

// Read loads one event. The file may be gone, if another process has folded it.
func Read(path string) (Filed, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Filed{}, err
	}
	filed := Filed{Path: path}
	if err := json.Unmarshal(data, &filed.Event); err != nil || filed.Run == 0 {
		return Filed{}, fmt.Errorf("%s: %w", path, ErrDamaged)
	}
	return filed, nil
}
