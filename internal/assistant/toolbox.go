package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nacre/internal/engine"
	"nacre/internal/llm"
	"nacre/internal/tools"
)

const mostCalls = 8 // in one round

// smallWindow is the tokens below which the whole table would crowd out the question.
const smallWindow = 12_000

// toolbox is the tools of MCP that only read, and two that need a user at hand.
func (s *Session) toolbox(user User) []tools.Tool {
	return append(slices.DeleteFunc(tools.All(), func(tool tools.Tool) bool {
		return tool.Effect != tools.Reads || s.model.Window < smallWindow && tool.Name != "search_history" && tool.Name != "read_output"
	}), tools.Tool{
		Name: "read_file", Description: "Read a text file, if the user agrees.",
		New: func() tools.Call { return &readFile{session: s, user: user} },
	}, tools.Tool{
		Name: "load_skill", Description: "Fetch the instructions of one of the listed skills.",
		New: func() tools.Call { return &loadSkill{session: s, user: user} },
	})
}

func (s *Session) offers(anySkills bool) (offers []engine.Tool) {
	for _, tool := range s.toolbox(nil) {
		if anySkills || tool.Name != "load_skill" {
			offers = append(offers, engine.NewTool(tool.Name, tool.Description, tools.Schema(tool.New().Params())))
		}
	}
	return offers
}

// runCalls gives a result for each call.
func (s *Session) runCalls(ctx context.Context, calls []engine.Call, lastRun string, user User) (results []engine.Message) {
	for i, call := range calls {
		text, err := "", fmt.Errorf("not run: at most %d tools can be called at once", mostCalls)
		if i < mostCalls && ctx.Err() == nil {
			user.Trace(summary(call))
			user.Await(call.Name)
			text, err = s.runCall(ctx, call, lastRun, user)
		}
		if err != nil {
			text = err.Error()
		}
		results = append(results, engine.Message{Role: llm.ToolResult, CallID: call.ID, Text: text, Failed: err != nil})
	}
	return results
}

func (s *Session) runCall(ctx context.Context, asked engine.Call, lastRun string, user User) (string, error) {
	for _, tool := range s.toolbox(user) {
		if tool.Name != asked.Name {
			continue
		}
		call := tool.New()
		if err := tools.Decode(call.Params(), json.RawMessage(asked.Arguments)); err != nil {
			return "", err
		}
		switch call := call.(type) {
		case *readFile, *loadSkill: // the user may take any time to answer
			return call.Run(ctx, &s.env)
		case *tools.ReadOutput: // "that" is this terminal's last command, and not another's
			if strings.EqualFold(cmp.Or(call.ID, "last"), "last") {
				call.ID = lastRun
			}
		}
		return tools.Run(ctx, call, &s.env)
	}
	return "", errors.New("there is no tool " + asked.Name)
}

// summary is a call's name and the values of its arguments.
func summary(call engine.Call) string {
	var arguments map[string]any
	_ = json.Unmarshal([]byte(call.Arguments), &arguments) // the engine has checked them
	words := []string{call.Name}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		words = append(words, fmt.Sprint(name, "=", arguments[name]))
	}
	return strings.Join(words, " ")
}
