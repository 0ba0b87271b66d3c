package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"nacre/internal/recall"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

// Param is one argument of a tool, and one flag of the command that mirrors it.
type Param struct {
	Name     string
	Help     string // states any default and bound, which some clients drop from a schema
	Choices  []string
	Required bool
	Unlisted bool // it is taken, but left out of the schema to keep that short
	Value    Value
}

// Value is where an argument goes.
type Value interface {
	// Set takes a flag's text, a JSON string's content, or any other JSON as it is.
	Set(text string) error
	// Schema is its JSON Schema, without a description.
	Schema() map[string]any
}

// Text is a string argument.
type Text struct{ To *string }

// Set takes any text.
func (v Text) Set(text string) error { *v.To = text; return nil }

// Schema is that of a string.
func (Text) Schema() map[string]any { return map[string]any{"type": "string"} }

// Switch is a boolean argument.
type Switch struct{ To *bool }

// Set takes true or false.
func (v Switch) Set(text string) (err error) {
	if *v.To, err = strconv.ParseBool(text); err != nil {
		return wrongValue("true or false", text)
	}
	return nil
}

// Schema is that of a boolean.
func (Switch) Schema() map[string]any { return map[string]any{"type": "boolean"} }

// Number is an integer argument.
type Number struct{ To *int }

// Set also takes 20.0, as some clients write every number.
func (v Number) Set(text string) error {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || number != math.Trunc(number) {
		return wrongValue("a whole number", text)
	}
	*v.To = int(min(max(number, math.MinInt32), math.MaxInt32))
	return nil
}

// Schema is that of an integer.
func (Number) Schema() map[string]any { return map[string]any{"type": "integer"} }

// OptionalNumber is an integer argument for which zero is not the same as none.
type OptionalNumber struct {
	Number
	Into *timeline.Optional
}

// Set takes what a Number does.
func (v OptionalNumber) Set(text string) error {
	var number int
	err := Number{&number}.Set(text)
	*v.Into = timeline.Some(int64(number))
	return err
}

func wrongValue(want, got string) error {
	return fmt.Errorf("must be %s, not %q", want, visible.Cut(got, 60))
}

// Schema is the flat object schema of a call's arguments.
func Schema(params []Param) map[string]any {
	properties := map[string]any{}
	schema := map[string]any{"type": "object", "properties": properties}
	var required []string
	for _, param := range params {
		if param.Unlisted {
			continue
		}
		property := param.Value.Schema()
		if property["description"] = param.Help; param.Choices != nil {
			property["enum"] = param.Choices
		}
		if properties[param.Name] = property; param.Required {
			required = append(required, param.Name)
			schema["required"] = required
		}
	}
	return schema
}

// Decode fills params from a JSON object. It ignores unknown arguments, which some
// clients add, and takes null and "" for absent, and "5" for 5.
func Decode(params []Param, arguments json.RawMessage) error {
	var given map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return errors.New("the arguments must be a JSON object")
	}
	for _, param := range params {
		raw := given[param.Name]
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
			if _, isText := param.Value.(Text); isText && strings.ContainsAny(text[:min(1, len(text))], "[{") {
				return fmt.Errorf("%s %w", param.Name, wrongValue("a string", text))
			}
		}
		if text == "" && param.Required {
			return fmt.Errorf("%s is required: %s", param.Name, param.Help)
		} else if text == "" {
			continue
		}
		if err := param.Value.Set(text); err != nil {
			return fmt.Errorf("%s %w", param.Name, err)
		}
	}
	return nil
}

// FilterParams are the filters, the same wherever they appear.
func FilterParams(filter *recall.Filter) []Param {
	return []Param{
		{Name: "scope", Value: Text{&filter.Scope}, Choices: recall.Scopes(),
			Help: "Default global. workspace: dir's git project. directory: dir exactly."},
		{Name: "dir", Value: Text{&filter.Dir}, Help: "In or below this directory."},
		{Name: "failed", Value: Switch{&filter.Failed}, Help: "Only non-zero exits."},
		{Name: "exit", Value: OptionalNumber{Into: &filter.Exit}, Help: "Only this exit status."},
		{Name: "author", Value: Text{&filter.Author}, Help: "By user, agent, or a name like claude-code."},
		{Name: "since", Value: Text{&filter.Since}, Help: "As 2026-01-31 [14:30], 2h, 3d, 2w, today or yesterday."},
		{Name: "until", Value: Text{&filter.Until}, Help: "Like since; a date includes that whole day."},
	}
}

// PageParams are the arguments of an answer that comes in pages.
func PageParams(limit *int, cursor *string, usual int) []Param {
	return []Param{{Name: "limit", Value: Number{limit}, Help: fmt.Sprintf("Default %d.", usual)}, cursorParam(cursor)}
}

func cursorParam(cursor *string) Param {
	return Param{Name: "cursor", Value: Text{cursor}, Help: "From the previous page."}
}
