package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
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

type server struct {
	*home
	session    *mcp.ClientSession
	status     string  // the process's file under /proc
	peakMemory float64 // RssAnon, which leaves out mapped files; read after every call
}

func (h *home) startServer() (*server, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := h.command(context.Background(), h.serve...)
	client := mcp.NewClient(&mcp.Implementation{Name: "nacre-bench", Version: "1"}, nil)
	// Every contender speaks this version.
	options := &mcp.ClientSessionOptions{ProtocolVersion: "2025-06-18"}
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd}, options)
	if err != nil {
		return nil, explain(cmd, err)
	}
	return &server{home: h, session: session, status: fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)}, nil
}

func (s *server) timeCall(q query) (time.Duration, error) {
	return s.timeCallWith(q, map[string]any{"query": q.text, "limit": pageSize})
}

func (s *server) timeCallWith(q query, arguments map[string]any) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	params := &mcp.CallToolParams{Name: s.tool, Arguments: arguments}
	start := time.Now()
	result, err := s.session.CallTool(ctx, params)
	took := time.Since(start)
	if err != nil {
		return 0, fmt.Errorf("calling %s: %w", s.tool, err)
	}
	memory, _ := procMegabytes(s.status, "RssAnon")
	s.peakMemory = max(s.peakMemory, memory)
	var answer strings.Builder
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			answer.WriteString(block.Text)
		}
	}
	if result.IsError {
		return 0, fmt.Errorf("calling %s: %s", s.tool, &answer)
	}
	return took, q.check(answer.String())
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
