// Package document changes one value in a JSON, TOML or YAML file and leaves
// every other byte as it was.
//
// A format proposes ways to splice the text, best first. Each is parsed again,
// and taken only if it means what the old text meant plus the change. So a
// layout that no splice suits gives an error, never a damaged file.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Format is a file's syntax.
type Format string

// The formats. JSONC is JSON with comments and trailing commas.
const (
	JSON  Format = "json"
	JSONC Format = "jsonc"
	TOML  Format = "toml"
	YAML  Format = "yaml"
)

// syntax is what each format provides. The text to splice always ends in a line end.
type syntax interface {
	// decode gives the types that [Document.Get] names.
	decode(text string) (any, error)
	// put adds or replaces the value at path, whose parent is a table.
	put(text source, path []string, value any) []string
	cut(text source, path []string) []string
}

func (f Format) syntax() syntax {
	switch f {
	case TOML:
		return tomlSyntax{}
	case YAML:
		return yamlSyntax{}
	default:
		return jsonSyntax{strict: f == JSON}
	}
}

// SyntaxError says where a file stops making sense.
type SyntaxError struct {
	Line   int
	Reason string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Document is a file's text and its meaning.
type Document struct {
	syntax   syntax
	encoding encoding.Encoding
	bom      string
	text     string
	root     map[string]any
}

// Parse reads a file's content. One that is empty, or only comments, is an empty table.
func Parse(format Format, data []byte) (*Document, error) {
	d := &Document{syntax: format.syntax(), encoding: encoding.Nop}
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		d.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		d.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	decoded, err := d.encoding.NewDecoder().Bytes(data)
	d.text = strings.TrimPrefix(string(decoded), "\ufeff")
	d.bom = string(decoded[:len(decoded)-len(d.text)])
	if err != nil || !bytes.Equal(d.Bytes(), data) {
		return nil, &SyntaxError{1, "the file is not valid UTF-16; save it as UTF-8"}
	}
	if d.root, err = d.decode(d.text); err != nil {
		return nil, d.explain(err)
	}
	return d, nil
}

// explain names a no-break space if that is the fault, since nobody can see one.
func (d *Document) explain(err error) error {
	const noBreak = "\u00a0"
	fault, ok := errors.AsType[*SyntaxError](err)
	if !ok || !strings.Contains(d.text, noBreak) {
		return err
	}
	if _, still := d.decode(strings.ReplaceAll(d.text, noBreak, " ")); still != nil {
		return err
	}
	return &SyntaxError{fault.Line, "a no-break space (U+00A0) here or just above stands where a plain one should"}
}

func (d *Document) decode(text string) (map[string]any, error) {
	value, err := d.syntax.decode(text)
	if err != nil {
		return nil, err
	}
	if value == nil {
		return map[string]any{}, nil
	}
	root, ok := value.(map[string]any)
	if !ok {
		return nil, &SyntaxError{1, "the file holds a list or a single value, not keys with values"}
	}
	return root, nil
}

// Bytes gives the file's content, in the encoding that it came in.
func (d *Document) Bytes() []byte {
	data, _ := d.encoding.NewEncoder().Bytes([]byte(d.bom + d.text)) // UTF-16 can hold any text
	return data
}

// Blank says that there is neither a value nor a comment.
func (d *Document) Blank() bool { return strings.Trim(d.text, "{}"+whitespace) == "" }

// Get gives the value at path: a map[string]any, []any, string, bool, [Literal] or nil.
func (d *Document) Get(path ...string) (value any, found bool) {
	value = d.root
	for _, key := range path {
		if value, found = child(value, key); !found {
			return nil, false
		}
	}
	return value, true
}

// Holds says whether the value at path is this one.
func (d *Document) Holds(path []string, value any) bool {
	old, found := d.Get(path...)
	return found && reflect.DeepEqual(old, plain(value))
}

// Set puts a string, bool, int, []string, [Table] or, in JSON, []Table at path, creating the tables above it.
func (d *Document) Set(path []string, value any) error {
	if d.Holds(path, value) {
		return nil
	}
	want := with(d.root, path, plain(value))
	depth := d.tableDepth(path)
	if old, _ := d.Get(path[:depth+1]...); old != nil && depth < len(path)-1 {
		return fmt.Errorf("%s should hold keys with values, but holds something else", strings.Join(path[:depth+1], "."))
	}
	for _, key := range slices.Backward(path[depth+1:]) {
		value = Table{{key, value}}
	}
	return d.accept(d.syntax.put(newSource(d.text), path[:depth+1], value), path, want)
}

// tableDepth counts the leading keys above path's last that name a table.
func (d *Document) tableDepth(path []string) int {
	table := d.root
	for depth, key := range path[:len(path)-1] {
		if table, _ = table[key].(map[string]any); table == nil {
			return depth
		}
	}
	return len(path) - 1
}

// Remove takes out the value at path, if there is one. Of the tables above it,
// the first keep stay; any other goes too once it has no value or comment left.
func (d *Document) Remove(path []string, keep int) error {
	if err := d.cut(path); err != nil {
		return err
	}
	for depth := len(path) - 1; depth > keep; depth-- {
		value, _ := d.Get(path[:depth]...)
		if pruned := *d; isEmpty(value) && pruned.cut(path[:depth]) == nil && commentMarks(pruned.text) == commentMarks(d.text) {
			*d = pruned
		}
	}
	return nil
}

func (d *Document) cut(path []string) error {
	if _, found := d.Get(path...); !found {
		return nil
	}
	return d.accept(d.syntax.cut(newSource(d.text), path), path, without(d.root, path))
}

func commentMarks(text string) int { return strings.Count(text, "#") + strings.Count(text, "/") }

var errLayout = errors.New("it is written in a way that nacre cannot change safely")

// accept takes the first candidate that means want.
func (d *Document) accept(candidates []string, path []string, want map[string]any) error {
	for _, text := range candidates {
		if lacksLineEnd(d.text) {
			text = trimLineEnd(text)
		}
		if root, err := d.decode(text); err == nil && sameAround(path, root, want) {
			d.text, d.root = text, root
			return nil
		}
	}
	return fmt.Errorf("%s: %w", strings.Join(path, "."), errLayout)
}
