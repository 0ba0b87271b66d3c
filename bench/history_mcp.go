package main

import (
	"fmt"
	"time"
)

// measureServers keeps every MCP server running, as an agent would, and calls each in turn.
func (b *bench) measureServers(t *table, hist *history) {
	idle, behind := map[string]trial{}, map[string]trial{}
	var servers []*server
	for _, c := range b.those(func(c *contender) bool { return c.tool != "" }) {
		var s *server
		h, err := b.imported(c, hist)
		if err == nil {
			s, err = h.startServer()
		}
		if err != nil {
			idle[c.name] = failing(err)
			continue
		}
		defer s.session.Close()
		servers = append(servers, s)
		idle[c.name] = func(turn int) (time.Duration, error) { return s.timeCall(queries[turn%len(queries)]) }
		if c.follows {
			behind[c.name] = s.timeCallAfterNewLine
		}
	}
	turns := queryRounds * len(queries)
	results := takeTurns(turns, idle)
	call := t.addSummary("MCP call, ms", results, meanCase(len(queries)))
	t.addSummary("the slowest query, ms", results, worstCase(len(queries)))
	// No peer reads new lines unasked, so the ratio is to their plain call.
	t.addSummary("MCP call just after the history file grew, ms", takeTurns(turns, behind), meanCase(len(queries))).rival = call

	memory := t.addRow("MCP server's own memory at its peak, MB")
	for _, s := range servers {
		if s.peakMemory > 0 {
			memory.cells[s.name] = cell{s.peakMemory, results[s.name].err}
		}
	}
}

// timeCallAfterNewLine asks the usual queries. The rare one has few enough hits
// to prove that the timed call saw the line added before it.
func (s *server) timeCallAfterNewLine(turn int) (time.Duration, error) {
	q, word := queries[turn%len(queries)], fmt.Sprintf("fresh%03d", turn)
	command := "touch " + word
	if q == rare {
		command, q.want = command+" "+rare.text, word
	}
	if err := s.add(historyFile, appendEntry(nil, time.Now().Unix(), 0, command)); err != nil {
		return 0, err
	}
	return s.timeCall(q)
}
