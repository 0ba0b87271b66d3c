// Package mcp serves the tool table over the Model Context Protocol, on standard input and output.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"nacre/internal/config"
	"nacre/internal/tools"
	"nacre/internal/visible"
)

// deadline is the longest that a call goes unanswered, whatever holds it up, unless it is a [tools.Waiter].
const deadline = 20 * time.Second

// Serve answers requests until the input ends or ctx does.
func Serve(ctx context.Context, env *tools.Env, version string, in io.Reader, out io.Writer) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "nacre", Version: version}, &sdk.ServerOptions{
		Instructions: tools.Instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	cfg, _ := config.Load(env.Dirs) // each call reports a fault in it
	for _, tool := range tools.All() {
		server.AddTool(&sdk.Tool{
			Name: tool.Name, Title: tool.Title, Description: tool.Description,
			InputSchema: tools.Schema(tool.New().Params()),
			Annotations: &sdk.ToolAnnotations{
				ReadOnlyHint: tool.Effect == tools.Reads, IdempotentHint: tool.Effect == tools.Reads,
				DestructiveHint: new(false), OpenWorldHint: new(tool.AsksModel && cfg.LLM.AllowRemote),
			},
		}, handler(tool, env))
	}
	err := server.Run(ctx, newConnection(in, out))
	if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func handler(tool tools.Tool, env *tools.Env) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		call := tool.New()
		if err := tools.Decode(call.Params(), request.Params.Arguments); err != nil {
			return result("", err), nil
		}
		if threads, ok := call.(tools.CallerAware); ok {
			threads.SetCaller(tools.CallerOf(request.Params.Meta))
		}
		limit := deadline
		if waiter, ok := call.(tools.Waiter); ok {
			limit += waiter.Waits()
		}
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		done := make(chan *sdk.CallToolResult, 1)
		go func() {
			defer func() {
				if fault := recover(); fault != nil {
					done <- result("", fmt.Errorf("nacre has a bug: %v", fault))
				}
			}()
			done <- result(call.Run(ctx, env))
		}()
		select {
		case answer := <-done:
			return answer, nil
		case <-ctx.Done():
			return result("", fmt.Errorf("no answer within %s; try again, or ask the user to run: nacre doctor", limit)), nil
		}
	}
}

// result is one block of text. Clients that see structured content hide the text from the model.
func result(text string, err error) *sdk.CallToolResult {
	if err != nil {
		text = visible.Cut(visible.Text(err.Error()), 2000)
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: err != nil}
}
