package document

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlSyntax struct{}

var tomlStyle = style{key: tomlKey, text: tomlText, assign: " = ", spacer: " "}

// TOMLValue writes a value as it would stand after a key in a TOML file.
func TOMLValue(value any) string { return tomlStyle.inline(value) }

func tomlKey(key string) string {
	if isWord(key) {
		return key
	}
	return quote(key)
}

// tomlText spares regular expressions and Windows paths their doubled backslashes.
func tomlText(text string) string {
	quoted := quote(text)
	if strings.Contains(text, `\`) && !strings.Contains(text, "'") && !strings.Contains(quoted, `\u`) {
		return "'" + strings.ToValidUTF8(text, "") + "'"
	}
	return quoted
}

func tomlKeys(path []string) string {
	keys := make([]string, len(path))
	for i, key := range path {
		keys[i] = tomlKey(key)
	}
	return strings.Join(keys, ".")
}

func (tomlSyntax) decode(text string) (any, error) {
	var root map[string]any
	err := toml.Unmarshal([]byte(text), &root)
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return nil, &SyntaxError{line, strings.TrimPrefix(fault.Error(), "toml: ")}
	}
	return plain(root), err
}

// statement is a [header], or a key with its value.
type statement struct {
	span
	path   []string // from the root
	base   int      // how many of its keys are given by the header or braces around it
	header bool
	value  int     // where the value starts
	inner  *braces // the value, if it is an inline table
	outer  *braces // the inline table that it is in, if any
}

func (s statement) under(path []string) bool { return hasPrefix(s.path, path) }

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// statements lists those of a valid text in order, with those in inline tables.
func statements(text source) []statement {
	var all []statement
	var visit func(node *unstable.Node, table []string, outer *braces)
	visit = func(node *unstable.Node, table []string, outer *braces) {
		s := statement{span: tomlSpan(node.Raw), path: slices.Clone(table), base: len(table), outer: outer}
		var key span
		for keys := node.Key(); keys.Next(); {
			s.path, key = append(s.path, string(keys.Node().Data)), tomlSpan(keys.Node().Raw)
		}
		if s.header = node.Kind != unstable.KeyValue; s.header {
			s.span, s.base = key, len(s.path)
			all = append(all, s)
			return
		}
		s.value = text.skip(key.end, "="+blanks)
		if outer != nil {
			outer.members = append(outer.members, s.span)
		}
		if node.Value().Kind == unstable.InlineTable {
			s.inner = &braces{source: text, open: s.value + 1}
		}
		all = append(all, s)
		for members := node.Value().Children(); s.inner != nil && members.Next(); {
			visit(members.Node(), s.path, s.inner)
		}
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text.text)); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			visit(node, table, nil)
		} else {
			visit(node, nil, nil)
			table = all[len(all)-1].path
		}
	}
	return all
}

func tomlSpan(raw unstable.Range) span { return span{int(raw.Offset), int(raw.Offset + raw.Length)} }

func (t tomlSyntax) put(text source, path []string, value any) []string {
	all := statements(text)
	if i := slices.IndexFunc(all, func(s statement) bool { return s.under(path) }); i >= 0 {
		if old := all[i]; !old.header && len(old.path) == len(path) {
			return []string{text.splice(old.value, old.end, tomlStyle.inline(value)).text}
		}
		text.text = t.cut(text, path)[0]
		all = statements(text)
	}
	parent := path[:len(path)-1]
	pair := func(base int) string { return tomlKeys(path[base:]) + " = " + tomlStyle.inline(value) }
	for _, s := range slices.Backward(all) {
		if s.inner != nil && hasPrefix(parent, s.path) {
			return []string{s.inner.add(pair(len(s.path)))}
		}
	}
	if table, ok := value.(Table); ok {
		return []string{appendSection(text, path, table)}
	}
	for _, s := range slices.Backward(all) {
		if s.outer == nil && s.under(parent) && s.base <= len(parent) {
			at := text.nextLine(s.end)
			return []string{text.splice(at, at, text.indent(s.start)+pair(s.base)+"\n").text}
		}
	}
	if len(parent) == 0 {
		return []string{text.splice(0, 0, pair(0)+"\n").text}
	}
	return []string{appendSection(text, parent, Table{{path[len(parent)], value}})}
}

// appendSection writes at the end, where it comes between no table and its comments.
func appendSection(text source, path []string, table Table) string {
	if len(table) == 1 {
		if inner, ok := table[0].Value.(Table); ok {
			return appendSection(text, append(slices.Clone(path), table[0].Key), inner)
		}
	}
	var lines []string
	if text.text != "" {
		lines = append(lines, "")
	}
	lines = append(lines, "["+tomlKeys(path)+"]")
	for _, field := range table {
		lines = append(lines, tomlStyle.field(field.Key, field.Value))
	}
	return text.splice(len(text.text), len(text.text), strings.Join(lines, "\n")+"\n").text
}

// cut removes statements one by one, so that comments on lines between them stay.
func (t tomlSyntax) cut(text source, path []string) []string {
	for _, s := range slices.Backward(statements(text)) {
		switch {
		case !s.under(path) || s.outer != nil && s.base >= len(path):
		case s.outer != nil:
			for _, candidate := range s.outer.remove(slices.Index(s.outer.members, s.span)) {
				if _, err := t.decode(candidate); err == nil {
					return t.cut(source{candidate, text.eol}, path) // dotted keys may spread it over several members
				}
			}
		default:
			start, end := text.lineStart(s.start), text.nextLine(s.end)
			if above := text.previousLine(start); s.header && text.skip(above, whitespace) >= start {
				start = above
			}
			text = text.splice(start, end, "")
		}
	}
	return []string{text.text}
}
