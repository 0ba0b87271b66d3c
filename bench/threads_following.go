package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// measureFollowing compares two servers with the same store, of which one has threads turned off.
func (b *bench) measureFollowing() *table {
	const transcripts, turns = 5000, 200
	t := &table{title: fmt.Sprint(transcripts, " unchanged transcripts")}
	log.Print(t.title)
	folder := filepath.Join(b.dir, "many")
	err := writeTranscripts(folder, 0, transcripts, 1, b.seed)
	var on *threadHome
	if err == nil {
		on, _, err = b.readAfresh(b.nacre(), folder)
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
		searches[name] = func(int) (time.Duration, error) { return h.timeRun(unmatched, "search", unmatched.text) }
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
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.pid)) // the pattern is well formed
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
