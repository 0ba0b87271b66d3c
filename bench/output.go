package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var outputMegabytes = flag.Int("output-mb", 1000, "how many `megabytes` of text the output section stores")

// An outputCase is one call of a tool, and something that its answer must hold.
type outputCase struct {
	label, tool string
	arguments   map[string]any
	want        string
}

func outputCases(corpus outputCorpus) []outputCase {
	const found, nothing = "Matched at line", "No output holds"
	search := func(label, want string, arguments map[string]any, terms ...string) outputCase {
		arguments["terms"] = terms
		return outputCase{"search_output, " + label, "search_output", arguments, want}
	}
	read := func(label, want string, run printedRun, ranges ...[2]int) outputCase {
		return outputCase{"read_output, " + label, "read_output", map[string]any{"id": run.id.String(), "ranges": ranges}, want}
	}
	type with = map[string]any
	return []outputCase{
		search("a name printed once", needle, with{}, needle),
		search("a common word", found, with{}, "info"),
		search("a common phrase and a word", found, with{}, "connection refused", "ledger"),
		search("a word never printed", nothing, with{}, "wombat"),
		search("two common words, never in one output", nothing, with{}, "deprecated", "undeclared"),
		search("two common words, never side by side", nothing, with{}, "completed request"),
		search("a common word, in failed runs", found, with{"failed": true}, "error"),
		search("a common word, in a rare directory", found, with{"dir": rareDir}, "info"),
		search("a common word, long ago", found, with{"until": "200d"}, "info"),
		read("a middling output", "| 1: ", corpus.middling),
		read("40 lines of the largest", "| 1: ", corpus.large, [2]int{1, 20}, [2]int{-20, -1}),
		read("a digest of the largest", "| 1: ", corpus.large),
	}
}

// measureOutput times the two tools over a large store. No peer is filled with the same text.
func measureOutput(b *bench) []*table {
	t := &table{title: fmt.Sprintf("%d MB of output", *outputMegabytes)}
	log.Printf("%s: storing", t.title)
	var corpus outputCorpus
	h, err := b.newHome(b.those(func(c *contender) bool { return c.name == ours })[0])
	if err == nil {
		corpus, err = h.fillWithOutput(*outputMegabytes*1e6, 1)
	}
	if err == nil {
		t.title += fmt.Sprintf(" from %d runs", len(corpus.runs))
		err = h.measureOutput(t, corpus)
	}
	if err != nil {
		t.addRow("setting up").cells[ours] = cell{err: err}
	}
	return []*table{t}
}

func (h *home) measureOutput(t *table, corpus outputCorpus) error {
	measure := func(label string, turns int, scale float64, try trial) {
		t.addSummary(label, takeTurns(turns, map[string]trial{ours: try}), func(ms []float64) float64 { return median(ms) / scale })
	}
	command := func(want string, args ...string) trial {
		return func(int) (time.Duration, error) {
			start := time.Now()
			answer, err := h.run(args...)
			return time.Since(start), holds(answer, want, err)
		}
	}
	size, err := h.megabytesOnDisk()
	t.addRow("on disk, MB").cells[ours] = cell{size, err}
	s, err := h.startServer()
	if err != nil {
		return err
	}
	defer s.session.Close()
	for _, c := range outputCases(corpus) {
		measure(c.label+", ms", queryRounds, 1, func(int) (time.Duration, error) { return s.timeOutputCall(c) })
	}
	measure("nacre output search, a common word, ms", queryRounds, 1, command("INFO", "output", "search", "info"))
	measure("nacre output show, a middling output, ms", queryRounds, 1, command("1", "output", "show", corpus.middling.id.String()))
	measure("nacre forget, the newest run, s", 1, 1000, command("forgot 1", "forget", "--yes", corpus.runs[len(corpus.runs)-1].id.String()))
	measure("nacre forget, the oldest run, s", 1, 1000, command("forgot 1", "forget", "--yes", corpus.runs[0].id.String()))
	return nil
}

func (s *server) timeOutputCall(c outputCase) (time.Duration, error) {
	start := time.Now()
	result, err := s.session.CallTool(context.Background(), &mcp.CallToolParams{Name: c.tool, Arguments: c.arguments})
	took := time.Since(start)
	if err != nil {
		return 0, err
	}
	return took, holds(result.Content[0].(*mcp.TextContent).Text, c.want, nil)
}

func holds(answer, want string, err error) error {
	if err == nil && !strings.Contains(answer, want) {
		return fmt.Errorf("the answer lacks %q: %s", want, answer)
	}
	return err
}
