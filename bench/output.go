package main

import (
	"flag"
	"fmt"
	"log"
	"time"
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
	return []outputCase{
		search("a name printed once", needle, object{}, needle),
		search("a common word", found, object{}, "info"),
		search("a common phrase and a word", found, object{}, "connection refused", "ledger"),
		search("a word never printed", nothing, object{}, "wombat"),
		search("two common words, never in one output", nothing, object{}, "deprecated", "undeclared"),
		search("two common words, never side by side", nothing, object{}, "completed request"),
		search("a common word, in failed runs", found, object{"failed": true}, "error"),
		search("a common word, in a rare directory", found, object{"dir": rareDir}, "info"),
		search("a common word, long ago", found, object{"until": "200d"}, "info"),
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
	h, err := b.newHome(b.nacre())
	if err == nil {
		corpus, err = h.fillWithOutput(*outputMegabytes*1e6, b.seed)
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
	command := func(label string, turns int, summary func([]float64) float64, want string, args ...string) {
		try := func(int) (time.Duration, error) { return h.timeRun(query{label, want}, args...) }
		t.addSummary(label, takeTurns(turns, map[string]trial{ours: try}), summary)
	}
	size, err := h.megabytesOnDisk()
	t.addRow("on disk, MB").cells[ours] = cell{size, err}
	s, err := h.startServer()
	if err != nil {
		return err
	}
	defer s.session.Close()
	s.measureCalls(t, outputCases(corpus))
	command("nacre output search, a common word, ms", queryRounds, median, "INFO", "output", "search", "info")
	command("nacre output show, a middling output, ms", queryRounds, median, "1", "output", "show", corpus.middling.id.String())
	command("nacre forget, the newest run, s", 1, medianSeconds, "forgot 1", "forget", "--yes", corpus.runs[len(corpus.runs)-1].id.String())
	command("nacre forget, the oldest run, s", 1, medianSeconds, "forgot 1", "forget", "--yes", corpus.runs[0].id.String())
	return nil
}

func (s *server) measureCalls(t *table, cases []outputCase) {
	for _, c := range cases {
		s.tool = c.tool
		call := func(int) (time.Duration, error) { return s.timeCallWith(query{c.label, c.want}, c.arguments) }
		t.addSummary(c.label+", ms", takeTurns(queryRounds, map[string]trial{ours: call}), median)
	}
}
