package main

import (
	"fmt"
	"log"
	"path/filepath"
	"time"
)

func fixCases(corpus fixCorpus, home string) []outputCase {
	const nothing = "No earlier failure"
	type with = map[string]any
	fix := func(label, want string, arguments with) outputCase {
		return outputCase{"find_fix, " + label, "find_fix", arguments, want}
	}
	brief := func(label, want string, arguments with) outputCase {
		return outputCase{"project_briefing, " + label, "project_briefing", arguments, want}
	}
	big := filepath.Join(home, bigProject)
	return []outputCase{
		fix("an error seen once, long ago", rareError.fix, with{"error": rareError.line}),
		fix("a very common error", commonError.fix, with{"error": "Error: connect ECONNREFUSED 127.0.0.1:1"}),
		fix("a very common error, never fixed", "Never fixed", with{"error": stubbornError.line}),
		fix("two common words", "", with{"error": "connection refused"}),
		fix("a look-alike, never seen", nothing, with{"error": "ModuleNotFoundError: No module named 'wombat'"}),
		fix("the last failure", commonError.fix, with{}),
		fix("a run with the largest output", "Asked about", with{"id": corpus.large.id.String()}),
		fix("a run without output", "weaker", with{"id": corpus.silent.String()}),
		brief("a project with most of the runs", "test: ", with{"dir": big}),
		brief("the same, since yesterday", "Also run", with{"dir": big, "since": "yesterday"}),
		brief("a small project", rareError.command, with{"dir": rareDir}),
		{"read_output, a failure beside its last pass", "read_output", with{"id": corpus.last.String()}, "Last passed here"},
	}
}

// measureFixes times find_fix and project_briefing on the largest history. No peer has either.
func measureFixes(b *bench) []*table {
	runs := 0
	for _, hist := range b.histories {
		runs = max(runs, hist.runs)
	}
	t := &table{title: fmt.Sprintf("%d runs and %d MB of output", runs, *outputMegabytes)}
	log.Printf("%s: storing", t.title)
	h, err := b.newHome(b.those(func(c *contender) bool { return c.name == ours })[0])
	if err == nil {
		err = h.measureFixes(t, runs)
	}
	if err != nil {
		t.addRow("setting up").cells[ours] = cell{err: err}
	}
	return []*table{t}
}

func (h *home) measureFixes(t *table, runs int) error {
	corpus, err := h.fillWithFailures(runs, *outputMegabytes*1e6, 1)
	if err != nil {
		return err
	}
	s, err := h.startServer()
	if err != nil {
		return err
	}
	defer s.session.Close()
	for _, c := range fixCases(corpus, h.dir) {
		call := func(int) (time.Duration, error) { return s.timeOutputCall(c) }
		t.addSummary(c.label+", ms", takeTurns(queryRounds, map[string]trial{ours: call}), median)
	}
	return nil
}
