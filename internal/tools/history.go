package tools

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"nacre/internal/recall"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

func searchHistoryTool() Tool {
	return Tool{
		Name: "search_history", Title: "Search shell history", Effect: Reads,
		Description: "Search the shell commands that the user and their agents ran. " +
			"Use it for: how or when did I run X, what failed, what did I do yesterday. " +
			"With no query it lists runs, newest first: " +
			"{failed: true, author: user, limit: 1} is the user's last failure.",
		New: func() Call { return NewSearchHistory() },
	}
}

// DefaultLimit is the size of a page.
const DefaultLimit = 20

// SearchHistory is a call of search_history.
type SearchHistory struct {
	recall.HistoryRequest
	ID string
}

// NewSearchHistory has the defaults.
func NewSearchHistory() *SearchHistory {
	return &SearchHistory{HistoryRequest: recall.HistoryRequest{Limit: DefaultLimit}}
}

// Params lists the arguments.
func (call *SearchHistory) Params() []Param {
	return slices.Concat([]Param{
		{Name: "query", Value: Text{&call.Query},
			Help: "Words of the command in any order, or what it does. Operators: ^prefix suffix$ 'exact !not r/regex/."},
		{Name: "mode", Value: Text{&call.Mode}, Choices: recall.Modes(),
			Help: "Default auto: exact, by meaning, then fuzzy. hybrid suits a question."},
		{Name: "order", Value: Text{&call.Order}, Choices: recall.Orders(), Help: "Default best."},
		{Name: "around", Value: Number{&call.Around}, Help: "Add runs within this many minutes of each hit."},
	}, FilterParams(&call.Filter), PageParams(&call.Limit, &call.Cursor, DefaultLimit), []Param{
		{Name: "id", Value: Text{&call.ID}, Help: "Just this run, with its whole command and commit."},
	})
}

// Ask gives the answer as values.
func (call *SearchHistory) Ask(memory *recall.Memory) (recall.HistoryPage, error) {
	if call.ID != "" {
		return memory.Run(call.ID, call.Around)
	}
	return memory.History(call.HistoryRequest)
}

// Run gives the answer as text.
func (call *SearchHistory) Run(_ context.Context, env *Env) (string, error) {
	const moreThanFits = 250
	if call.Limit == 0 {
		call.Limit = DefaultLimit
	}
	call.Limit = min(call.Limit, moreThanFits)
	page, err := call.Ask(env.Memory)
	switch {
	case err != nil:
		return "", err
	case len(page.Hits) == 0:
		return "No commands found.\n" + noteLines(page.Notes), nil
	case call.ID != "":
		return wholeRun(page, call.Cursor)
	case call.Limit > DefaultLimit:
		return historyPage(page, MaxResult), nil
	}
	return historyPage(page, Budget), nil
}

func historyPage(page recall.HistoryPage, budget int) string {
	const roomForTitleAndEnd = 300
	head := noteLines(page.Notes) + dataNotice()
	room := budget - len(head) - roomForTitleAndEnd
	host, _ := os.Hostname()
	var entries strings.Builder
	shown := 0
	for _, hit := range page.Hits {
		entry := hitText(hit, host, min(room, Budget/2))
		if shown > 0 && entries.Len()+len(entry) > room {
			break
		}
		entries.WriteString(entry)
		shown++
	}
	title := visible.Count(shown, "command") + ", each with its latest matching run.\n"
	if page.Listed {
		title = visible.Count(shown, "run") + ", newest first.\n"
	}
	if page.More || shown < len(page.Hits) {
		fmt.Fprintf(&entries, "\nThere are more: call search_history again with the same arguments and cursor=%q.\n", page.Hits[shown-1].Cursor)
	}
	return title + head + entries.String()
}

func hitText(hit recall.Hit, localHost string, roomForNeighbours int) string {
	const longestCommand = 1200
	line := "\n" + heading(hit.Run)
	if hit.Host != localHost {
		line += field("host", hit.Host)
	}
	line += field("intent", hit.Intent) + outputField(hit.Run)
	if hit.Runs > 1 {
		line += fmt.Sprintf(" runs=%d", hit.Runs)
		if hit.Failures > 0 {
			line += fmt.Sprintf(" failures=%d", hit.Failures)
		}
	}
	if hit.Fuzzy {
		line += " (fuzzy match)"
	} else if hit.Meaning {
		line += " (match by meaning)"
	}
	return line + "\n" + commandText(hit.Run, longestCommand) + neighbourText(hit.Around, roomForNeighbours)
}

// outputField marks a run that read_output has something to show for.
func outputField(run timeline.Run) string {
	if run.Output == timeline.Kept {
		return " output=available"
	}
	return ""
}

func commandText(run timeline.Run, room int) string {
	block, used := quoted(run.Command, room)
	if used < len(run.Command) {
		block += fmt.Sprintf("(cut: %d more bytes; search_history with id=%q gives them)\n", len(run.Command)-used, run.ID)
	}
	return block
}

// neighbourText drops the farthest neighbours until the rest fit.
func neighbourText(near recall.Neighbours, room int) string {
	const longestCommand = 300
	for {
		var text strings.Builder
		for i, run := range slices.Concat(near.Before, near.After) {
			side := "before"
			if i >= len(near.Before) {
				side = "after"
			}
			text.WriteString(side + ": " + heading(run) + outputField(run) + "\n" + commandText(run, longestCommand))
		}
		if near.Cut {
			text.WriteString("(only the nearest are shown; search_history with since and until lists the rest)\n")
		}
		switch near.Cut = true; {
		case text.Len() <= room:
			return text.String()
		case len(near.Before) > len(near.After):
			near.Before = near.Before[1:]
		default:
			near.After = near.After[:len(near.After)-1]
		}
	}
}

// wholeRun pages through one command, however long, by its bytes.
func wholeRun(page recall.HistoryPage, cursor string) (string, error) {
	hit := page.Hits[0]
	offset, err := strconv.Atoi(cursor)
	if cursor != "" && (err != nil || offset < 0 || offset > len(hit.Command)) {
		return "", fmt.Errorf("cursor %q is not from this run; leave it out", visible.Cut(cursor, 40))
	}
	head := noteLines(page.Notes) + dataNotice() + "\n" + heading(hit.Run) + field("host", hit.Host) + field("shell", hit.Shell) +
		field("branch", hit.Branch) + field("commit", hit.Commit) + field("intent", hit.Intent) + outputField(hit.Run) + "\n"
	tail := neighbourText(hit.Around, Budget/2)
	const roomForEnd = 200
	block, used := quoted(hit.Command[offset:], MaxResult-len(head)-len(tail)-roomForEnd)
	if left := len(hit.Command) - offset - used; left > 0 {
		block += fmt.Sprintf("(cut: %d more bytes; call again with cursor=\"%d\")\n", left, offset+used)
	}
	return head + block + tail, nil
}
