package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tailscale/hujson"
)

type jsonSyntax struct{ strict bool }

var jsonStyle = style{key: quote, text: quote, assign: ": "}

// parseJSON lets a lone CR end a comment, as editors do, without moving any offset.
func parseJSON(text string) (hujson.Value, error) {
	data := []byte(text + "\n")
	for i := range len(text) {
		if data[i] == '\r' && data[i+1] != '\n' {
			data[i] = '\n'
		}
	}
	return hujson.Parse(data)
}

func (j jsonSyntax) decode(text string) (any, error) {
	if strings.Trim(text, whitespace) == "" || !j.strict && hujson.Extra(strings.ReplaceAll(text, "\r", "\n")+"\n").IsValid() {
		return nil, nil
	}
	root, err := parseJSON(text)
	if err != nil {
		line := 1
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
		reason, _, _ := strings.Cut(errors.Unwrap(err).Error(), ": ") // what follows may quote a secret
		if errors.Is(err, io.ErrUnexpectedEOF) {
			line, reason = lineNumber(text, len(trimLineEnd(text))), "the file ends inside a string, comment or bracket"
		} else if reason == "invalid literal" {
			reason = "a key or value is not valid JSON; text goes in double quotes, and a backslash is doubled"
		}
		return nil, &SyntaxError{line, reason}
	}
	if j.strict && !root.IsStandard() {
		fault, _ := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(any)))
		return nil, &SyntaxError{lineNumber(text, int(fault.Offset)), "this file's program accepts no comment or trailing comma"}
	}
	return jsonValue(root), nil
}

func jsonValue(node hujson.Value) any {
	switch node := node.Value.(type) {
	case *hujson.Object:
		table := make(map[string]any, len(node.Members))
		for _, member := range node.Members {
			table[jsonName(member)] = jsonValue(member.Value)
		}
		return table
	case *hujson.Array:
		list := make([]any, len(node.Elements))
		for i, element := range node.Elements {
			list[i] = jsonValue(element)
		}
		return list
	case hujson.Literal:
		switch node.Kind() {
		case '"':
			return node.String()
		case 't', 'f':
			return node.Bool()
		case '0':
			return Literal(node)
		}
	}
	return nil
}

func jsonName(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

// jsonObject is the object or list that holds a key, or would.
type jsonObject struct {
	braces
	index int // of the key's member, or -1
	value span
	unit  string // one level of indentation
	list  bool
}

// findJSON follows the last of equal keys, as JSON readers do.
func findJSON(text source, node hujson.Value, path []string) jsonObject {
	found := jsonObject{unit: "  "}
	for depth, key := range path {
		found.braces, found.index = braces{source: text, open: node.StartOffset + 1}, -1
		var list *hujson.Array
		if list, found.list = node.Value.(*hujson.Array); found.list {
			for _, item := range list.Elements {
				found.members = append(found.members, span{item.StartOffset, item.EndOffset})
			}
			if i, valid := listIndex(key, len(list.Elements)); valid {
				node, found.index, found.value = list.Elements[i], i, found.members[i]
			}
			continue
		}
		object, ok := node.Value.(*hujson.Object)
		if !ok {
			break
		}
		for i, member := range object.Members {
			found.members = append(found.members, span{member.Name.StartOffset, member.Value.EndOffset})
			if jsonName(member) == key {
				node, found.index, found.value = member.Value, i, span{member.Value.StartOffset, member.Value.EndOffset}
			}
		}
		if depth == 0 && len(found.members) > 0 && text.startsLine(found.members[0].start) {
			found.unit = text.indent(found.members[0].start)
		}
	}
	return found
}

func (jsonSyntax) put(text source, path []string, value any) []string {
	root, err := parseJSON(text.text)
	if err != nil { // only comments, if anything
		text = text.splice(len(text.text), len(text.text), "{}\n")
		root, _ = parseJSON(text.text)
	}
	if root.Value == nil || root.Value.Kind() != '{' {
		return nil
	}
	object := findJSON(text, root, path)
	if object.index >= 0 {
		return []string{text.splice(object.value.start, object.value.end, jsonStyle.inline(value)).text}
	}
	label := quote(path[len(path)-1]) + ": "
	if object.list {
		label = ""
	}
	lines := label + jsonLines(value, object.unit)
	if len(object.members) == 0 {
		return []string{object.addLines(lines, text.indent(object.open-1)+object.unit)}
	}
	if last := object.members[len(object.members)-1].start; text.startsLine(last) {
		return []string{object.addLines(lines, text.indent(last))}
	}
	return []string{object.add(label + jsonStyle.inline(value))}
}

func jsonLines(value any, unit string) string {
	var members []string
	open, end := "{", "\n}"
	switch value := value.(type) {
	case Table:
		for _, field := range value {
			members = append(members, "\n"+quote(field.Key)+": "+jsonLines(field.Value, unit))
		}
	case []Table:
		open, end = "[", "\n]"
		for _, item := range value {
			members = append(members, "\n"+jsonLines(item, unit))
		}
	}
	if members == nil {
		return jsonStyle.inline(value)
	}
	return open + strings.ReplaceAll(strings.Join(members, ","), "\n", "\n"+unit) + end
}

// cut goes on until no equal key is left to take the removed one's place.
func (j jsonSyntax) cut(text source, path []string) []string {
	root, err := parseJSON(text.text)
	if err != nil {
		return nil
	}
	object := findJSON(text, root, path)
	if object.index < 0 {
		return []string{text.text}
	}
	candidates := object.remove(object.index)
	for _, candidate := range candidates {
		if root, err := parseJSON(candidate); err == nil && !object.list && findJSON(source{candidate, text.eol}, root, path).index >= 0 {
			return j.cut(source{candidate, text.eol}, path)
		}
	}
	return candidates
}
