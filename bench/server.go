package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A server is a contender's MCP server, with a client.
type server struct {
	*home
	tool       string // the one to call, at first the contender's
	session    *mcp.ClientSession
	pid        int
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
	return &server{home: h, tool: h.tool, session: session, pid: cmd.Process.Pid}, nil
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
	memory, _ := memoryOf(s.pid, "RssAnon")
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
