package mcp

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// outline is a line with its nested objects and arrays emptied. It finds the id of a
// request that is too long to keep or too broken to decode, and never an argument's.
type outline struct {
	text              []byte
	depth             int
	inString, escaped bool
}

// add takes the next part of the line.
func (o *outline) add(part []byte) {
	const longest = 64 << 10
	for _, char := range part {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case char == '"':
			o.inString = !o.inString
		case o.inString:
			o.escaped = char == '\\'
		case char == '{' || char == '[':
			o.depth++
		case char == '}' || char == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.text) < longest {
			o.text = append(o.text, char)
		}
	}
}

// id is null unless a whole string or number stands under that name before the first fault.
func (o *outline) id() jsontext.Value {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(trimmed(o.text)))
	start, err := decoder.ReadToken()
	for isObject := start.Kind() == '{'; isObject && err == nil; {
		name, _ := decoder.ReadToken() // a fault comes again with the value
		isID := name.Kind() == '"' && name.String() == "id"
		var value jsontext.Value
		if value, err = decoder.ReadValue(); isID && (value.Kind() == '"' || value.Kind() == '0' && len(bytes.TrimSpace(decoder.UnreadBuffer())) > 0) {
			return value
		}
		isObject = decoder.StackDepth() == 1
	}
	return jsontext.Value("null")
}

func trimmed(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))) }
