// Package mcp serves the tool table over the Model Context Protocol, on standard input and output.
package mcp

import (
	"context"
	"errors"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"nacre/internal/config"
	"nacre/internal/tools"
	"nacre/internal/visible"
)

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
		return result(tools.Run(ctx, call, env)), nil
	}
}

// result is one block of text. Clients that see structured content hide the text from the model.
func result(text string, err error) *sdk.CallToolResult {
	if err != nil {
		text = visible.Cut(visible.Text(err.Error()), 2000)
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: err != nil}
}
