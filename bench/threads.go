package main

import (
	"cmp"
	"flag"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

var threadCorpora = flag.String("threads", "30,300",
	"a `list` of what the threads section reads: megabytes to make, or folders like ~/.claude/projects in which some message holds the word needle0")

const transcriptsFolder = ".claude/projects"

// Every contender names the agent beside a hit, and none does without one.
var threadQueries = []query{{"needle0", "claude"}, {"file", "claude"}, {"git", "claude"}, {"cache", "claude"}, {"the file", "claude"}, unmatched}

// measureThreads times reading agents' transcripts and searching them.
func measureThreads(b *bench) (tables []*table) {
	for corpus := range strings.SplitSeq(*threadCorpora, ",") {
		folder, t := corpus, &table{title: "transcripts in " + corpus}
		var err error
		if megabytes, notNumber := strconv.Atoi(corpus); notNumber == nil {
			folder, t.title = filepath.Join(b.dir, "transcripts"+corpus), corpus+" MB of transcripts"
			err = writeTranscripts(folder, megabytes*1e6, 1, 7, b.seed)
		}
		if log.Printf("%s: reading", t.title); err != nil {
			t.addRow("making them").cells[ours] = cell{err: err}
		} else {
			b.measureThreadsIn(t, folder)
		}
		tables = append(tables, t)
	}
	return append(tables, b.measureFollowing())
}

// threadHome is a home that has read the transcripts.
type threadHome struct {
	*home
	stopDaemon func()
}

func (h *threadHome) remove() {
	if h != nil {
		h.stopDaemon()
		_ = os.RemoveAll(h.dir)
	}
}

// readAfresh counts a first search for the oldest thread, so that no work can be put off until then.
func (b *bench) readAfresh(c *contender, folder string) (*threadHome, time.Duration, error) {
	forThreads := *c
	forThreads.search, forThreads.tool, forThreads.serve = c.searchThreads, c.threadsTool, []string{"mcp"}
	h, err := b.newHome(&forThreads)
	if err == nil {
		err = os.CopyFS(filepath.Join(h.dir, transcriptsFolder), os.DirFS(folder))
	}
	if err != nil {
		return nil, 0, err
	}
	stop, err := h.startDaemon()
	if err != nil {
		return nil, 0, err
	}
	start := time.Now()
	if _, err = h.run(c.readThreads...); err == nil {
		_, err = h.timeThreadSearch(threadQueries[0])
	}
	took := time.Since(start)
	return &threadHome{h, stop}, took, cmp.Or(err, h.finishWork())
}

func (h *home) timeThreadSearch(q query) (time.Duration, error) {
	words := []string{q.text}
	if h.name == ours { // which would take one argument for a phrase
		words = strings.Fields(q.text)
	}
	return h.timeRun(q, slices.Concat(h.search, words)...)
}

func (s *server) timeThreadCall(q query) (time.Duration, error) {
	if s.name == ours {
		return s.timeCallWith(q, map[string]any{"terms": strings.Fields(q.text)})
	}
	return s.timeCallWith(q, map[string]any{"query": q.text, "limit": 10})
}

func (b *bench) measureThreadsIn(t *table, folder string) {
	homes, reads := map[string]*threadHome{}, map[string]trial{}
	for _, c := range b.those(func(c *contender) bool { return c.readThreads != nil }) {
		defer func() { homes[c.name].remove() }()
		reads[c.name] = func(int) (took time.Duration, err error) {
			homes[c.name].remove()
			homes[c.name], took, err = b.readAfresh(c, folder)
			return took, err
		}
	}
	turns, rounds := 3, queryRounds
	if size, _ := megabytesIn(folder); size > 100 { // one turn takes a minute
		turns, rounds = 1, 3
	}
	first := takeTurns(turns, reads)
	t.addSummary("first read, s", first, medianSeconds)
	searches, calls, servers := map[string]trial{}, map[string]trial{}, map[string]*server{}
	for name, h := range homes {
		if first[name].err != nil {
			continue
		}
		searches[name] = func(turn int) (time.Duration, error) {
			return h.timeThreadSearch(threadQueries[turn%len(threadQueries)])
		}
		if h.tool == "" {
			continue
		}
		s, err := h.startServer()
		if err != nil {
			calls[name] = failing(err)
			continue
		}
		defer s.session.Close()
		servers[name] = s
		calls[name] = func(turn int) (time.Duration, error) { return s.timeThreadCall(threadQueries[turn%len(threadQueries)]) }
	}
	for _, measure := range []struct {
		label  string
		trials map[string]trial
	}{{"search from a new process, ms", searches}, {"MCP call, ms", calls}} {
		results := takeTurns(rounds*len(threadQueries), measure.trials)
		t.addSummary(measure.label, results, meanCase(len(threadQueries)))
		t.addSummary("the slowest query, ms", results, worstCase(len(threadQueries)))
	}
	if s := servers[ours]; s != nil && s.peakMemory > 0 { // Atuin's is in its daemon
		t.addRow("MCP server's own memory at its peak, MB").cells[ours] = cell{value: s.peakMemory}
	}
}
