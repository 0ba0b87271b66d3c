package document

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

type yamlSyntax struct{}

var yamlStyle = style{key: yamlKey, text: quote, assign: ": "}

func yamlKey(key string) string {
	reserved := []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
	if isWord(key) && !slices.Contains(reserved, strings.ToLower(key)) {
		return key
	}
	return quote(key)
}

func (yamlSyntax) decode(text string) (any, error) {
	var root any
	err := yaml.Unmarshal([]byte(text), &root)
	if err == nil {
		return plain(root), nil
	}
	fault := &SyntaxError{Line: 1, Reason: strings.TrimPrefix(err.Error(), "yaml: ")}
	if _, located, found := strings.Cut(err.Error(), " line "); found {
		_, _ = fmt.Sscanf(located, "%d", &fault.Line)
		_, located, _ = strings.Cut(located, ": ")
		fault.Reason, _, _ = strings.Cut(located, "\n")
	}
	fault.Reason, _, _ = strings.Cut(fault.Reason, " `") // what follows may quote a secret

	// The parser often names a line above the fault, or none: find the first that brings it on.
	lines := strings.SplitAfter(text, "\n")
	first := min(fault.Line, len(lines))
	fault.Line = first + sort.Search(len(lines)-first, func(more int) bool {
		again := yaml.Unmarshal([]byte(strings.Join(lines[:first+more], "")), new(any))
		return again != nil && again.Error() == err.Error()
	})
	return nil, fault
}

// yamlMapping is the mapping that holds a key, or would.
type yamlMapping struct {
	source
	lines []int // where each starts
	node  *yaml.Node
	index int // of the key among the entries, or -1
	limit int // where whatever follows the mapping starts
	unit  string
}

// findYAML has no node if the path leads through an alias or a merge, or the text is empty.
func findYAML(text source, path []string) yamlMapping {
	m := yamlMapping{source: text, lines: []int{0}, limit: len(text.text), unit: "  "}
	for at, char := range text.text {
		if strings.ContainsRune("\r\n\u0085\u2028\u2029", char) && !text.has(at, "\r\n") {
			m.lines = append(m.lines, at+utf8.RuneLen(char))
		}
	}
	var file yaml.Node
	if yaml.Unmarshal([]byte(text.text), &file) != nil || len(file.Content) == 0 {
		return m
	}
	node := file.Content[0]
	for _, at := range m.lines[min(node.Line, len(m.lines)):] {
		if marker := strings.TrimRight(text.text[at:min(at+4, len(text.text))], whitespace); marker == "---" || marker == "..." {
			m.limit = at // the document's end
			break
		}
	}
	for _, child := range node.Content {
		if child.Kind == yaml.MappingNode && !isFlow(child) && child.Content[0].Column > node.Column {
			m.unit = strings.Repeat(" ", child.Content[0].Column-node.Column)
		}
	}
	for depth, key := range path {
		if node == nil || node.Kind != yaml.MappingNode {
			m.node = nil
			break
		}
		if depth > 0 {
			m.limit = m.entryLimit(m.index)
		}
		m.node, m.index, node = node, -1, nil
		for i := range len(m.node.Content) / 2 {
			if m.key(i).Value == key {
				m.index, node = i, m.value(i)
			}
		}
	}
	return m
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

func (m yamlMapping) entries() int           { return len(m.node.Content) / 2 }
func (m yamlMapping) key(i int) *yaml.Node   { return m.node.Content[2*i] }
func (m yamlMapping) value(i int) *yaml.Node { return m.node.Content[2*i+1] }

// offset turns a node's line and column, which counts characters, into bytes.
func (m yamlMapping) offset(node *yaml.Node) int {
	at := m.lines[min(node.Line, len(m.lines))-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(m.text[at:])
		at += size
	}
	return at
}

func (m yamlMapping) entryLimit(i int) int {
	if i+1 < m.entries() {
		return m.lineStart(m.offset(m.key(i + 1)))
	}
	return m.limit
}

// entryEnds gives three places where block entry i may end: after its last value,
// after its indented comments, and where the next begins. Only a parser can tell
// which, since the lines of a block scalar can look like comments or be blank.
func (m yamlMapping) entryEnds(i int) (tight, indented, limit int) {
	start := m.offset(m.key(i))
	tight = m.nextLine(start)
	indented, limit = tight, max(tight, m.entryLimit(i))
	for at := tight; at < limit; at = m.nextLine(at) {
		switch line := strings.TrimLeft(m.text[at:m.lineEnd(at)], blanks); {
		case line == "":
		case line[0] != '#':
			tight, indented = m.nextLine(at), m.nextLine(at)
		case len(m.indent(at)) > len(m.indent(start)):
			indented = m.nextLine(at)
		}
	}
	return tight, indented, limit
}

func (yamlSyntax) put(text source, path []string, value any) []string {
	m := findYAML(text, path)
	key := path[len(path)-1]
	insert := func(at int, indent string) string {
		return text.splice(at, at, yamlLines(Table{{key, value}}, indent, m.unit)).text
	}
	switch {
	case m.node == nil:
		return []string{insert(m.limit, "")}
	case m.index >= 0:
		return m.replace(value)
	case isFlow(m.node):
		return []string{m.braces().add(yamlStyle.field(key, value))}
	}
	first := m.offset(m.key(0))
	_, indented, limit := m.entryEnds(m.entries() - 1)
	return []string{insert(indented, text.indent(first)), insert(limit, text.indent(first)), insert(text.lineStart(first), text.indent(first))}
}

func (m yamlMapping) replace(value any) []string {
	old := m.value(m.index)
	start := m.offset(old)
	end := m.valueEnd(start, isFlow(m.node))
	inline := yamlStyle.inline(value)
	if start == end {
		inline = " " + inline
	}
	candidates := []string{m.splice(start, end, inline).text}
	if isFlow(m.node) {
		return candidates
	}
	key := m.offset(m.key(m.index))
	tight, indented, limit := m.entryEnds(m.index)
	if table, ok := value.(Table); ok && old.Tag == "!!null" && end <= indented {
		below := m.splice(indented, indented, yamlLines(table, m.indent(key)+m.unit, m.unit))
		candidates = slices.Insert(candidates, 0, below.splice(m.skipBack(start, blanks), end, "").text)
	} else if old.Line > m.key(m.index).Line {
		candidates = nil
	}
	for _, end := range []int{tight, indented, limit} {
		entry := yamlLines(Table{{m.key(m.index).Value, value}}, m.indent(key), m.unit)
		candidates = append(candidates, m.splice(m.lineStart(key), end, entry).text)
	}
	return candidates
}

func yamlLines(table Table, indent, unit string) string {
	var out strings.Builder
	for _, field := range table {
		if inner, _ := field.Value.(Table); len(inner) > 0 {
			out.WriteString(indent + yamlKey(field.Key) + ":\n" + yamlLines(inner, indent+unit, unit))
		} else {
			out.WriteString(indent + yamlStyle.field(field.Key, field.Value) + "\n")
		}
	}
	return out.String()
}

func (yamlSyntax) cut(text source, path []string) []string {
	m := findYAML(text, path)
	switch {
	case m.node == nil || m.index < 0:
		return nil
	case isFlow(m.node):
		return m.braces().remove(m.index)
	}
	start := text.lineStart(m.offset(m.key(m.index)))
	tight, indented, limit := m.entryEnds(m.index)
	return []string{text.splice(start, tight, "").text, text.splice(start, indented, "").text, text.splice(start, limit, "").text}
}
