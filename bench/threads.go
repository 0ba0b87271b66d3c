package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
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
			err = writeTranscripts(folder, megabytes*1e6, 1, 7)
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
	start := time.Now()
	answer, err := h.run(append(h.search[:len(h.search):len(h.search)], words...)...)
	return time.Since(start), cmp.Or(err, q.check(answer))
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
	if size, _ := (&home{contender: &contender{data: []string{"."}}, dir: folder}).megabytesOnDisk(); size > 100 { // one turn takes a minute
		turns, rounds = 1, 3
	}
	first := takeTurns(turns, reads)
	t.addSummary("first read, s", first, func(ms []float64) float64 { return median(ms) / 1000 })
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

// measureFollowing compares two servers with the same store, of which one has threads turned off.
func (b *bench) measureFollowing() *table {
	const transcripts, turns = 5000, 200
	t := &table{title: fmt.Sprint(transcripts, " unchanged transcripts")}
	log.Print(t.title)
	folder := filepath.Join(b.dir, "many")
	err := writeTranscripts(folder, 0, transcripts, 1)
	var on *threadHome
	if err == nil {
		on, _, err = b.readAfresh(b.contenders[0], folder)
		defer on.remove()
	}
	if err != nil {
		t.addRow("reading them").cells[ours] = cell{err: err}
		return t
	}
	on.tool = "search_history"
	off := *on.home
	off.environ = append([]string{"NACRE_THREADS_ENABLED=false"}, off.environ...)
	calls, searches, servers := map[string]trial{}, map[string]trial{}, map[string]*server{}
	for name, h := range map[string]*home{"on": on.home, "off": &off} {
		searches[name] = func(int) (time.Duration, error) {
			start := time.Now()
			_, err := h.run("search", unmatched.text)
			return time.Since(start), err
		}
		s, err := h.startServer()
		if calls[name] = failing(err); err == nil {
			defer s.session.Close()
			calls[name], servers[name] = func(int) (time.Duration, error) { return s.timeCall(unmatched) }, s
		}
	}
	added := func(results map[string]samples) cell {
		with, without := results["on"].cell(median), results["off"].cell(median)
		return cell{with.value - without.value, cmp.Or(with.err, without.err)}
	}
	t.addRow("added to an MCP call, ms").cells[ours] = added(takeTurns(turns, calls))
	t.addRow("added to a search from a new process, ms").cells[ours] = added(takeTurns(turns/10, searches))
	if s := servers["on"]; s != nil && runtime.GOOS == "linux" {
		t.addRow("an idle server's CPU in 2 s, while an agent writes, ms").cells[ours] = s.idleCPU()
	}
	return t
}

func (s *server) idleCPU() (used cell) {
	milliseconds := func() (total float64) {
		threads, _ := filepath.Glob(filepath.Join(filepath.Dir(s.status), "task/*/schedstat")) // the pattern is well formed
		for _, path := range threads {
			var nanoseconds float64
			data, _ := os.ReadFile(path) // an empty one does not scan
			_, err := fmt.Sscan(string(data), &nanoseconds)
			total, used.err = total+nanoseconds/1e6, cmp.Or(used.err, err)
		}
		return total
	}
	time.Sleep(time.Second) // Go is still returning memory
	before := milliseconds()
	for range 20 {
		used.err = cmp.Or(used.err, s.add(transcriptsFolder+"/busy/thread.jsonl", []byte("{}\n")))
		time.Sleep(100 * time.Millisecond)
	}
	used.value = milliseconds() - before
	return used
}
