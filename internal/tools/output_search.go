package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"nacre/internal/recall"
	"nacre/internal/visible"
)

func searchOutputTool() Tool {
	return Tool{
		Name: "search_output", Title: "Search commands' output", Effect: Reads,
		Description: "Find which command printed something: an error, a version, a hostname. " +
			"Gives runs, newest first, with numbered lines for read_output.",
		New: func() Call { return NewSearchOutput() },
	}
}

const defaultOutputHits = 10

// SearchOutput is a call of search_output.
type SearchOutput struct{ recall.OutputSearch }

// NewSearchOutput has the defaults.
func NewSearchOutput() *SearchOutput {
	return &SearchOutput{recall.OutputSearch{Context: 2, Limit: defaultOutputHits}}
}

// Params lists the arguments.
func (call *SearchOutput) Params() []Param {
	return slices.Concat([]Param{
		{Name: "terms", Value: List{&call.Terms}, Required: true, Help: "All must appear, as whole words; a term's words together and in order."},
		{Name: "context", Value: Number{&call.Context}, Help: "Lines around a match. Default 2."},
		{Name: "id", Value: Text{&call.ID}, Help: "Only this run, with more matches."},
	}, FilterParams(&call.Filter), PageParams(&call.Limit, &call.Cursor, defaultOutputHits))
}

// Run gives the answer as text.
func (call *SearchOutput) Run(_ context.Context, env *Env) (string, error) {
	const moreThanFits, mostContext, roomForTitleAndEnd = 100, 100, 300
	call.Limit, call.Context = min(cmp.Or(call.Limit, defaultOutputHits), moreThanFits), min(call.Context, mostContext)
	page, err := env.Memory.SearchOutput(call.OutputSearch)
	if err != nil {
		return "", err
	}
	if len(page.Hits) == 0 {
		return "No output holds every term. Terms match whole words; try fewer.\n" + noteLines(page.Notes), nil
	}
	head, budget := noteLines(page.Notes)+dataNotice(), Budget
	if call.Limit > defaultOutputHits {
		budget = MaxResult
	}
	room := budget - len(head) - roomForTitleAndEnd
	var entries strings.Builder
	shown := 0
	for _, hit := range page.Hits {
		entry := outputHitText(hit, room/min(len(page.Hits), 2))
		if shown > 0 && entries.Len()+len(entry) > room {
			break
		}
		entries.WriteString(entry)
		shown++
	}
	if page.More || shown < len(page.Hits) {
		fmt.Fprintf(&entries, "\nThere are more: call search_output again with the same arguments and cursor=%q.\n", page.Hits[shown-1].Cursor)
	}
	return visible.Count(shown, "run") + ", newest first. For more of one, call read_output with its id and ranges.\n" + head + entries.String(), nil
}

func outputHitText(hit recall.OutputHit, room int) string {
	const longestCommand, longestLine, roomForEnd = 300, 300, 150
	var text strings.Builder
	text.WriteString("\n" + heading(hit.Run) + "\n" + commandText(hit.Run, longestCommand) + MatchSummary(hit) + "\n")
	lines := fitContext(hit.Lines, room-text.Len()-roomForEnd, longestLine)
	for i, line := range lines {
		block := clippedLine(line, longestLine)
		if i > 0 && line.Number > lines[i-1].Number+1 {
			block = "...\n" + block
		}
		if text.Len()+len(block) > room-roomForEnd {
			fmt.Fprintf(&text, "(cut: read_output with ranges=[[%d,%d]] gives the rest)\n", line.Number, lines[len(lines)-1].Number)
			break
		}
		text.WriteString(block)
	}
	return text.String()
}

// fitContext drops the context that is farthest from a match, until the lines fit or only matches are left.
func fitContext(lines []recall.Line, room, longestLine int) []recall.Line {
	for {
		size := 0
		for _, line := range lines {
			size += len(clippedLine(line, longestLine)) + len("...\n")
		}
		if size <= room {
			return lines
		}
		var inner []recall.Line
		for i, line := range lines {
			if line.Match || i > 0 && i+1 < len(lines) && lines[i+1].Number-lines[i-1].Number == 2 {
				inner = append(inner, line)
			}
		}
		if len(inner) == len(lines) {
			return lines
		}
		lines = inner
	}
}

// MatchSummary says where a hit's matches are, and how many.
func MatchSummary(hit recall.OutputHit) string {
	const mostNamed = 8
	var numbers []string
	for _, line := range hit.Lines {
		if line.Match && len(numbers) < mostNamed {
			numbers = append(numbers, strconv.Itoa(line.Number))
		}
	}
	text := fmt.Sprintf("Matched at line %s of %d", strings.Join(numbers, ", "), hit.Total)
	if hit.Running {
		text += " so far (still running)"
	}
	if hit.Matches >= recall.MostMatches {
		text += fmt.Sprintf("; %d or more matches in all", hit.Matches)
	} else if hit.Matches > len(numbers) {
		text += fmt.Sprintf("; %d matches in all", hit.Matches)
	}
	return text + "."
}
