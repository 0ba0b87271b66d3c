package recall

import (
	"context"
	"slices"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/source/terminal/pane"
	"nacre/internal/visible"
)

// Panes lists the terminals. Like every question about them, it opens no database and holds no lock.
func Panes(dirs config.Dirs) ([]pane.Pane, error) {
	finder, err := pane.NewFinder(dirs)
	if err != nil {
		return nil, err
	}
	return finder.List()
}

// Pane gives the terminal with that id, a unique start of it, or that name in tmux.
func Pane(dirs config.Dirs, id string) (pane.Pane, error) {
	panes, err := Panes(dirs)
	if err != nil {
		return pane.Pane{}, err
	}
	id = strings.ToLower(strings.TrimSpace(id))
	panes = slices.DeleteFunc(panes, func(p pane.Pane) bool { return id == "" || !strings.HasPrefix(p.ID, id) && p.Tmux != id })
	switch len(panes) {
	case 0:
		return pane.Pane{}, badArgument("no pane has the id %q; list_panes (nacre panes) gives the ids", visible.Cut(id, 60))
	case 1:
		return panes[0], nil
	}
	return pane.Pane{}, badArgument("%d panes fit %q; give the whole id, as list_panes (nacre panes) does", len(panes), id)
}

// PaneQuery asks for a terminal's text.
type PaneQuery struct {
	ID      string
	Cursor  string
	WaitFor string
	Timeout time.Duration
}

// PaneText is a terminal and its text, as they stood after any waiting.
type PaneText struct {
	Pane pane.Pane
	pane.Text
	Picture []string
	Waited  pane.Outcome
}

// ReadPane gives a terminal's recent text.
func ReadPane(ctx context.Context, dirs config.Dirs, query PaneQuery) (answer PaneText, err error) {
	var after *pane.Cursor
	if cursor, ok := pane.ParseCursor(query.Cursor); ok {
		after = &cursor
	} else if query.Cursor != "" {
		return answer, badArgument("the cursor %q is not one that read_pane_output gave; leave it out to read the last lines", visible.Cut(query.Cursor, 60))
	}
	if answer.Pane, err = Pane(dirs, query.ID); err != nil || answer.Pane.NoText != "" {
		return answer, err
	}
	finder, err := pane.NewFinder(dirs)
	if err != nil {
		return answer, err
	}
	if query.WaitFor != "" {
		ctx, cancel := context.WithTimeout(ctx, query.Timeout)
		defer cancel()
		answer.Waited = finder.Wait(ctx, answer.Pane, query.WaitFor, after)
		if answer.Pane, err = Pane(dirs, answer.Pane.ID); err != nil || answer.Pane.NoText != "" {
			return answer, err
		}
	}
	answer.Picture = finder.Picture(answer.Pane)
	answer.Text, err = finder.Read(answer.Pane, after)
	return answer, err
}
