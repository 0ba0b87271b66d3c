package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"nacre/internal/llm"
	"nacre/internal/scrub"
)

// Tool is something that the model may call. Make one with [NewTool], once.
type Tool struct {
	// Writes names the arguments that end up in a file, which must hold no mask.
	Writes []string
	// Replaces gives the path of the file that a call would replace whole, if any.
	Replaces func(arguments map[string]any) string
	// Runs names the argument that is run as a command, which must hold no mask and be harmless.
	Runs string

	offer  llm.Tool
	schema schema
}

// NewTool takes a JSON Schema, as text or as anything that encodes to one. Calls
// are held to its type, properties, required, items, minItems, maxItems and enum;
// a missing argument gets its default. It panics on a schema that is not one.
func NewTool(name, description string, jsonSchema any) Tool {
	var tool Tool
	if text, ok := jsonSchema.(string); ok {
		jsonSchema = json.RawMessage(text)
	}
	text := encode(jsonSchema)
	if err := json.Unmarshal([]byte(text), &tool.schema); err != nil {
		panic(fmt.Sprintf("the schema of %s: %v", name, err))
	}
	builtIn := scrub.BuiltIn() // the user's patterns could break the schema
	tool.offer = llm.Tool{Name: builtIn.Name(name), Description: builtIn.Name(description), Schema: builtIn.Name(text)}
	return tool
}

// Name is what the model calls the tool.
func (t Tool) Name() string { return t.offer.Name.String() }

// checkedCall is a call with its arguments as values.
type checkedCall struct {
	Call
	values map[string]any
}

func (c checkedCall) text(name string) string {
	text, _ := c.values[name].(string)
	return text
}

// check gives each call in good form, and what is wrong with each, if anything.
func (d *draft) check(calls []Call) (checked []checkedCall, faults []error) {
	for _, call := range calls {
		good, fault := d.checkCall(call)
		checked, faults = append(checked, good), append(faults, fault)
	}
	return checked, faults
}

func (d *draft) checkCall(call Call) (checkedCall, error) {
	i := slices.IndexFunc(d.tools, func(tool Tool) bool { return tool.Name() == call.Name })
	if i < 0 {
		var names []string
		for _, tool := range d.tools {
			names = append(names, tool.Name())
		}
		return checkedCall{}, fmt.Errorf("there is no tool %q, only %s", call.Name, strings.Join(names, ", "))
	}
	tool := d.tools[i]
	values, err := tool.schema.arguments(call.Arguments)
	if err != nil {
		return checkedCall{}, fmt.Errorf("%s: %w", call.Name, err)
	}
	call.Arguments = encode(values)
	checked := checkedCall{call, values}
	if call.Name == SuggestCommand && strings.TrimSpace(checked.text("command")) == "" {
		return checked, fmt.Errorf("%s: command is empty", call.Name)
	}
	return checked, d.guard(tool, checked)
}

// encode leaves <, > and & as they are, since models read and copy the result.
func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // every value is our own, or came from JSON
	return strings.TrimSuffix(text.String(), "\n")
}

// decode keeps numbers as they were written.
func decode(text string) (value any, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		return nil, false
	}
	return value, true
}
