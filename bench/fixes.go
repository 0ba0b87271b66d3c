package main

import (
	"fmt"
	"log"
	"path/filepath"
)

func fixCases(corpus fixCorpus, home string) []outputCase {
	const nothing = "No earlier failure"
	fix := func(label, want string, arguments object) outputCase {
		return outputCase{"find_fix, " + label, "find_fix", arguments, want}
	}
	brief := func(label, want string, arguments object) outputCase {
		return outputCase{"project_briefing, " + label, "project_briefing", arguments, want}
	}
	big := filepath.Join(home, bigProject)
	return []outputCase{
		fix("an error seen once, long ago", rareError.fix, object{"error": rareError.line}),
		fix("a very common error", commonError.fix, object{"error": "Error: connect ECONNREFUSED 127.0.0.1:1"}),
		fix("a very common error, never fixed", "Never fixed", object{"error": stubbornError.line}),
		fix("two common words", "", object{"error": "connection refused"}),
		fix("a look-alike, never seen", nothing, object{"error": "ModuleNotFoundError: No module named 'wombat'"}),
		fix("the last failure", commonError.fix, object{}),
		fix("a run with the largest output", "Asked about", object{"id": corpus.large.id.String()}),
		fix("a run without output", "weaker", object{"id": corpus.silent.String()}),
		brief("a project with most of the runs", "test: ", object{"dir": big}),
		brief("the same, since yesterday", "Also run", object{"dir": big, "since": "yesterday"}),
		brief("a small project", rareError.command, object{"dir": rareDir}),
		{"read_output, a failure beside its last pass", "read_output", object{"id": corpus.last.String()}, "Last passed here"},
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
	h, err := b.newHome(b.nacre())
	if err == nil {
		err = h.measureFixes(t, runs, b.seed)
	}
	if err != nil {
		t.addRow("setting up").cells[ours] = cell{err: err}
	}
	return []*table{t}
}

func (h *home) measureFixes(t *table, runs int, seed uint64) error {
	corpus, err := h.fillWithFailures(runs, *outputMegabytes*1e6, seed)
	if err != nil {
		return err
	}
	s, err := h.startServer()
	if err != nil {
		return err
	}
	defer s.session.Close()
	s.measureCalls(t, fixCases(corpus, h.dir))
	return nil
}
